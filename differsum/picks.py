"""A reader's picks from a document, quoted as text, and how they match the sentences that we read.

They are matched by word pairs, so that they survive another splitter or a better file reader.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from differsum_core.network.labels import Targets
from differsum_core.text.blocks import HEADINGS
from differsum_core.text.document import Document
from differsum_core.text.words import WORD

MATCHING_SHARE = 0.6
LABELS = {"gist": 1.0, "key": 0.85, "good": 0.55}

Pairs = set[tuple[str, str]]


def word_pairs(*texts: str) -> Pairs:
    return {pair for text in texts for pair in pairwise(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))}


def share_within(pairs: Pairs, others: Pairs) -> float:
    return len(pairs & others) / max(len(pairs), 1)


def _are_one_sentence(one: Pairs, other: Pairs) -> bool:
    """Either may be part of the other, but not a small part."""
    lesser, greater = sorted((share_within(one, other), share_within(other, one)))
    return greater >= MATCHING_SHARE and lesser >= MATCHING_SHARE / 2


@dataclass(frozen=True)
class Picks:
    """
    Attributes:
        gist: Sentences, any one of which says what the document is about.
        key: The best summary.
        good: Other sentences that a summary may hold. All the rest are wrong.
    """

    gist: Sequence[str]
    key: Sequence[str]
    good: Sequence[str]

    def has_gist(self, summary: Iterable[str]) -> bool:
        held = word_pairs(*summary)
        return any(share_within(word_pairs(sentence), held) >= MATCHING_SHARE for sentence in self.gist)

    def count_wrong(self, summary: Iterable[str]) -> int:
        picked = word_pairs(*self.gist, *self.key, *self.good)
        return sum(share_within(word_pairs(sentence), picked) < MATCHING_SHARE for sentence in summary)

    def targets(self, document: Document) -> Targets:
        quoted = [(label, word_pairs(pick)) for name, label in LABELS.items() for pick in getattr(self, name)]
        # A title often has the gist's own words, and is still no sentence for a summary.
        sentences = [
            text * (document.block_of(index).kind not in HEADINGS) for index, text in enumerate(document.sentences)
        ]
        labels = [
            max((label for label, pick in quoted if _are_one_sentence(pairs, pick)), default=0.0)
            for pairs in map(word_pairs, sentences)
        ]
        # Picks are longer than a written summary, and as a reference would spoil the coverage head's forecasts.
        return Targets(labels, [float(label == LABELS["gist"]) for label in labels], "")

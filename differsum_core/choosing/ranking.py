"""Puts a document's sentences in the order in which a selection should consider them, and sizes its summary."""

import math
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats
from differsum_core.choosing.asides import find_asides, find_headings
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.settings import ModelSettings

# Whole sentences need more words than a reference does to say the same.
WORDS_PER_REFERENCE_WORD = 1.3
_FULL_SENTENCE, _LONG_SENTENCE = 15, 30  # words


@dataclass(frozen=True)
class Ranking:
    """`ranked` has the sentences by falling merit, without repeats. `reserve` only makes up an exact number.

    The reserve has the unwanted, the wordless, and those that repeat another but for case and punctuation.
    """

    ranked: list[int]
    reserve: list[int]

    @classmethod
    def of(cls, document: ScoredDocument, selection: str) -> "Ranking":
        lengths = document.ngrams.sentence_lengths
        merits: Floats = document.logits
        if selection in ("trigram", "top"):  # these two are the paper's, and stay close to the scores
            is_unwanted = find_headings(document.source, lengths)
        else:
            is_unwanted = find_asides(document.source, lengths)
            merits = _readable_logits(document)
        seen_texts, seen_words = {""}, {b""}
        ranking = cls([], [])
        for index in np.argsort(-merits, kind="stable").tolist():
            text, words = " ".join(document.sentences[index].split()), document.ngrams.stems_of(index).tobytes()
            if text in seen_texts:
                continue
            seen_texts.add(text)
            if is_unwanted[index] or words in seen_words:
                ranking.reserve.append(index)
            else:
                ranking.ranked.append(index)
                seen_words.add(words)
        if not ranking.ranked and lengths.any():  # a document of nothing but headings still has a summary
            best = next(index for index in ranking.reserve if lengths[index])
            ranking.reserve.remove(best)
            ranking.ranked.append(best)
        return ranking

    def without(self, barred: set[int]) -> "Ranking":
        """With these sentences at the head of the reserve."""
        return Ranking(
            [index for index in self.ranked if index not in barred],
            [index for index in self.ranked if index in barred] + self.reserve,
        )


def _readable_logits(document: ScoredDocument) -> Floats:
    """Scraps score well in a meeting and say little, and a very long sentence holds a little of everything."""
    lengths = document.ngrams.sentence_lengths
    shortness = lengths.clip(1, _FULL_SENTENCE) / _FULL_SENTENCE
    longness = lengths.clip(_LONG_SENTENCE) / _LONG_SENTENCE
    return document.logits + np.log(shortness) - 2 * np.log(longness)


def suitable_length(document: ScoredDocument, ranked: list[int], config: ModelSettings) -> tuple[int, float]:
    """The number of sentences for a document, and the length of the reference that it stands for."""
    # The forecast is not to be trusted past the lengths seen in training.
    growth = math.sqrt(max(1, len(document.ngrams.unigrams) / config.trained_document_words))
    if document.forecast is None:
        return round(config.summary_sentences * growth), 0.0
    reference_length = document.forecast.length * growth
    totals = np.cumsum(document.ngrams.sentence_lengths[ranked])
    return 1 + int(np.abs(totals - WORDS_PER_REFERENCE_WORD * reference_length).argmin()), reference_length

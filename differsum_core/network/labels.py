"""What a model learns from: sentence labels from a reference summary, or a reference from a user's labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from differsum_core.arrays import Floats, subsets
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams, stems

SOFT_ROUNDS = (1.0, 0.8, 0.6, 0.4, 0.2)
TEMPERATURE = 0.04
_GIST_TEMPERATURE = 0.05
_CANDIDATES = 12
_LARGEST_ENUMERATED = 5


class ReferenceOverlap:
    """Scores sets of a document's sentences against its reference, by ROUGE-1 + ROUGE-2 F1 on stems."""

    def __init__(self, sentences: Sequence[str], reference: str) -> None:
        ngrams, reference_stems = Ngrams.of(sentences), stems(reference)
        self._reference_length = len(reference_stems)
        wanted = ngrams.counts_in(reference_stems)
        self._wanted = np.concatenate([counts[counts > 0] for counts in wanted])
        self._unigram_columns = np.count_nonzero(wanted[0])
        blocks = []
        for numbers, counts in zip((ngrams.unigrams, ngrams.bigrams), wanted, strict=True):
            columns, shared = np.cumsum(counts > 0) - 1, counts[numbers] > 0
            block = np.zeros((len(sentences), np.count_nonzero(counts)), dtype=np.float32)
            np.add.at(block, (ngrams.word_sentences[shared], columns[numbers[shared]]), 1)
            blocks.append(block)
        # A row for each sentence: its count of each reference n-gram, then its length. Sets add rows up.
        self.rows = np.column_stack([*blocks, ngrams.sentence_lengths]).astype(np.float32)

    def score(self, totals: Floats) -> Floats:
        hits = np.minimum(totals[:, :-1], self._wanted)
        lengths = totals[:, -1] + self._reference_length
        unigram_hits, bigram_hits = np.split(hits, [self._unigram_columns], axis=1)
        return 2 * (unigram_hits.sum(1) / np.maximum(lengths, 1) + bigram_hits.sum(1) / np.maximum(lengths - 2, 1))

    def scores_with_each(self, chosen: Sequence[int]) -> Floats:
        """The score of `chosen` with each other sentence added."""
        scores = self.score(self.rows + self.rows[list(chosen)].sum(0))
        scores[list(chosen)] = -np.inf
        return scores

    def greedy(self, excluded: Sequence[int] = (), limit: int | None = None) -> list[int]:
        """The oracle: adds the sentence that helps most, for as long as one helps."""
        chosen: list[int] = []
        best = 0.0
        while len(chosen) < min(len(self.rows), limit or len(self.rows)):
            scores = self.scores_with_each(chosen)
            scores[list(excluded)] = -np.inf
            if scores.max() <= best:
                break
            chosen.append(int(scores.argmax()))
            best = scores.max()
        return chosen


def _label_rounds(overlap: ReferenceOverlap, values: Sequence[float]) -> Floats:
    labels = np.zeros(len(overlap.rows))
    for value in values:
        labels[overlap.greedy(excluded=np.flatnonzero(labels).tolist())] = value
    return labels


def hard_labels(overlap: ReferenceOverlap) -> Floats:
    """One for the greedy oracle's sentences."""
    return _label_rounds(overlap, [1.0])


def soft_labels(overlap: ReferenceOverlap) -> Floats:
    """The paper's labels: five greedy oracles, each without the earlier ones' sentences."""
    return _label_rounds(overlap, SOFT_ROUNDS)


def expected_labels(overlap: ReferenceOverlap) -> Floats:
    """Each sentence's chance of being in a summary, when summaries are drawn by a softmax of their scores."""
    oracle, labels = overlap.greedy(), np.zeros(len(overlap.rows))
    if len(oracle) > _LARGEST_ENUMERATED:
        # There are too many sets, so redraw one place at a time. A place counts for less in a long summary.
        for place in range(len(oracle)):
            scores = overlap.scores_with_each(oracle[:place] + oracle[place + 1 :])
            labels += _softmax(scores / (TEMPERATURE * 3 / len(oracle) / 2))
    elif oracle:
        best_alone = np.argsort(-overlap.scores_with_each([]), kind="stable").tolist()
        candidates = list(dict.fromkeys(oracle + best_alone))[:_CANDIDATES]
        sets = subsets(len(candidates), 1, max(4, len(oracle)))
        scores = overlap.score(np.einsum("sc,cn->sn", sets, overlap.rows[candidates], dtype=np.float64))
        labels[candidates] = (_softmax(scores / TEMPERATURE)[:, None] * sets).sum(0)
    return labels.clip(0, 1)


def _softmax(values: Floats) -> Floats:
    weights = np.exp(values - values.max())
    return weights / weights.sum()


LABELLERS: dict[str, Callable[[ReferenceOverlap], Floats]] = {
    "hard": hard_labels,
    "soft": soft_labels,
    "expected": expected_labels,
}


def checked_labels(labels: Any, sentences: int, name: str) -> list[float]:
    values = labels.tolist() if hasattr(labels, "tolist") else labels
    is_list = isinstance(values, list | tuple)
    if not is_list or not all(isinstance(label, Real) and 0 <= float(label) <= 1 for label in values):
        raise ValueError(f"{name} must be a list with a number in 0..1 for each sentence, not {labels!r:.60}.")
    if len(values) != sentences:
        raise ValueError(
            f"{name} has {len(values)} labels for {sentences} sentences. "
            "Give the text as a list of sentences, with one label for each."
        )
    return [float(label) for label in values]


@dataclass(frozen=True)
class Targets:
    """A document's label and gist target for each sentence, and its reference, with one sentence a line."""

    labels: list[float]
    gist: list[float]
    reference: str

    @classmethod
    def from_reference(cls, sentences: Sequence[str], reference: str, kind: str = "expected") -> "Targets":
        labels = LABELLERS[kind](ReferenceOverlap(sentences, reference))
        # A summary tends to open with the gist, so the sentences most like its first stand in for that.
        likeness = ReferenceOverlap(sentences, reference.strip().partition("\n")[0]).scores_with_each([])
        gist = np.exp((likeness - likeness.max(initial=0)) / _GIST_TEMPERATURE) * (likeness > 0)
        return cls(labels.tolist(), gist.round(3).tolist(), reference)

    @classmethod
    def from_labels(cls, sentences: Sequence[str], labels: list[float]) -> "Targets":
        """The user's chosen sentences stand in for a reference, and the first of the best for the gist."""
        best = max(labels, default=0)
        chosen = [text for text, label in zip(sentences, labels, strict=True) if label >= min(0.5, best) and label]
        first = labels.index(best) if best else -1
        return cls(labels, [float(index == first) for index in range(len(labels))], "\n".join(chosen))


def targets_of(sentences: Sequence[str], summary: Any, labels: Any, name: str) -> Targets:
    """From the processor's arguments: a summary, labels, or both."""
    if isinstance(summary, list | tuple):
        summary = "\n".join(summary)
    if labels is not None:
        targets = Targets.from_labels(sentences, checked_labels(labels, len(sentences), f"{name}'s entry in labels"))
        return replace(targets, reference=summary) if summary else targets
    if not isinstance(summary, str) or not stems(summary):
        raise ValueError(f"{name} needs labels or a summary with words in it, not {summary!r:.60}.")
    return Targets.from_reference(sentences, "\n".join(Document.of(summary).sentences))

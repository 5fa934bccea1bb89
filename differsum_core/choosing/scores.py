"""A document with what the network says of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats, Ints
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams

_LONGEST_FORECAST = 1e6  # words


@dataclass(frozen=True)
class ReferenceForecast:
    """What the coverage head expects of a document's reference summary."""

    unigram_chances: Floats  # (unigrams, 4): in the reference at least 1, 2, 3 and 4 times
    bigram_chances: Floats
    length: float


@dataclass(frozen=True)
class ScoredDocument:
    """A document, or several laid end to end. With a query, the logits say how much each sentence bears on it."""

    source: Document
    ngrams: Ngrams
    logits: Floats
    forecast: ReferenceForecast | None = None
    gist_chances: Floats | None = None
    embeddings: Floats | None = None
    owners: Ints | None = None  # of several documents, the one that each sentence is from
    topics: Ints | None = None  # of several topics, the one that each sentence's document is on

    @classmethod
    def of(cls, source: Document, ngrams: Ngrams, output: Mapping[str, Floats]) -> "ScoredDocument":
        """`output` has this document's part of `DifferSumOutput`."""
        forecast = None
        if "log_lengths" in output:
            length = float(np.exp(output["log_lengths"][0].clip(0, np.log(_LONGEST_FORECAST))))
            forecast = ReferenceForecast(sigmoid(output["unigram_logits"]), sigmoid(output["bigram_logits"]), length)
        gist_chances = np.exp(output["gist_logits"]) if "gist_logits" in output else None
        return cls(source, ngrams, output["logits"], forecast, gist_chances, output.get("sentence_embeddings"))

    @property
    def sentences(self) -> list[str]:
        return self.source.sentences

    def owner_of(self, sentence: int) -> int:
        return 0 if self.owners is None else int(self.owners[sentence])

    def openings(self, ranked: Sequence[int]) -> set[int]:
        """Each document's first sentence among these. It has nothing to point back to."""
        return set({self.owner_of(index): index for index in sorted(ranked, reverse=True)}.values())


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))

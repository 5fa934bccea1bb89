"""The network's output for a batch, taken apart into each document's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats, Ints
from differsum_core.network.inputs import EncodedDocument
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


def scored_documents(batch: Sequence[EncodedDocument], output: Mapping[str, Floats]) -> Iterator[ScoredDocument]:
    """`output` has the fields of `DifferSumOutput` as arrays."""
    sentences = unigrams = bigrams = 0
    for number, encoded in enumerate(batch):
        ngrams, count, forecast = encoded.ngrams, len(encoded.document.spans), None
        if "log_lengths" in output:
            forecast = ReferenceForecast(
                sigmoid(output["unigram_logits"][unigrams : unigrams + len(ngrams.stem_numbers)]),
                sigmoid(output["bigram_logits"][bigrams : bigrams + len(ngrams.bigram_keys)]),
                float(np.exp(output["log_lengths"][number].clip(0, np.log(_LONGEST_FORECAST)))),
            )
        gist_chances = embeddings = None
        if "gist_logits" in output:
            gist_chances = np.exp(output["gist_logits"][sentences : sentences + count])
            embeddings = output["sentence_embeddings"][sentences : sentences + count]
        logits = output["logits"][number, :count]
        yield ScoredDocument(encoded.document, ngrams, logits, forecast, gist_chances, embeddings)
        sentences += count
        unigrams += len(ngrams.stem_numbers)
        bigrams += len(ngrams.bigram_keys)

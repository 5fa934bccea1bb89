"""The network's output for a batch, taken apart into each document's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats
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
    source: Document
    ngrams: Ngrams
    logits: Floats
    forecast: ReferenceForecast | None = None
    gist_chances: Floats | None = None

    @property
    def sentences(self) -> list[str]:
        return self.source.sentences


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def scored_documents(batch: Sequence[EncodedDocument], output: Mapping[str, Floats]) -> Iterator[ScoredDocument]:
    """`output` has the fields of `DifferSumOutput` as arrays."""
    sentences = unigrams = bigrams = 0
    for number, encoded in enumerate(batch):
        ngrams, count, forecast, gist_chances = encoded.ngrams, len(encoded.document.spans), None, None
        if "log_lengths" in output:
            forecast = ReferenceForecast(
                sigmoid(output["unigram_logits"][unigrams : unigrams + len(ngrams.stem_numbers)]),
                sigmoid(output["bigram_logits"][bigrams : bigrams + len(ngrams.bigram_keys)]),
                float(np.exp(output["log_lengths"][number].clip(0, np.log(_LONGEST_FORECAST)))),
            )
        if "gist_logits" in output:
            gist_chances = np.exp(output["gist_logits"][sentences : sentences + count])
        yield ScoredDocument(encoded.document, ngrams, output["logits"][number, :count], forecast, gist_chances)
        sentences += count
        unigrams += len(ngrams.stem_numbers)
        bigrams += len(ngrams.bigram_keys)

"""Documents and queries as the search reads them: each sentence alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats, Ints, run_starts
from differsum_core.network.features import sentence_features
from differsum_core.network.inputs import InputEncoder, plain
from differsum_core.network.structure_features import structure_inputs
from differsum_core.text.groups import Group
from differsum_core.text.words import Ngrams, stems


@dataclass(frozen=True)
class Tokens:
    """Sentences end to end, each as `[CLS] ... [SEP]`. One that is longer than a window has several."""

    ids: Ints
    window_lengths: Ints
    sentence_windows: Ints  # how many windows each sentence has

    @classmethod
    def of(cls, sentences: Sequence[str], encoder: InputEncoder) -> "Tokens":
        size, special, tokenized = encoder.config.window_size - 2, encoder.special, encoder.tokenize(sentences)
        windows = np.maximum(1, -(-tokenized.counts // size))
        lengths = np.full(windows.sum(), size + 2)
        lengths[windows.cumsum() - 1] = tokenized.counts - (windows - 1) * size + 2
        ids = np.full(lengths.sum(), -1)
        ids[run_starts(lengths)], ids[lengths.cumsum() - 1] = special.cls, special.sep
        ids[ids < 0] = tokenized.ids
        return cls(ids, lengths, windows)

    def pieces(self, size: int) -> Iterator["Tokens"]:
        """The same, `size` sentences at a time."""
        sentences = np.arange(size, len(self.sentence_windows), size)
        windows = self.sentence_windows.cumsum()[sentences - 1]
        tokens = self.window_lengths.cumsum()[windows - 1]
        return map(
            Tokens,
            np.split(self.ids, tokens),
            np.split(self.window_lengths, windows),
            np.split(self.sentence_windows, sentences),
        )

    @property
    def owners(self) -> Ints:
        """Each token's sentence."""
        return np.arange(len(self.sentence_windows)).repeat(self.sentence_windows).repeat(self.window_lengths)


@dataclass(frozen=True)
class SearchedText:
    """What a group of documents gives to every query."""

    tokens: Tokens
    ngrams: Ngrams
    features: Floats  # each sentence's, within its own document
    headings: Ints  # the sentence that is each one's heading, or itself
    paragraphs: Ints
    owners: Ints

    @classmethod
    def of(cls, group: Group, encoder: InputEncoder) -> "SearchedText":
        everything: list[str] = []
        features, headings = [], []
        for document in group.documents:
            sentences = list(map(plain, document.sentences))
            ngrams = Ngrams.of(sentences)
            structure, own_headings = structure_inputs(document, sentences, ngrams)
            features.append(np.hstack([structure, sentence_features(ngrams)]))
            headings.append(own_headings + len(everything))
            everything += sentences
        joined = group.joined
        return cls(
            Tokens.of(everything, encoder),
            ngrams if len(group.documents) == 1 else Ngrams.of(everything),
            np.concatenate(features),
            np.concatenate(headings),
            np.cumsum([not block.continues for block in joined.blocks], dtype=np.int64)[joined.sentence_blocks],
            group.owners,
        )


@dataclass(frozen=True)
class Query:
    tokens: Tokens
    stems: list[str]

    @classmethod
    def of(cls, query: str, encoder: InputEncoder) -> "Query":
        return cls(Tokens.of([plain(query)], encoder), stems(query))

"""Sentences to the network's input arrays: one path for training and inference."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from differsum_core.arrays import Ints
from differsum_core.network.features import sentence_features, word_features
from differsum_core.network.labels import Targets
from differsum_core.network.structure_features import structure_inputs
from differsum_core.settings import ModelSettings
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams, stems

PADDING_LABEL = -100

# One character for one, so that offsets hold. Typography carries no meaning, and tokenizers reject
# lone surrogates.
_PLAIN_CHARACTERS = {
    **dict.fromkeys(map(ord, "\u2018\u2019"), "'"),
    **dict.fromkeys(map(ord, "\u201c\u201d"), '"'),
    **dict.fromkeys(range(0xD800, 0xE000), "\ufffd"),
}
# The tokenizer's own objects are large, so a book goes through it in slices.
_SENTENCES_PER_CALL = 512
# Arrays of places, and the array whose length they shift by when documents are laid end to end.
_POINTS_INTO = {
    "pooled_tokens": "input_ids",
    "word_tokens": "input_ids",
    "word_sentences": "pooled_lengths",
    "sentence_headings": "pooled_lengths",
}
_NUMBERED_UP_TO = {"word_unigrams": "document_unigrams", "word_bigrams": "document_bigrams"}


@dataclass(frozen=True)
class EncodedDocument:
    document: Document
    ngrams: Ngrams
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True)
class SpecialIds:
    cls: int
    sep: int
    unknown: int
    every: Collection[int]


class InputEncoder:
    """Turns a document into arrays. Nothing is truncated."""

    def __init__(self, tokenizer_json: str, special: SpecialIds, config: ModelSettings) -> None:
        self.special, self.config = special, config
        # A private copy: a `tokenizer.json` can carry truncation, and a literal "[SEP]" is only text.
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        # Even so, a SentencePiece vocabulary such as ALBERT's matches them as ordinary pieces.
        self._reserved = set(special.every) - {special.unknown}

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False))

    def sentences_within(self, sentences: Sequence[str], max_tokens: int) -> int:
        """How many opening sentences, and at least one, fit `max_tokens` with their special tokens."""
        by_marker = self.config.pooling == "marker"
        sizes = [len(ids) + 1 + by_marker for ids, _ in self.tokenize(list(map(plain, sentences)))]
        return max(1, int(np.searchsorted(np.cumsum(sizes) + (not by_marker), max_tokens, side="right")))

    def encode(self, document: Document, targets: Targets | None = None) -> EncodedDocument:
        """One document's arrays. Training needs its `targets`."""
        sentences = list(map(plain, document.sentences))
        ngrams = Ngrams.of(sentences)
        tokenized = self.tokenize(sentences)
        input_ids, window_lengths, markers, places = self._fill_windows([ids for ids, _ in tokenized])
        lengths = np.array([len(ids) + 1 for ids, _ in tokenized], dtype=np.int64)
        by_marker = self.config.pooling == "marker"
        arrays = {
            "input_ids": input_ids,
            "window_lengths": window_lengths,
            "pooled_tokens": markers if by_marker else places,
            "pooled_lengths": np.ones_like(lengths) if by_marker else lengths,
            "sentence_features": sentence_features(ngrams),
            "document_lengths": np.array([len(sentences)]),
        }
        if targets is not None:
            arrays["labels"] = np.array(targets.labels, dtype=np.float32)
        if self.config.reads_structure:
            arrays["structure_features"], arrays["sentence_headings"] = structure_inputs(document, sentences, ngrams)
            if targets is not None:
                arrays["gist_targets"] = np.array(targets.gist, dtype=np.float32)
        if self.config.coverage_head:
            arrays |= {
                "word_tokens": places[_align_words(ngrams, [ends for _, ends in tokenized], lengths)],
                "word_sentences": ngrams.word_sentences,
                "word_features": word_features(ngrams),
                "word_unigrams": ngrams.unigrams,
                "word_bigrams": ngrams.bigrams,
                "document_unigrams": np.array([len(ngrams.stem_numbers)]),
                "document_bigrams": np.array([len(ngrams.bigram_keys)]),
            }
            if targets is not None:
                reference_stems = stems(targets.reference)
                arrays["reference_unigrams"], arrays["reference_bigrams"] = ngrams.counts_in(reference_stems)
                arrays["reference_lengths"] = np.array([len(reference_stems)], dtype=np.float32)
        return EncodedDocument(document, ngrams, arrays)

    def tokenize(self, sentences: Sequence[str]) -> list[tuple[Sequence[int], Sequence[int]]]:
        """Each sentence's token ids, and the offset at which each token ends."""
        tokenized: list[tuple[Sequence[int], Sequence[int]]] = []
        for start in range(0, len(sentences), _SENTENCES_PER_CALL):
            texts = sentences[start : start + _SENTENCES_PER_CALL]
            for encoding in self._tokenizer.encode_batch(texts, add_special_tokens=False):
                ids = encoding.ids
                if not self._reserved.isdisjoint(ids):
                    ids = [self.special.unknown if id_ in self._reserved else id_ for id_ in ids]
                tokenized.append((array("i", ids), array("i", [end for _, end in encoding.offsets])))
        return tokenized

    def _fill_windows(self, sentences: list[Sequence[int]]) -> tuple[Ints, Ints, Ints, Ints]:
        """Packs whole sentences into windows of `[CLS] one [SEP] two [SEP]`; a longer one spans several.

        Returns the ids, the windows' lengths, the place of the `[CLS]` before each sentence, and the
        places of the sentences' tokens, separators included.
        """
        size, cls, sep = self.config.window_size, self.special.cls, self.special.sep
        by_marker = self.config.pooling == "marker"
        ids, places = array("q"), array("q")
        window_starts: list[int] = []
        markers: list[int] = []
        for sentence in sentences:
            tokens = [*sentence, sep]
            for start in range(0, len(tokens), size - 1):
                piece = tokens[start : start + size - 1]
                opens_window = not ids or len(ids) - window_starts[-1] + by_marker + len(piece) > size
                if opens_window:
                    window_starts.append(len(ids))
                if opens_window or by_marker:
                    ids.append(cls)
                if start == 0:
                    markers.append(len(ids) - 1)
                places.extend(range(len(ids), len(ids) + len(piece)))
                ids.extend(piece)
        window_lengths = np.diff([*window_starts, len(ids)])
        return np.array(ids, np.int64), window_lengths, np.array(markers, np.int64), np.array(places, np.int64)


def collate(documents: Sequence[EncodedDocument]) -> dict[str, np.ndarray]:
    """Lays documents end to end, under the names that `DifferSumModel.forward` documents."""
    if not documents:
        raise ValueError("A batch needs at least one document.")
    batch = {}
    for name in documents[0].arrays:
        parts, shift = [], 0
        for arrays in (document.arrays for document in documents):
            parts.append(arrays[name] + shift if shift else arrays[name])
            if name in _POINTS_INTO:
                shift += len(arrays[_POINTS_INTO[name]])
            elif name in _NUMBERED_UP_TO:
                shift += int(arrays[_NUMBERED_UP_TO[name]][0])
        batch[name] = np.concatenate(parts) if len(parts) > 1 else parts[0]
    if "labels" in batch:  # shaped like the logits, which is what `Trainer` expects when it gathers both
        lengths = batch["document_lengths"]
        padded = np.full((len(lengths), lengths.max()), PADDING_LABEL, dtype=np.float32)
        padded[np.arange(lengths.max()) < lengths[:, None]] = batch["labels"]
        batch["labels"] = padded
    return batch


def plain(sentence: str) -> str:
    """The sentence as the network reads it, whatever its line breaks and quotation marks."""
    single_spaced = " ".join(sentence.split())
    return single_spaced if single_spaced.isascii() else single_spaced.translate(_PLAIN_CHARACTERS)


def _align_words(ngrams: Ngrams, token_ends: list[Sequence[int]], token_counts: Ints) -> Ints:
    """`(words, 2)`: among the sentences' tokens, each word's first, and the next word's or the separator."""
    stride = 1 << 32  # wider than any sentence, so that one sorted search serves them all
    ends = np.fromiter((end for sentence in token_ends for end in (*sentence, stride - 1)), dtype=np.int64)
    ends += stride * np.repeat(np.arange(len(token_counts)), token_counts)
    owners = ngrams.word_sentences
    first = np.searchsorted(np.maximum.accumulate(ends), ngrams.starts + stride * owners, side="right")
    separators = (np.cumsum(token_counts) - 1)[owners]
    following = np.where(np.diff(owners, append=-1) == 0, np.roll(first, -1), separators)
    return np.stack([first, following], axis=1)

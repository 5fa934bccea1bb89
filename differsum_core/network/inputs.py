"""Sentences to the network's input arrays: one path for training and inference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Ints, run_places
from differsum_core.network.features import sentence_features, word_features
from differsum_core.network.labels import Targets
from differsum_core.network.structure_features import structure_inputs
from differsum_core.network.tokenizing import SentenceTokenizer, SpecialIds, Tokenized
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


class InputEncoder:
    """Turns a document into arrays. Nothing is truncated."""

    def __init__(self, tokenizer_json: str, special: SpecialIds, config: ModelSettings) -> None:
        self.special, self.config = special, config
        self.tokenize = SentenceTokenizer(tokenizer_json, special)
        self.count_tokens = self.tokenize.count

    def sentences_within(self, sentences: Sequence[str], max_tokens: int) -> int:
        """How many opening sentences, and at least one, fit `max_tokens` with their special tokens."""
        by_marker = self.config.pooling == "marker"
        sizes = self.tokenize(list(map(plain, sentences))).counts + 1 + by_marker
        return max(1, int(np.searchsorted(np.cumsum(sizes) + (not by_marker), max_tokens, side="right")))

    def encode(self, document: Document, targets: Targets | None = None) -> EncodedDocument:
        """One document's arrays. Training needs its `targets`."""
        sentences = list(map(plain, document.sentences))
        ngrams = Ngrams.of(sentences)
        tokenized = self.tokenize(sentences)
        input_ids, window_lengths, markers, places = self._fill_windows(tokenized)
        lengths = tokenized.counts + 1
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
                "word_tokens": places[_align_words(ngrams, tokenized)],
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

    def _fill_windows(self, sentences: Tokenized) -> tuple[Ints, Ints, Ints, Ints]:
        """Packs whole sentences into windows of `[CLS] one [SEP] two [SEP]`; a longer one spans several.

        Returns the ids, the windows' lengths, the place of the `[CLS]` before each sentence, and the
        places of the sentences' tokens, separators included.
        """
        size, by_marker = self.config.window_size, self.config.pooling == "marker"
        window_starts: list[int] = []
        end, markers, piece_starts, piece_sizes = 0, [], [], []
        for count in (sentences.counts + 1).tolist():
            for start in range(0, count, size - 1):
                piece = min(size - 1, count - start)
                opens_window = not end or end - window_starts[-1] + by_marker + piece > size
                if opens_window:
                    window_starts.append(end)
                end += opens_window or by_marker
                if start == 0:
                    markers.append(end - 1)
                piece_starts.append(end)
                piece_sizes.append(piece)
                end += piece
        places = run_places(np.array(piece_starts, np.int64), np.array(piece_sizes, np.int64))
        ids = np.full(end, self.special.cls)
        ids[places] = np.insert(sentences.ids, sentences.counts.cumsum(), self.special.sep)
        return ids, np.diff([*window_starts, end]), np.array(markers, np.int64), places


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


def _align_words(ngrams: Ngrams, tokenized: Tokenized) -> Ints:
    """`(words, 2)`: among the tokens and separators, each word's first, and the next word's or the separator."""
    owners, totals = ngrams.word_sentences, tokenized.counts.cumsum()
    first = np.searchsorted(np.maximum.accumulate(tokenized.ends), ngrams.starts, side="right") + owners
    following = np.where(ngrams.ends_sentence, totals[owners] + owners, np.roll(first, -1))
    return np.stack([first, following], axis=1)

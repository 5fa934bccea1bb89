"""Sentences to token ids. A stretch of text that recurs is tokenized once, which saves most of the time."""

import json
from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from differsum_core.arrays import Ints, lengths_of, run_starts

_CHUNKS_PER_CALL = 512  # the tokenizer's own objects are large, so a book goes through it in slices
_MOST_REMEMBERED = 1_500_000  # characters


@dataclass(frozen=True)
class SpecialIds:
    cls: int
    sep: int
    unknown: int
    every: Collection[int]


@dataclass(frozen=True)
class Tokenized:
    """Sentences end to end, with no special tokens."""

    ids: Ints
    ends: Ints  # where each token ends, in the sentences joined by spaces
    counts: Ints  # of each sentence's tokens


class SentenceTokenizer:
    """It has its own copy of the tokenizer: a `tokenizer.json` can carry truncation, and "[SEP]" is only text."""

    def __init__(self, tokenizer_json: str, special: SpecialIds) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        # Even so, a SentencePiece vocabulary such as ALBERT's matches them as ordinary pieces.
        self._reserved, self._unknown = set(special.every) - {special.unknown}, special.unknown
        self._by_words = _breaks_at_spaces(self._tokenizer)
        self._known: dict[str, bytes] = {}  # each chunk's tokens, as pairs of an id and an end
        self._known_size = 0

    def count(self, text: str) -> int:
        return len(self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False))

    def __call__(self, sentences: Sequence[str]) -> Tokenized:
        chunked = [sentence.split(" ") if self._by_words else [sentence] for sentence in sentences]
        chunks = list(chain.from_iterable(chunked))
        packed = list(map(self._knowing(chunks).__getitem__, chunks))
        ids, ends = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 2).T.astype(np.int64)
        counts = lengths_of(packed) // 8
        ends += run_starts(lengths_of(chunks) + 1).repeat(counts)
        return Tokenized(ids, ends, np.diff(counts.cumsum()[lengths_of(chunked).cumsum() - 1], prepend=0))

    def _knowing(self, chunks: Sequence[str]) -> dict[str, bytes]:
        if self._known_size > _MOST_REMEMBERED:
            self._known, self._known_size = {}, 0  # a new one, since another thread may be reading the old
        known = self._known
        new = list(set(chunks).difference(known))
        self._known_size += sum(map(len, new))
        for start in range(0, len(new), _CHUNKS_PER_CALL):
            texts = new[start : start + _CHUNKS_PER_CALL]
            for text, encoding in zip(
                texts, self._tokenizer.encode_batch(texts, add_special_tokens=False), strict=True
            ):
                pairs = array("i")
                for id_, (_, end) in zip(encoding.ids, encoding.offsets, strict=True):
                    pairs.extend((self._unknown if id_ in self._reserved else id_, end))
                known[text] = pairs.tobytes()
        return known


def _breaks_at_spaces(tokenizer: Tokenizer) -> bool:
    """Whether a sentence's tokens are those of its words in turn. BERT's rule for words ensures it."""
    if tokenizer.pre_tokenizer is None or any(
        " " in own.content for own in tokenizer.get_added_tokens_decoder().values()
    ):
        return False
    rule = json.loads(tokenizer.pre_tokenizer.__getstate__())
    return rule.get("pretokenizers", [rule])[0]["type"] == "BertPreTokenizer"

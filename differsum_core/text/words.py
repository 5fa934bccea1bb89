"""Words in any script: how they are counted for length, and grouped into n-grams for overlap."""

import re
import threading
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

from differsum_core.arrays import Ints, occurrence_ranks

Span = tuple[int, int]

# These scripts put no spaces between words, so each letter stands for one.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]&&\p{L}]"
# The characters that `str.split` splits at.
SPACE = r"\s\x1c-\x1f"

WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*", regex.V1
)
# Splitting at these gives gaps and words in turn. The first is the same for ASCII, and several times as fast.
_AT_ASCII_WORDS, _AT_WORDS = re.compile(r"([A-Za-z0-9]+)"), regex.compile(f"({WORD.pattern})", regex.V1)
_LENGTH_UNIT = regex.compile(
    rf"\p{{P}}*+{UNSPACED}[\p{{M}}\p{{P}}]*|[^{SPACE}{UNSPACED}]+",
    regex.V1,
)
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_thread = threading.local()


def word_spans(text: str) -> list[Span]:
    """The units that `max_words` counts: runs between spaces, and letters of unspaced scripts."""
    return [match.span() for match in _LENGTH_UNIT.finditer(text)]


def next_word(text: str, start: int, end: int) -> Span | None:
    word = _LENGTH_UNIT.search(text, start, end)
    return word.span() if word else None


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _LENGTH_UNIT.findall(text))


def count_letters(text: str) -> int:
    return len(text.encode().translate(None, _NOT_LETTERS)) if text.isascii() else sum(map(str.isalpha, text))


def _gaps_and_words(text: str) -> list[str]:
    return (_AT_ASCII_WORDS if text.isascii() else _AT_WORDS).split(text)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("porter", 0)
    folded = unicodedata.normalize("NFC", word.casefold())
    return _thread.stemmer.stemWord(folded) if len(folded) > 3 else folded  # ROUGE leaves short words as they are


def stems(text: str) -> list[str]:
    return list(map(_stem, _gaps_and_words(text)[1::2]))


@dataclass(frozen=True)
class Ngrams:
    """A document's words, in order, each with the number of its stem and of the bigram that it starts.

    A sentence's last word starts a bigram that no reference holds.
    """

    sentence_lengths: Ints
    starts: Ints  # each word's offset, in the sentences joined by spaces
    unigrams: Ints
    bigrams: Ints
    stem_numbers: dict[str, int]
    bigram_keys: Ints

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Ngrams":
        numbers: dict[str, int] = defaultdict(count().__next__)
        # Compact arrays, because a book in an unspaced script has millions of words.
        words, sizes, counts = array("q"), array("q"), array("q")
        for sentence in sentences:
            parts = _gaps_and_words(sentence + " ")
            words.extend(map(numbers.__getitem__, map(_stem, parts[1::2])))
            sizes.extend(map(len, [*parts, ""]))
            counts.append(len(parts) // 2)
        unigrams, lengths = np.asarray(words), np.asarray(counts)
        starts = np.delete(np.cumsum(sizes)[::2], (lengths + 1).cumsum() - 1)  # a sentence's last gap precedes no word
        following = np.roll(unigrams, -1)
        following[np.cumsum(lengths)[lengths > 0] - 1] = len(numbers)
        keys, bigrams = np.unique(unigrams * (len(numbers) + 1) + following, return_inverse=True)
        return cls(lengths, starts, unigrams, bigrams, dict(numbers), keys)

    @cached_property
    def earlier_uses(self) -> Ints:
        """For each word, how often its stem has come before."""
        return occurrence_ranks(self.unigrams)

    @cached_property
    def ends_sentence(self) -> NDArray[np.bool_]:
        return np.diff(self.word_sentences, append=-1) != 0

    @cached_property
    def word_sentences(self) -> Ints:
        return np.repeat(np.arange(len(self.sentence_lengths)), self.sentence_lengths)

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *np.cumsum(self.sentence_lengths).tolist()]

    def stems_of(self, sentence: int) -> Ints:
        return self.unigrams[self._bounds[sentence] : self._bounds[sentence + 1]]

    def counts_in(self, reference: Sequence[str]) -> tuple[Ints, Ints]:
        """How often each of the document's unigrams and bigrams occurs in a list of stems."""
        numbers = np.array([self.stem_numbers.get(stem, -1) for stem in reference], dtype=np.int64)
        known = numbers >= 0
        keys = (numbers[:-1] * (len(self.stem_numbers) + 1) + numbers[1:])[known[:-1] & known[1:]]
        keys = keys[np.isin(keys, self.bigram_keys)]
        return (
            np.bincount(numbers[known], minlength=len(self.stem_numbers)),
            np.bincount(np.searchsorted(self.bigram_keys, keys), minlength=len(self.bigram_keys)),
        )

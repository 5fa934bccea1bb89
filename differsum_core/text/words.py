"""Words in any script: how they are counted for length, and grouped into n-grams for overlap."""

import threading
import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
import Stemmer

from differsum_core.arrays import Ints

Span = tuple[int, int]

# These scripts put no spaces between words, so each letter stands for one.
UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]&&\p{L}]"
# The characters that `str.split` splits at.
SPACE = r"\s\x1c-\x1f"

WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]*", regex.V1
)
_ASCII_WORD = regex.compile(r"[A-Za-z0-9]+")
_LENGTH_UNIT = regex.compile(
    rf"\p{{P}}*+{UNSPACED}[\p{{M}}\p{{P}}]*|[^{SPACE}{UNSPACED}]+",
    regex.V1,
)
_thread = threading.local()


def word_spans(text: str) -> list[Span]:
    """The units that `max_words` counts: runs between spaces, and letters of unspaced scripts."""
    return [match.span() for match in _LENGTH_UNIT.finditer(text)]


def next_word(text: str, start: int, end: int) -> Span | None:
    word = _LENGTH_UNIT.search(text, start, end)
    return word.span() if word else None


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else _LENGTH_UNIT.findall(text))


def _word_pattern(text: str) -> regex.Pattern[str]:
    return _ASCII_WORD if text.isascii() else WORD


def _stem(words: list[str]) -> list[str]:
    # A stemmer holds state, so threads cannot share one.
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("porter")
    folded = [unicodedata.normalize("NFC", word.casefold()) for word in words]
    # ROUGE leaves words of up to three letters as they are.
    return [
        stem if len(word) > 3 else word for word, stem in zip(folded, _thread.stemmer.stemWords(folded), strict=True)
    ]


def stems(text: str) -> list[str]:
    return _stem(_word_pattern(text).findall(text))


@dataclass(frozen=True)
class Ngrams:
    """A document's words, in order, each with the number of its stem and of the bigram that it starts.

    A sentence's last word starts a bigram that no reference holds.
    """

    sentence_lengths: Ints
    starts: Ints  # each word's offset within its sentence
    unigrams: Ints
    bigrams: Ints
    stem_numbers: dict[str, int]
    bigram_keys: Ints

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Ngrams":
        # Compact arrays, because a book in an unspaced script has millions of words.
        spellings: dict[str, int] = {}
        words, starts, ends = array("q"), array("q"), [0]
        for sentence in sentences:
            for word in _word_pattern(sentence).finditer(sentence):
                words.append(spellings.setdefault(word[0], len(spellings)))
                starts.append(word.start())
            ends.append(len(words))
        numbers: dict[str, int] = {}
        stem_of_spelling = [numbers.setdefault(stem, len(numbers)) for stem in _stem(list(spellings))]
        unigrams, lengths = np.array(stem_of_spelling, dtype=np.int64)[np.asarray(words)], np.diff(ends)
        following = np.roll(unigrams, -1)
        following[np.cumsum(lengths)[lengths > 0] - 1] = len(numbers)
        keys, bigrams = np.unique(unigrams * (len(numbers) + 1) + following, return_inverse=True)
        return cls(lengths, np.asarray(starts), unigrams, bigrams, numbers, keys)

    @property
    def word_sentences(self) -> Ints:
        return np.repeat(np.arange(len(self.sentence_lengths)), self.sentence_lengths)

    @cached_property
    def _sentence_ends(self) -> Ints:
        return np.cumsum(self.sentence_lengths)

    def stems_of(self, sentence: int) -> Ints:
        end = self._sentence_ends[sentence]
        return self.unigrams[end - self.sentence_lengths[sentence] : end]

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

"""A limit on a summary's size, in words or in the caller's tokens."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from differsum_core.text.words import WORD, Span, count_words, word_spans


@dataclass(frozen=True)
class Budget:
    limit: int
    counter: Callable[[str], int]

    @classmethod
    def of(cls, max_words: int | None, max_tokens: int | None, count_tokens: Callable[[str], int]) -> "Budget | None":
        if max_words:
            return cls(max_words, count_words)
        return cls(max_tokens, count_tokens) if max_tokens else None

    def _count(self, text: str) -> int:
        count = self.counter(text)
        if not isinstance(count, Integral):
            raise TypeError(
                f"count_tokens must return a whole number, not {type(count).__name__}. "
                "Try `lambda text: len(tokenizer.encode(text))`."
            )
        return int(count)

    @cached_property
    def _overhead(self) -> int:
        """What any text costs, as a tokenizer's opening and closing tokens do."""
        return self._count("")

    @property
    def room(self) -> int:
        """What the sentences' sizes may add up to."""
        return self.limit - self._overhead

    def size_of(self, sentence: str) -> int:
        """Within a summary. A tokenizer's counts need not add up exactly, so `holds` has the last word."""
        return max(1, self._count(" " + sentence) - self._overhead)

    def holds(self, sentences: Sequence[str]) -> bool:
        return self._count(" ".join(sentences)) <= self.limit

    def shortened(self, sentence: str) -> Span | None:
        """The most of a sentence that fits, from its first real word. With no room for a word, its first letters."""
        if self.holds([sentence]):
            return 0, len(sentence)
        words = word_spans(sentence)
        first = next((place for place, span in enumerate(words) if WORD.search(sentence, *span)), 0)
        start, first_end = words[first]
        for ends in ([end for _, end in words[first:]], range(start + 1, first_end)):
            # Even if the counts do not always grow, a search ends just after an end that it found to fit.
            if fitting := bisect_right(ends, self.limit, key=lambda end: self._count(sentence[start:end])):
                return start, ends[fitting - 1]
        return None

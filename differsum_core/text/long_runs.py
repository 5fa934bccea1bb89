"""Cuts a run that is too long to be a sentence, such as a bare transcript, into readable pieces."""

from collections.abc import Iterator

import regex

from differsum_core.text.layout import DANGLING_WORDS
from differsum_core.text.words import Span, next_word

_PUNCTUATED = regex.compile(r"[\p{Terminal_Punctuation}…](?!\d)")
_CLAUSE_OPENERS = frozenset(
    "so but now okay ok well anyway then however because also next finally first alright".split()
)
_SUBJECTS = frozenset("and i we you he she they there i'm we're it's that's let's if when what".split())
# In characters. Longer runs are cut into pieces of about 12 to 35 words.
_LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED = 900, 300
_SHORTEST_PIECE, _LONGEST_PIECE = 70, 220


def readable_pieces(block: str, start: int, end: int) -> Iterator[Span]:
    """The span itself if it can be a sentence, or else its pieces."""
    if _is_too_long(block, start, end):
        while end - start > _LONGEST_PIECE and (cuts := list(_cuts(block, start, end))):
            _, piece_end, next_start = max(cuts)
            yield start, piece_end
            start = next_start
    yield start, end


def _is_too_long(block: str, start: int, end: int) -> bool:
    if end - start <= _LONGEST_UNPUNCTUATED:
        return False
    return end - start > _LONGEST_SENTENCE or not _PUNCTUATED.search(block, start, end)


def _cuts(block: str, start: int, end: int) -> Iterator[tuple[float, int, int]]:
    """The merit, end and next start of each piece that could begin at `start`."""
    before = next_word(block, start, end)
    while before and (after := next_word(block, before[1], end)) and end - after[0] >= _SHORTEST_PIECE / 2:
        size = before[1] - start
        if size >= _SHORTEST_PIECE:
            near_middle = 1 - abs(size / _LONGEST_PIECE - 0.6)
            yield _cut_quality(block, before, after) + near_middle, before[1], after[0]
        if size >= _LONGEST_PIECE:
            return
        before = after


def _cut_quality(block: str, before: Span, after: Span) -> int:
    last, first = block[slice(*before)].lower(), block[slice(*after)].lower()
    if _PUNCTUATED.match(last[-1]):
        return 4 if last[-1] in ",，、" else 5
    if before[1] == after[0] or last in DANGLING_WORDS or last in _CLAUSE_OPENERS or last in _SUBJECTS:
        return 0
    return 3 if first in _CLAUSE_OPENERS else 2 if first in _SUBJECTS else 1

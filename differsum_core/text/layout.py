"""Finds a text's blocks: paragraphs, headings, list items and turns of speech. No sentence crosses one.

The hard part is a single line break, which may end a block or only wrap a line.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from differsum_core.text.turns import find_turn
from differsum_core.text.words import SPACE, UNSPACED

# Words that a heading or a readable piece does not end on.
DANGLING_WORDS = frozenset(
    "a an the of to in on at by for from with and or but nor as than that is are was were "
    "my your his their our its".split()
)

_LINE = regex.compile(r"([^\r\n\v\f\x85\u2028\u2029]*)(\r\n|[\r\n\v\f\x85\u2028\u2029]|\Z)")
_LINE_PREFIX = regex.compile(rf"(?:[{SPACE}\ufeff]+|>++(?!\S))*+")
_STANDS_ALONE = regex.compile(r"#{1,6} +\w|\|.*\|$|[-=_*~]{3,}$|```")
_BULLET = regex.compile(r"[•◦▪▫‣⁃●○■□►▸✓✔☐☑]")
_ITEM = regex.compile(r"(?:[-*+–—·]|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})[.)]|\[\d{1,3}\])\s")
_FIRST_WORD = regex.compile(rf"{UNSPACED}|[^{SPACE}]*", regex.V1)
_STARTS_LOWER = regex.compile(r"\W{0,3}\p{Ll}")
_ENDS_SENTENCE = regex.compile(r"(?r)[\p{Sentence_Terminal}…:][\p{Quotation_Mark})\]]{0,3}$")
_NARROWEST_WRAP, _WIDEST_WRAP = 20, 200
# Proportional type and hand wrapping leave lines ragged.
_RAGGED_SHARE = 0.75


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    width: int
    content: str  # without indentation or an email's ">"

    @property
    def ends_sentence(self) -> bool:
        return ends_sentence(self.content)

    @property
    def starts_lower(self) -> bool:
        return bool(_STARTS_LOWER.match(self.content))

    @property
    def dangles(self) -> bool:
        return self.content.rsplit(maxsplit=1)[-1] in DANGLING_WORDS

    @property
    def is_title_case(self) -> bool:
        long_words = [word for word in self.content.split() if len(word) > 4 and word[0].isalpha()]
        return bool(long_words) and all(word[0].isupper() for word in long_words) and self.content[-1] != ","

    def reach(self, following: "_Line") -> int:
        """How wide the line would be with the next word on it."""
        word = _FIRST_WORD.match(following.content)
        return self.width + 1 + (word.end() if word else 0)


@dataclass(frozen=True)
class _Style:
    """How a paragraph is laid out, which says what a line break in it means."""

    width: int
    is_wrapped: bool
    has_list: bool

    def ends_block(self, line: _Line, following: _Line, opens_sentence: bool) -> bool:
        """`opens_sentence` says whether `line` begins a sentence, as a heading does."""
        if self._is_marked_break(line, following):
            return True
        is_full = line.reach(following) > self.width and line.width <= _WIDEST_WRAP
        if line.dangles or (is_full and self.is_wrapped):
            return False
        if find_turn(following.content) and (find_turn(line.content) or not is_full):
            return True
        if following.starts_lower:
            return opens_sentence and self._is_short_label(line, following)
        return (opens_sentence and self._is_title(line)) or self._stops_early(line, following)

    def _is_marked_break(self, line: _Line, following: _Line) -> bool:
        stands_alone = _STANDS_ALONE.match(line.content) or _STANDS_ALONE.match(following.content)
        return bool(
            stands_alone or _BULLET.match(following.content) or (self.has_list and _ITEM.match(following.content))
        )

    def _is_short_label(self, line: _Line, following: _Line) -> bool:
        """A heading or an item so short that even a small letter after it does not continue it."""
        reach = line.reach(following)
        is_heading = reach < self.width / 2 and len(line.content.split()) <= 6
        is_short_item = opens_item(line.content) and reach <= self.width * _RAGGED_SHARE
        return (is_heading or is_short_item) and line.content[-1].isalnum()

    def _is_title(self, line: _Line) -> bool:
        return not line.ends_sentence and (line.is_title_case or (opens_item(line.content) and not self.is_wrapped))

    def _stops_early(self, line: _Line, following: _Line) -> bool:
        """Whether wrapping cannot explain the break: the next word had room, or the line is too long to be wrapped."""
        margin = self.width * (_RAGGED_SHARE if self.is_wrapped else 1)
        return line.reach(following) <= margin or line.width > _WIDEST_WRAP


def ends_sentence(line: str) -> bool:
    return bool(_ENDS_SENTENCE.match(line))


def opens_item(line: str) -> bool:
    return bool(_BULLET.match(line) or _ITEM.match(line))


def find_blocks(text: str) -> Iterator[tuple[int, int]]:
    paragraphs = list(_paragraphs(text))
    document_width = _width([line for paragraph in paragraphs for line in paragraph])
    is_wrapped = any(_shows_wrapping(paragraph, document_width) for paragraph in paragraphs)
    for lines in paragraphs:
        # One paragraph may be wrapped more narrowly than the rest, as in an email thread.
        own_width = _width(lines)
        own_wrap = _shows_wrapping(lines, own_width)
        width = own_width if own_wrap else document_width
        style = _Style(width, is_wrapped or own_wrap, _has_list(lines, width))
        first, opens_sentence = lines[0], True
        for line, following in pairwise(lines):
            if style.ends_block(line, following, opens_sentence):
                yield first.start, line.end
                first = following
            opens_sentence = first is following or line.ends_sentence
        yield first.start, lines[-1].end


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    lines: list[_Line] = []
    for match in _LINE.finditer(text):
        raw = match[1].rstrip()
        content = _LINE_PREFIX.sub("", raw, count=1)
        if content:
            end = match.start() + len(raw)
            lines.append(_Line(end - len(content), end, len(raw), content))
        if lines and (not content or match[2] in ("\u2029", "")):
            yield lines
            lines = []


def _width(lines: list[_Line]) -> int:
    # A line of one long token, such as an address, may overrun the margin.
    widths = (line.width for line in lines if " " in line.content or not line.content.isascii())
    return max(max(widths, default=0), _NARROWEST_WRAP)


def _shows_wrapping(lines: list[_Line], width: int) -> bool:
    return any(
        following.starts_lower
        and line.reach(following) > width
        and not line.ends_sentence
        and not (_ITEM.match(following.content) or find_turn(following.content))
        for line, following in pairwise(lines)
    )


def _has_list(lines: list[_Line], width: int) -> bool:
    """Whether some item marker stands where wrapping could not have put it."""
    return bool(_ITEM.match(lines[0].content)) or any(
        _ITEM.match(following.content) and (line.reach(following) <= width or line.content[-1] == ":")
        for line, following in pairwise(lines)
    )

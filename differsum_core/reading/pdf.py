"""A PDF's running text: paragraphs rejoined, without page headers, page numbers or line-end hyphens."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import mode

import regex

from differsum_core.reading.pdf_lines import Line, read_lines
from differsum_core.text.layout import ends_sentence, opens_item

# Shares of the page's height, from its top or bottom edge.
_MARGIN, _OUTER_MARGIN = 0.13, 0.07
_PAGE_NUMBER = regex.compile(r"(?i)[-–—\[( ]*(?:page\s*)?(?:\d{1,4}|[ivx]{1,5})(?:\s*(?:of|/)\s*\d+)?[-–—\]) ]*")
_BROKEN_WORD = regex.compile(r"(?r)(\w+)[-\u2010\xad]$")
_WORD = regex.compile(r"\w+(?:-\w+)*")
_COMPOUND_OPENERS = frozenset("well self half full long short high low two three".split())


def read_pdf(data: bytes) -> str:
    lines = read_lines(data)
    steps = sorted(step for pair in pairwise(lines) if 0.002 < (step := _step(*pair)) < 0.05)
    wide_gap = 1.3 * steps[len(steps) // 3] if steps else 0.02
    body = _without_page_furniture(lines, wide_gap) if lines else []
    if not body:
        raise ValueError("the PDF has no text; if it is a scan, run OCR on it first")
    return _join(body, wide_gap)


def _step(line: Line, other: Line) -> float:
    return abs(line.level - other.level)


def _edge_distance(line: Line) -> float:
    return min(line.level, 1 - line.level)


def _set_apart(lines: list[Line], wide_gap: float) -> Iterator[Line]:
    """The few lines at the top and foot of each page that a gap parts from the rest."""
    for _, on_page in groupby(lines, lambda line: line.page):
        upward = sorted(on_page, key=lambda line: line.level)
        for inward in (upward, upward[::-1]):
            for count, line in enumerate(inward[:4], 1):
                if _edge_distance(line) > _MARGIN:
                    break
                if count == len(inward) or _step(line, inward[count]) > wide_gap:
                    yield from inward[:count]


def _without_page_furniture(lines: list[Line], wide_gap: float) -> list[Line]:
    def pattern(line: Line) -> tuple[str, int]:
        # A header differs from page to page only in a number. A sentence must repeat exactly.
        return line.text if ends_sentence(line.text) else regex.sub(r"\d+", "0", line.text), line.size

    apart = set(_set_apart(lines, wide_gap))
    pages = Counter(key for key, _ in {(pattern(line), line.page) for line in apart})
    body_size = mode(line.size for line in lines)
    furniture = {
        line
        for line in apart
        if pages[pattern(line)] > 1
        or _PAGE_NUMBER.fullmatch(line.text)
        # Too few pages may leave a header unrepeated, but small type at the very edge gives it away.
        or (_edge_distance(line) < _OUTER_MARGIN and line.size < body_size)
    }
    return [line for line in lines if line not in furniture]


def _join(lines: list[Line], wide_gap: float) -> str:
    full_width = 0.8 * sorted(line.width for line in lines)[len(lines) * 3 // 4]
    vocabulary = {
        word.lower()
        for previous, line in pairwise([lines[0], *lines])
        # The halves of a broken word are not words.
        for word in _WORD.findall(_BROKEN_WORD.sub("", line.text))[bool(_BROKEN_WORD.match(previous.text)) :]
    }
    pieces = []
    for line, following in pairwise(lines):
        similar_size = abs(line.size - following.size) <= 0.15 * line.size  # inline code is often a little smaller
        broken, rest = _BROKEN_WORD.match(line.text), _WORD.match(following.text)
        if broken and rest and similar_size:
            keeps_hyphen = line.text[-1] != "\xad" and _is_compound(broken[1], rest[0], vocabulary)
            pieces.append(line.text if keeps_hyphen else line.text[:-1])
            continue
        # A longer step is to the next column or page, and says nothing about the paragraph.
        is_parted = wide_gap < _step(line, following) < 3 * wide_gap or line.is_bold != following.is_bold
        is_cut_off = following.text[0].islower() and not ends_sentence(line.text)
        runs_on = is_cut_off or (line.width > full_width and not is_parted)
        joins = runs_on and similar_size and not opens_item(following.text)
        pieces.append(line.text + (" " if joins else "\n\n"))
    return "".join([*pieces, lines[-1].text])


def _is_compound(first: str, rest: str, vocabulary: set[str]) -> bool:
    """Whether a line-end hyphen belongs to the word. The rest of the document is the dictionary."""
    if not (first[-1].isalpha() and rest[0].isalpha()) or (rest[0].isupper() and not first.isupper()):
        return True
    first, rest = first.lower(), rest.lower()
    if first + rest in vocabulary:
        return False
    both_are_words = len(first) > 3 and len(rest) > 3 and {first, rest} <= vocabulary
    return f"{first}-{rest}" in vocabulary or both_are_words or (first in _COMPOUND_OPENERS and len(rest) > 3)

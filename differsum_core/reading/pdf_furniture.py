"""Takes the page headers, footers and numbers out of a PDF's lines."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import regex

from differsum_core.reading.pdf_lines import Line
from differsum_core.text.layout import ends_sentence

# Shares of the page's height, from its top or bottom edge.
_MARGIN, _OUTER_MARGIN = 0.13, 0.07
_PAGE_NUMBER = regex.compile(r"(?i)[-–—\[( ]*(?:page\s*)?(?:\d{1,4}|[ivx]{1,5})(?:\s*(?:of|/)\s*\d+)?[-–—\]) ]*")


def step(line: Line, other: Line) -> float:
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
                if count == len(inward) or step(line, inward[count]) > wide_gap:
                    yield from inward[:count]


def without_page_furniture(lines: list[Line], wide_gap: float, body_size: float) -> list[Line]:
    def pattern(line: Line) -> tuple[str, float]:
        # A header differs from page to page only in a number. A sentence must repeat exactly.
        return line.text if ends_sentence(line.text) else regex.sub(r"\d+", "0", line.text), line.size

    apart = set(_set_apart(lines, wide_gap))
    pages = Counter(key for key, _ in {(pattern(line), line.page) for line in apart})
    furniture = {
        line
        for line in apart
        if pages[pattern(line)] > 1
        or _PAGE_NUMBER.fullmatch(line.text)
        # Too few pages may leave a header unrepeated, but small type at the very edge gives it away.
        or (_edge_distance(line) < _OUTER_MARGIN and line.size < body_size - 0.5)
    }
    return [line for line in lines if line not in furniture]

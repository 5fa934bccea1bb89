"""A PDF's lines in reading order, each with its place and its type."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

import pypdfium2
import pypdfium2.raw as pdfium

from differsum_core.reading.parts import lowered, raised
from differsum_core.reading.pdf_runs import WIDE_GAP, PageText, Run
from differsum_core.reading.pdf_spelling import with_ligatures
from differsum_core.text.document import check_size
from differsum_core.text.words import count_words

logger = logging.getLogger(__name__)

_FEWEST_PAGE_LINES = 3  # a scan may carry a stamped header or page number
_FEWEST_ROWS, _FEWEST_WORDS = 2, 3  # in a column of prose, and on its typical line
_FEWEST_LINE_NUMBERS = 4

Stretch = list[Run]  # runs on one line with no wide gap between them


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float
    width: float
    level: float  # as a share of the page's height
    size: float
    is_bold: bool
    has_cells: bool


def read_lines(data: bytes) -> list[Line]:
    try:
        with pypdfium2.PdfDocument(data) as document:
            document.init_forms()
            return list(_document_lines(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise ValueError("the PDF needs a password; save a copy without one") from error
        raise ValueError(f"the PDF is damaged: {error}") from error


def _document_lines(document: pypdfium2.PdfDocument) -> Iterator[Line]:
    picture_pages, characters = [], 0
    for number, page in enumerate(document, 1):
        text = page.get_textpage()
        characters += text.count_chars()
        check_size(characters, "it")
        page_text = PageText(page, text)
        runs = _without_line_numbers(page_text.runs())
        stretches = _in_columns(_group(runs, WIDE_GAP))
        lines = [_line(row, number, page_text) for row in _group([run for stretch in stretches for run in stretch])]
        if len(lines) < _FEWEST_PAGE_LINES and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
            picture_pages.append(number)
        yield from (line for line in lines if line.text)
        page.close()
    if picture_pages and len(picture_pages) < len(document):
        logger.warning("Pages %s of a PDF are pictures. If they are scans, run OCR first.", picture_pages)


def _gap(run: Run, following: Run) -> float:
    """In the type's size, whichever way the script runs."""
    return max(following.left - run.right, run.left - following.right) / max(run.size, following.size, 1)


def _group(runs: list[Run], widest_gap: float = float("inf")) -> list[Stretch]:
    """Consecutive runs on one line."""
    groups: list[Stretch] = []
    largest = None
    for run in runs:
        is_level = largest and abs(run.baseline - largest.baseline) <= 0.6 * max(run.size, largest.size)
        if largest and is_level and _gap(groups[-1][-1], run) <= widest_gap:
            groups[-1].append(run)
            largest = max(run, largest, key=lambda own: own.size) if run.size < 1.8 * largest.size else largest
        else:
            groups.append([largest := run])
        if len(groups[-1]) == 2 and groups[-1][0].size > 1.8 * run.size:  # after a drop capital
            largest = run
    return groups


def _words(stretch: Stretch) -> str:
    return "".join(run.text for run in stretch).strip()


def _without_line_numbers(runs: list[Run]) -> list[Run]:
    """Drops numbers that count evenly down a margin, beside prose."""
    prose = [
        stretch
        for stretch in _group([run for run in runs if not run.text.strip().isdecimal()])
        if count_words(_words(stretch)) > _FEWEST_WORDS
    ]
    if len(prose) < _FEWEST_LINE_NUMBERS:
        return runs
    # A header or a footer may reach into the margin.
    left = sorted(stretch[0].left for stretch in prose)[len(prose) // 8]
    right = sorted(stretch[-1].right for stretch in prose)[-1 - len(prose) // 8]
    numerals = sorted(
        (run for run in runs if run.text.strip().isdecimal() and len(run.text) <= 5), key=lambda run: -run.baseline
    )
    dropped: set[int] = set()
    for margin in ([run for run in numerals if run.right <= left], [run for run in numerals if run.left >= right]):
        steps = Counter(int(following.text) - int(run.text) for run, following in pairwise(margin))
        by_ones = steps[1] >= max(_FEWEST_LINE_NUMBERS - 1, len(prose) / 2)
        if (by_ones or steps[5] >= 2) and steps[1] + steps[5] >= 0.8 * len(margin) - 1:
            dropped.update(map(id, margin))
    return [run for run in runs if id(run) not in dropped]


def _in_columns(stretches: list[Stretch]) -> list[Stretch]:
    """Some programs draw a page row by row, across its columns. This puts each column's lines together."""
    edges = Counter(round(stretch[0].left) for stretch in stretches)
    for edge in sorted((edge for edge, count in edges.most_common(8) if count >= _FEWEST_ROWS), reverse=True):
        ordered: list[Stretch] = []
        for crosses, band in groupby(stretches, lambda stretch: stretch[0].left < edge - 1 < stretch[-1].right):  # noqa: B023
            rows = list(band)
            sides = [stretch[0].left >= edge - 1 for stretch in rows]
            columns = [
                [row for row, side in zip(rows, sides, strict=True) if side == wanted] for wanted in (False, True)
            ]
            alternates = sum(right and not left for left, right in pairwise(sides)) >= _FEWEST_ROWS
            ordered += columns[0] + columns[1] if not crosses and alternates and _are_prose_columns(*columns) else rows
        stretches = ordered
    return stretches


def _are_prose_columns(*columns: list[Stretch]) -> bool:
    """In a table, each row starts afresh. In prose, many lines go on from the one above."""
    for column in columns:
        lines = list(map(_words, column))
        runs_on = sum(
            not following[0].isupper() and following[0].isalpha() and line[-1] not in ".!?"
            for line, following in pairwise(lines)
        )
        if median(map(count_words, lines)) < _FEWEST_WORDS or runs_on < max(1, (len(lines) - 1) / 4):
            return False
    return True


def _line(runs: list[Run], page: int, page_text: PageText) -> Line:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[round(run.size, 1)] += len(run.text)
    size = sizes.most_common(1)[0][0]
    main = max(runs, key=lambda run: (round(run.size, 1) == size, len(run.text)))
    gaps = [0.0, *(_gap(*pair) for pair in pairwise(runs))]
    pieces = []
    for shift, own in groupby(zip(runs, gaps, strict=True), lambda pair: _shift(pair[0], main)):
        text = "".join(" " * (gap > WIDE_GAP) + run.text for run, gap in own)
        pieces.append(raised(text) if shift > 0 else lowered(text) if shift < 0 else text)
    text = with_ligatures("".join(pieces)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    left = min(run.left for run in runs)
    return Line(
        text=" ".join(text.split()),
        page=page,
        left=left,
        width=max(run.right for run in runs) - left,
        level=(main.baseline - page_text.bottom) / (page_text.top - page_text.bottom),
        size=size,
        is_bold=all(run.is_bold for run in runs if any(map(str.isalpha, run.text))),
        has_cells=sum(gap > 2.5 * WIDE_GAP for gap in gaps) > 1,
    )


def _shift(run: Run, main: Run) -> int:
    """1 for raised type, -1 for lowered, and otherwise 0."""
    rise = (run.baseline - main.baseline) / max(main.size, 1)
    return 0 if run.size > 1.05 * main.size else (rise > 0.2) - (rise < -0.08 and run.size < 0.9 * main.size)

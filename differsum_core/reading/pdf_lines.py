"""A PDF's lines in the order in which they are drawn, each with its place and its type."""

import ctypes
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mode

import pypdfium2
import pypdfium2.raw as pdfium

from differsum_core.text.document import MAX_CHARACTERS

logger = logging.getLogger(__name__)

# PDFium writes a line-end hyphen as U+0002, with no line break after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_FEWEST_PAGE_LINES = 3  # a scan may carry a stamped header or page number


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    width: float
    level: float  # as a share of the page's height
    size: int
    is_bold: bool
    is_sideways: bool


def read_lines(data: bytes) -> list[Line]:
    lines: list[Line] = []
    picture_pages, characters = [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document, 1):
                text = page.get_textpage()
                characters += text.count_chars()
                if characters > MAX_CHARACTERS:
                    raise ValueError(f"it has over {MAX_CHARACTERS:,} characters; summarize it in parts")
                found = list(_page_lines(page, text, number))
                if len(found) < _FEWEST_PAGE_LINES and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
                    picture_pages.append(number)
                # Text across the page's direction is a stamp or an axis label.
                direction = mode(line.is_sideways for line in found) if found else None
                lines += [line for line in found if line.is_sideways == direction]
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise ValueError("the PDF needs a password; save a copy without one") from error
        raise ValueError(f"the PDF is damaged: {error}") from error
    if lines and picture_pages:
        logger.warning("Pages %s of a PDF are pictures. If they are scans, run OCR first.", picture_pages)
    return lines


def _page_lines(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, number: int) -> Iterator[Line]:
    # One by one, so that a character's place in this string is its index in PDFium.
    characters = "".join(chr(pdfium.FPDFText_GetUnicode(text, index)) for index in range(text.count_chars()))
    page_box = page.get_bbox()
    for line in _LINE.finditer(characters):
        letters = [index for index in range(*line.span()) if not characters[index].isspace()]
        sizes, bold, sideways = zip(
            *(_type_of(text, index) for index in letters[:: len(letters) // 5 + 1]), strict=True
        )
        first, last = (text.get_charbox(letters[end], loose=True) for end in (0, -1))
        axis = 0 if mode(sideways) else 1
        middle = (first[axis] + first[axis + 2]) / 2
        words = line[0].replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace").split()
        yield Line(
            text=" ".join(words),
            page=number,
            width=math.dist(first[:2], last[:2]),
            level=(middle - page_box[axis]) / (page_box[axis + 2] - page_box[axis]),
            size=mode(sizes),
            is_bold=all(bold),
            is_sideways=mode(sideways),
        )


def _type_of(text: pypdfium2.PdfTextPage, index: int) -> tuple[int, bool, bool]:
    """A character's size, whether it is bold, and whether it is sideways."""
    matrix, font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    pdfium.FPDFText_GetFontInfo(text, index, font, len(font), None)
    size = pdfium.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return round(size), b"bold" in font.value.lower(), abs(matrix.b) > abs(matrix.a)

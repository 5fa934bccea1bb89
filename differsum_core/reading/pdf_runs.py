"""A PDF page's text as runs: characters that stand together on one baseline, in one size."""

import ctypes
import math
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from differsum_core.arrays import Floats
from differsum_core.reading.pdf_overlays import filled_fields, unseen_text
from differsum_core.reading.pdf_spelling import spelling_of

WIDE_GAP = 0.9  # of the type's size: wider than a space, and no wider than the gap between columns
_COMBINING = dict(
    zip(
        "´`ˆ^˜~¨¯˘˙˚˝ˇ¸˛",
        "\u0301\u0300\u0302\u0302\u0303\u0303\u0308\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


@dataclass
class Run:
    """Places are in points, on the page turned so that its text runs from left to right."""

    text: str  # with a space in front, where one parts it from the run before
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool


class PageText:
    def __init__(self, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage) -> None:
        self.page, self.handle = page, text.raw
        self.characters = [
            spelling_of(pdfium.FPDFText_GetUnicode(self.handle, index)) for index in range(text.count_chars())
        ]
        self.places = np.array([index for index, own in enumerate(self.characters) if own.strip()], dtype=np.int64)
        sample = self.places[:: len(self.places) // 40 + 1].tolist()
        self.turn = mode(self._style(index)[0] for index in sample) if sample else 0
        _, self.bottom, _, self.top = self._turned([page.get_bbox()])[0].tolist()
        self.boxes = self._turned(list(map(self._box, self.places.tolist())))

    def runs(self) -> list[Run]:
        """In the order in which they are drawn. Text across the page's direction is a stamp or an axis label."""
        self._drop(self._unseen() | self._join_accents())
        fields = list(filled_fields(self.page))
        field_boxes = self._turned([box for _, box in fields])
        is_blank = np.array([self.characters[index] == "_" for index in self.places.tolist()], dtype=bool)
        self._drop(is_blank & self._within(field_boxes))
        runs = [run for start, end in pairwise(self._cuts()) if (run := self._run(start, end))]
        for (value, _), box in zip(fields, field_boxes.tolist(), strict=True):
            _insert_field(runs, value, *box)
        return runs

    def _box(self, index: int) -> tuple[float, ...]:
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self.handle, index, box)
        return box.left, box.bottom, box.right, box.top

    def _turned(self, boxes: list) -> Floats:
        corners = np.array(boxes, dtype=np.float64).reshape(-1, 2, 2)
        for _ in range(self.turn):
            corners = corners[..., ::-1] * (1, -1)
        return np.sort(corners, axis=1).reshape(-1, 4)

    def _style(self, index: int) -> tuple[int, float, bool]:
        """A character's direction in quarter turns, or -1 for a slanting one, its size, and whether it is bold."""
        matrix, font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
        pdfium.FPDFText_GetMatrix(self.handle, index, matrix)
        pdfium.FPDFText_GetFontInfo(self.handle, index, font, len(font), None)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        size = abs(pdfium.FPDFText_GetFontSize(self.handle, index)) * math.hypot(matrix.c, matrix.d)
        is_bold = any(name in font.value.lower() for name in (b"bold", b"-medi", b"cmbx", b"black"))
        return round(turns) % 4 if abs(turns - round(turns)) < 0.2 else -1, size, is_bold

    def _within(self, boxes: Floats) -> np.ndarray:
        """Which characters have their centre in one of the boxes."""
        across, up = (self.boxes[:, :2] + self.boxes[:, 2:]).T / 2
        found = np.zeros(len(across), dtype=bool)
        for left, bottom, right, top in boxes.tolist():
            found |= (left <= across) & (across <= right) & (bottom <= up) & (up <= top)
        return found

    def _unseen(self) -> np.ndarray:
        erased, lines = unseen_text(self.page)
        unseen = self._within(self._turned(erased) + (0, -2, 0, 2))
        left, bottom, right, top = self.boxes.T
        for start, low, end, high in self._turned(lines[:500]).tolist():  # more than these are a drawing
            height = ((low + high) / 2 - bottom) / (top - bottom + 1e-6)
            crossed = (height > 0.35) & (height < 0.6) & (start - 1 <= left) & (right <= end + 1)
            # A strike is as long as its words. A rule or a fraction's bar runs past them.
            if crossed.sum() > 1 and (right - left)[crossed].sum() > 0.7 * (end - start):
                unseen |= crossed
        return unseen

    def _join_accents(self) -> np.ndarray:
        """TeX draws an accent as a character of its own, over its letter. Returns those that found one."""
        joined = np.zeros(len(self.places), dtype=bool)
        left, bottom, right, top = self.boxes.T
        for number, index in enumerate(self.places.tolist()):
            if accent := _COMBINING.get(self.characters[index]):
                across = (left[number] + right[number]) / 2
                is_under = (left < across) & (across < right) & (abs(bottom - bottom[number]) < 0.4 * (top - bottom))
                for place in self.places[is_under].tolist():
                    letter = unicodedata.normalize("NFC", self.characters[place].replace("ı", "i") + accent)
                    if len(letter) == 1 and letter.isalpha():
                        self.characters[place], joined[number] = letter, True
                        break
        return joined

    def _drop(self, dropped: np.ndarray) -> None:
        for index in self.places[dropped].tolist():
            self.characters[index] = "\n"  # so that the gap decides whether a space stands there
        self.places, self.boxes = self.places[~dropped], self.boxes[~dropped]

    def _cuts(self) -> list[int]:
        left, bottom, right, top = self.boxes.T
        gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
        moves = (abs(np.diff(bottom)) > 0.3) | (abs(np.diff(top)) > 0.3) | (gaps > 0.35 * (top - bottom)[1:])
        breaks = np.cumsum([own == "\n" for own in self.characters])[self.places]
        return [0, *(np.flatnonzero(moves | (np.diff(breaks) > 0)) + 1).tolist(), len(left)] if len(left) else []

    def _run(self, start: int, end: int) -> Run | None:
        first, last = int(self.places[start]), int(self.places[end - 1])
        turn, size, is_bold = self._style(first)
        if turn != self.turn:
            return None
        origin = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self.handle, first, *origin)
        baseline = (origin[1].value, -origin[0].value, -origin[1].value, origin[0].value)[turn]
        left, right = float(self.boxes[start:end, 0].min()), float(self.boxes[start:end, 2].max())
        before = self.characters[self.places[start - 1] + 1 : first] if start else []
        is_spaced = left - self.boxes[start - 1, 2] > 0.15 * size if "\n" in before else " " in before
        return Run(
            " " * bool(is_spaced) + "".join(self.characters[first : last + 1]), left, right, baseline, size, is_bold
        )


def _insert_field(runs: list[Run], value: str, left: float, bottom: float, right: float, top: float) -> None:
    """A field's value goes among the words of its line, or else below the line above it."""
    beside = [number for number, run in enumerate(runs) if bottom - 2 <= run.baseline <= top]
    before = [number for number in beside if runs[number].left < left]
    above = [number for number, run in enumerate(runs) if run.baseline > top]
    place = before[-1] + 1 if before else beside[0] if beside else above[-1] + 1 if above else 0
    like = runs[(before or beside or above)[-1]] if beside or above else Run("", 0, 0, 0, 10, False)
    runs.insert(
        place,
        Run(f" {value}", left, right, like.baseline if beside else bottom, like.size, like.is_bold and bool(beside)),
    )
    for run in runs[place + 1 : place + 2]:
        run.text = " " * (run.text.lstrip()[0] not in ".,;:)") + run.text.lstrip()

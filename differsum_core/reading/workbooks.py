"""Rows from an Excel workbook: those of every visible sheet that has the wanted columns."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText

from differsum_core.reading.archives import MAX_UNPACKED_BYTES, open_archive
from differsum_core.reading.headers import ROWS_ABOVE_HEADER, Row, find_header, places_of
from differsum_core.reading.parts import lowered, raised


def workbook_rows(data: bytes, columns: Sequence[str]) -> Iterator[Row]:
    open_archive(data, 10 * MAX_UNPACKED_BYTES).close()  # a table holds many documents
    workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
    unmatched: list[list[str]] = []
    is_found = False
    for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # many programs state them wrongly
        rows = (list(map(_value_of, row)) for row in sheet.iter_rows() if any(cell.value is not None for cell in row))
        opening = list(islice(rows, ROWS_ABOVE_HEADER))
        names = [["" if value is None else str(value) for value in row] for row in opening]
        if (number := find_header(names, columns)) is None:
            unmatched += names[:1]
            continue
        is_found, places = True, places_of(names[number], columns)
        for row in chain(opening[number + 1 :], rows):
            yield [row[place] if place < len(row) else None for place in places]
    if unmatched and not is_found:
        places_of(unmatched[0], columns)


def _value_of(cell: Any) -> Any:
    if isinstance(cell.value, CellRichText):
        return "".join(run if isinstance(run, str) else _styled(run.text, run.font) for run in cell.value)
    return _styled(cell.value, cell.font) if isinstance(cell.value, str) else cell.value


def _styled(text: str, font: Any) -> str:
    return "" if font.strike else {"superscript": raised, "subscript": lowered}.get(font.vertAlign, str)(text)

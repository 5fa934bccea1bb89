"""Rows from CSV and TSV."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from differsum_core.reading.headers import ROWS_ABOVE_HEADER, Row, find_header, places_of

_DELIMITERS = ",;\t|"
_LIST_ITEM = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\d[\d.e+-]*|[Tt]rue|[Ff]alse""")


def delimited_rows(text: str, columns: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # the default is shorter than a long report
    lines = [f"{line}\n" for line in text.split("\n")]
    delimiter, header_row, header = _find_layout(lines, columns)
    places = places_of(header, columns)
    for line, cells in islice(_records(lines, delimiter), header_row + 1, None):
        if cells is None:
            yield ValueError(f"line {line} has a stray or unclosed quotation mark")
        elif len(cells) <= max(places) or any(map(str.strip, cells[len(header) :])):
            yield ValueError(f"line {line} has {len(cells)} cells under a header of {len(header)}; check its quoting")
        elif [cell.casefold() for cell in cells] != [name.casefold() for name in header]:  # joined files repeat it
            yield [_list_or_text(cells[place]) for place in places]


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each record that is not blank, with its first line's number. A malformed one costs only that line."""
    start = 0
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells, taken = next(reader), reader.line_num
        except csv.Error:
            cells, taken = None, 1
        # Most programs write TSV with no quoting, so a quotation mark there may be part of the text.
        has_own_rows = taken > 1 and 0 < len(cells or ()) - 1 == lines[start].count("\t") == lines[start + 1].count(
            "\t"
        )
        if delimiter == "\t" and (cells is None or has_own_rows):
            cells, taken = lines[start][:-1].split("\t"), 1
        if cells is None or any(map(str.strip, cells)):
            yield start + 1, cells
        start += taken


def _find_layout(lines: list[str], columns: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, and the number and cells of the record under which the wanted columns appear."""
    layouts, first_rows = [], []
    for delimiter in _DELIMITERS:
        rows = [cells or [] for _, cells in islice(_records(lines, delimiter), ROWS_ABOVE_HEADER)]
        first_rows += rows[:1]
        if (number := find_header(rows, columns)) is not None:
            # A lone column has no delimiter in its header, so the rows below decide.
            fitting = sum(len(row) == len(rows[number]) for row in rows[number:])
            layouts.append(((len(rows[number]), fitting), (delimiter, number, rows[number])))
    if not layouts:
        places_of(max(first_rows, key=len, default=[]), columns)
    return max(layouts, key=lambda layout: layout[0])[1]


def _list_or_text(cell: str) -> Any:
    """CSV has no lists, so tools write them as JSON, as Python does, or as NumPy does, without commas."""
    if cell.startswith("[") and cell.endswith("]") and not _LIST_ITEM.sub("", cell[1:-1]).strip(", \n"):
        with suppress(ValueError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in _LIST_ITEM.findall(cell)]
    return cell

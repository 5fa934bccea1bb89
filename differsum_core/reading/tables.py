"""Rows from JSON Lines, CSV and Parquet."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

from differsum_core.reading.decoding import open_text
from differsum_core.text.document import DocumentInput

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_LIST_ITEM = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\d[\d.e+-]*|[Tt]rue|[Ff]alse""")

Row = list[Any] | ValueError


def read_rows(file: IO[bytes], kind: str, columns: Sequence[str], encoding: str | None = None) -> Iterator[Row]:
    """Each row's values for `columns`. A malformed row comes as an error, so that the rest can be read."""
    if kind == "parquet":
        return _parquet_rows(file, columns)
    text = open_text(file.read(), encoding)
    return _csv_rows(text, columns) if kind == "csv" else _json_rows(text, columns)


def _places(names: Sequence[str], columns: Sequence[str]) -> list[int]:
    """Where each column is. A header's case and padding count only where two names differ by nothing else."""
    places = []
    for column in columns:
        found = [place for place, name in enumerate(names) if name == column] or [
            place for place, name in enumerate(names) if name.strip("\ufeff \xa0\t").casefold() == column.casefold()
        ]
        if not found:
            raise ValueError(f"there is no column {column!r}; the columns are {[name[:40] for name in names]}")
        if len(found) > 1:
            raise ValueError(f"there are {len(found)} columns named {column!r}")
        places += found
    return places


def _parquet_rows(file: IO[bytes], columns: Sequence[str]) -> Iterator[Row]:
    from pyarrow import parquet

    table = parquet.ParquetFile(file)
    names = [table.schema_arrow.names[place] for place in _places(table.schema_arrow.names, columns)]
    for batch in table.iter_batches(256, columns=list(dict.fromkeys(names))):
        yield from ([row[name] for name in names] for row in batch.to_pylist())


def _json_records(text: io.TextIOWrapper) -> Iterator[tuple[str, Any]]:
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    first = next(lines, None)
    if first is None:
        return
    if first[1].lstrip().startswith("[") or first[1].strip() == "{":  # one JSON value, not one a line
        value = json.loads(first[1] + text.read())
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            yield f"record {number}", record
        return
    for number, line in chain([first], lines):
        try:
            yield f"line {number}", json.loads(line)
        except json.JSONDecodeError as error:
            yield f"line {number}", error


def _json_rows(text: io.TextIOWrapper, columns: Sequence[str]) -> Iterator[Row]:
    records = _json_records(text)
    opening = list(islice(records, _ROWS_ABOVE_HEADER))
    if keys := {key: None for _, record in opening if isinstance(record, dict) for key in record}:
        _places(list(keys), columns)  # a misnamed column is one error, not one a row
    for place, record in chain(opening, records):
        if not isinstance(record, dict):
            cause = f": {record.msg}" if isinstance(record, json.JSONDecodeError) else ""
            yield ValueError(f"{place} is not a JSON object{cause}")
            continue
        values = list(record.values())
        try:
            yield [values[index] for index in _places(list(record), columns)]
        except ValueError as error:
            yield ValueError(f"{place}: {error}")


def _parse_csv(text: io.TextIOWrapper, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    text.seek(0)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} has a stray or unclosed quotation mark ({error})") from error


def _find_header(text: io.TextIOWrapper, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter and the row under which the wanted columns appear."""
    headers, first_rows = [], []
    for delimiter in _DELIMITERS:
        rows: list[list[str]] = []
        with suppress(ValueError):
            for _, cells in islice(_parse_csv(text, delimiter), _ROWS_ABOVE_HEADER):
                rows.append(cells)
        first_rows += rows[:1]
        for number, cells in enumerate(rows):
            with suppress(ValueError):
                _places(cells, columns)
                # A lone column has no delimiter in its header, so the rows below decide.
                fitting = sum(len(row) == len(cells) for row in rows[number:])
                headers.append(((len(cells), fitting), (delimiter, number, cells)))
                break
    if not headers:
        _places(max(first_rows, key=len, default=[]), columns)
    return max(headers, key=lambda header: header[0])[1]


def _csv_rows(text: io.TextIOWrapper, columns: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # the default is shorter than a long report
    delimiter, header_row, header = _find_header(text, columns)
    places = _places(header, columns)
    for line, cells in islice(_parse_csv(text, delimiter), header_row + 1, None):
        if len(cells) <= max(places) or any(map(str.strip, cells[len(header) :])):
            yield ValueError(f"line {line} has {len(cells)} cells under a header of {len(header)}; check its quoting")
        elif cells != header:  # files that were joined repeat it
            yield [_list_or_text(cells[place]) for place in places]


def _list_or_text(cell: str) -> Any:
    """CSV has no lists, so tools write them as JSON, as Python does, or as NumPy does, without commas."""
    if cell.startswith("[") and cell.endswith("]") and not _LIST_ITEM.sub("", cell[1:-1]).strip(", \n"):
        with suppress(ValueError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in _LIST_ITEM.findall(cell)]
    return cell


def document_input(cell: Any, column: str) -> DocumentInput:
    """A cell as the pipeline takes it. An empty one is a blank document."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, list) and all(isinstance(sentence, str) for sentence in cell):
        return {"sentences": cell}
    raise ValueError(f"column {column!r} must hold a string or a list of sentences, not {cell!r:.60}")

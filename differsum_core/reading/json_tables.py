"""Rows from JSON Lines, and from JSON in the layouts that pandas and web services write."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from differsum_core.reading.headers import ROWS_ABOVE_HEADER, Row, places_of


def json_rows(text: str, columns: Sequence[str], one_a_line: bool) -> Iterator[Row]:
    records = _records(text, columns[0], one_a_line)
    opening = list(islice(records, ROWS_ABOVE_HEADER))
    if keys := {key: None for _, record in opening if isinstance(record, dict) for key in record}:
        places_of(list(keys), columns)  # a misnamed column is one error, not one a row
    for place, record in chain(opening, records):
        if not isinstance(record, dict):
            cause = f": {record}" if isinstance(record, Exception) else ""
            yield ValueError(f"{place} is not a JSON object{cause}")
            continue
        values = list(record.values())
        try:
            yield [values[index] for index in places_of(list(record), columns)]
        except ValueError as error:
            yield ValueError(f"{place}: {error}")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return error


def _records(text: str, column: str, one_a_line: bool) -> Iterator[tuple[str, Any]]:
    whole = _parsed(text)
    if isinstance(whole, list | dict):
        records = whole if isinstance(whole, list) else _unpack(whole, column, one_a_line)
        return ((f"record {number}", record) for number, record in enumerate(records, 1))
    if text.lstrip().partition("\n")[0].strip() in ("[", "{", "[{"):
        raise ValueError(f"it is not valid JSON: {whole}")
    return ((f"line {number}", _parsed(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _unpack(table: dict[str, Any], column: str, one_a_line: bool) -> list[Any]:
    """The records in a file that is one JSON object."""
    values = list(table.values())
    cell = next((value for name, value in table.items() if name.casefold() == column.casefold()), None)
    if isinstance(cell, dict) and all(isinstance(value, dict) for value in values):  # columns, each by row name
        return [{name: own.get(row) for name, own in table.items()} for row in cell]
    if isinstance(cell, list) and not one_a_line and all(isinstance(value, list) for value in values):
        if len(values) == 1 or any(len(value) != len(cell) for value in values):
            raise ValueError(
                f"the list in {column!r} may be documents, or one document's sentences; "
                'write [{"' + column + '": ...}, ...] with an object for each document'
            )
        return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    if cell is not None:
        return [table]
    if isinstance(table.get("columns"), list) and isinstance(table.get("data"), list):
        return [dict(zip(table["columns"], row, strict=False)) for row in table["data"]]
    if values and all(isinstance(value, dict) and column in value for value in values):  # rows, by name
        return values
    wrapped = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return wrapped[0] if len(wrapped) == 1 else [table]

"""Rows from a table, each of which holds a document."""

import math
from collections.abc import Iterator, Sequence
from typing import IO, Any

from differsum_core.jobs import checked_query
from differsum_core.reading.decoding import decode
from differsum_core.reading.delimited import delimited_rows
from differsum_core.reading.headers import Row, places_of
from differsum_core.reading.json_tables import json_rows
from differsum_core.text.document import DocumentInput


def read_rows(file: IO[bytes], kind: str, columns: Sequence[str], encoding: str | None = None) -> Iterator[Row]:
    """Each row's values for `columns`. A malformed row comes as an error, so that the rest can be read."""
    if kind == "parquet":
        return _parquet_rows(file, columns)
    if kind == "xlsx":
        from differsum_core.reading.workbooks import workbook_rows

        return workbook_rows(file.read(), columns)
    text = decode(file.read(), encoding)
    return delimited_rows(text, columns) if kind == "csv" else json_rows(text, columns, one_a_line=kind == "jsonl")


def _parquet_rows(file: IO[bytes], columns: Sequence[str]) -> Iterator[Row]:
    from pyarrow import parquet

    table = parquet.ParquetFile(file)
    names = [table.schema_arrow.names[place] for place in places_of(table.schema_arrow.names, columns)]
    for batch in table.iter_batches(256, columns=list(dict.fromkeys(names))):
        yield from ([row[name] for name in names] for row in batch.to_pylist())


def document_input(cell: Any, column: str) -> DocumentInput:
    """A cell as the pipeline takes it. An empty one is a blank document."""
    if _is_empty(cell):
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list) and all(isinstance(sentence, str) for sentence in cell):
        return {"sentences": cell}
    raise ValueError(f"column {column!r} must hold a string or a list of sentences, not {cell!r:.60}")


def query_input(cell: Any, name: str) -> str | None:
    """An empty cell asks nothing, and a number is a topic like any other."""
    if _is_empty(cell) or (isinstance(cell, str) and not cell.strip()):
        return None
    return checked_query(str(cell) if isinstance(cell, int | float) else cell, name)


def _is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))

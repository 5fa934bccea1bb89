"""Finds the wanted columns of a table, in a header that may have a title above it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

ROWS_ABOVE_HEADER = 20

Row = list[Any] | ValueError


def places_of(names: Sequence[str], columns: Sequence[str]) -> list[int]:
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


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> int | None:
    """The row that names the columns. A title may be one of those names, but fills fewer cells than a header."""
    named = []
    for number, cells in enumerate(rows):
        with suppress(ValueError):
            places_of(cells, columns)
            named.append((sum(bool(cell.strip()) for cell in cells), -number))
    return -max(named)[1] if named else None

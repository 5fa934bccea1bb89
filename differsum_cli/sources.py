"""The documents that the command line's paths stand for, in order. A fault in one is kept to that one."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from differsum_core.reading.files import read_stream
from differsum_core.reading.formats import DOCUMENT_FORMATS, TABLE_FORMATS
from differsum_core.reading.tables import document_input, read_rows
from differsum_core.text.document import DocumentInput

from .failures import describe

STANDARD_INPUT = "-"
_FORMATS = DOCUMENT_FORMATS | TABLE_FORMATS


@dataclass(frozen=True)
class Source:
    path: str
    load: Callable[[], DocumentInput]  # deferred, so that each of several processes reads only its own
    place: dict[str, Any] = field(default_factory=dict)  # in a table: the row, and any id
    query: Any = None  # a row's own

    @property
    def name(self) -> str:
        return ", ".join([self.path, *(f"{key} {value}" for key, value in self.place.items())])


def expand_paths(inputs: list[str], earlier_output: Path | None) -> tuple[list[str], int]:
    """The files to read, and how many that lie in folders were left out for their kind."""
    paths, left_out = [], 0
    for given in inputs:
        found = _visible_files(given) if os.path.isdir(given) else []
        found = [path for path in found if not earlier_output or Path(path).resolve() != earlier_output.resolve()]
        known = [path for path in found if Path(path).suffix.lower() in _FORMATS or os.path.isdir(path)]
        paths += known or [given]
        left_out += len(found) - len(known)
    return paths, left_out


def _visible_files(top: str) -> list[str]:
    """A folder that cannot be listed is included, so that it is reported in its place."""
    found: list[str] = []
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=errors.append):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        # Word keeps a "~$" lock file beside an open document.
        found += [os.path.join(folder, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found + [error.filename for error in errors])


def is_pipe(path: str) -> bool:
    """Such a source can be read only once, and only by this process."""
    return path == STANDARD_INPUT or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def table_format(path: str, args: argparse.Namespace) -> str | None:
    kind = args.input_format or TABLE_FORMATS.get(Path(path).suffix.lower())
    return kind if kind in TABLE_FORMATS.values() else None


def sources_in(paths: list[str], args: argparse.Namespace) -> Iterator[Source]:
    for path in paths:
        kind = table_format(path, args)
        if kind is None:
            yield Source(path, partial(_load_document, path, args.input_format, args.encoding))
            continue
        try:
            yield from _table_sources(path, kind, args)
        except Exception as error:  # each format's library has errors of its own
            yield Source(path, partial(_fail, describe(error, "documents")))


def _open(path: str) -> IO[bytes]:
    if os.path.isdir(path):
        os.listdir(path)  # says so if it may not be read
        raise ValueError(f"the folder holds no file ending in {', '.join(_FORMATS)}")
    return sys.stdin.buffer if path == STANDARD_INPUT else open(path, "rb")


def _load_document(path: str, kind: str | None, encoding: str | None) -> DocumentInput:
    with _open(path) as file:
        return read_stream(file, path, kind, encoding)


def _table_sources(path: str, kind: str, args: argparse.Namespace) -> Iterator[Source]:
    columns = [args.column, *filter(None, [args.id_column, args.query_column])]
    with _open(path) as file:
        rows = read_rows(file if file.seekable() else io.BytesIO(file.read()), kind, columns, args.encoding)
        number = 0
        for number, row in enumerate(rows, 1):
            if isinstance(row, ValueError):
                yield Source(path, partial(_fail, describe(row, "documents")), {"row": number})
            else:
                place = {"row": number} | ({"id": _plain_id(row[1])} if args.id_column else {})
                query = row[-1] if args.query_column else None
                yield Source(path, partial(document_input, row[0], args.column), place, query)
        if number == 0:
            raise ValueError("the table has no rows")


def _plain_id(value: Any) -> Any:
    """As strict JSON can hold it: a date becomes text, and NaN nothing."""
    return json.loads(json.dumps(value, default=str), parse_constant=lambda name: None)


def _fail(message: str) -> DocumentInput:
    raise ValueError(message)

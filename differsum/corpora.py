"""Corpora as `datasets` splits, and their rows as documents with references."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from datasets import Dataset, Features, Json
from datasets.exceptions import DatasetGenerationError

from differsum_core.reading.formats import TABLE_FORMATS
from differsum_core.reading.tables import document_input, read_rows
from differsum_core.text.document import Document

from .nyt import NYT_PREFIX, load_nyt
from .records import file_digest


def load_corpus(
    name: str, config_name: str | None, columns: Sequence[str], encoding: str | None = None
) -> Mapping[str, Dataset]:
    """The splits of a Hub id, a local folder, or `nyt:FOLDER`."""
    with _plain_errors():
        if name.startswith(NYT_PREFIX):
            return load_nyt(Path(name.removeprefix(NYT_PREFIX)).expanduser())
        if Path(name).is_file():
            raise ValueError(f"{name} is a file, and --dataset_name takes a folder or a Hub id.")
        if (Path(name) / "dataset_dict.json").is_file():
            return datasets.load_from_disk(name)
        if (Path(name) / "state.json").is_file():
            return {"train": datasets.load_from_disk(name)}
        if Path(name).is_dir():
            builder = datasets.load_dataset_builder(name, config_name)
            files = {str(split): list(paths) for split, paths in builder.config.data_files.items()}
            is_plain = all(Path(path).suffix.lower() in TABLE_FORMATS for paths in files.values() for path in paths)
            if builder.name in ("csv", "json") and is_plain:
                return {split: load_files(paths, columns, encoding) for split, paths in files.items()}
        return datasets.load_dataset(name, config_name)


def load_files(paths: Sequence[str], columns: Sequence[str], encoding: str | None = None) -> Dataset:
    """The named columns of JSONL, CSV or Parquet files, however a spreadsheet saved them."""
    columns = tuple(dict.fromkeys(columns))
    # With the contents' digests among its arguments, `datasets` never serves a stale copy.
    files = tuple((path, file_digest(Path(path))) for path in paths)
    with _plain_errors():
        return Dataset.from_generator(
            _file_rows,
            Features(dict.fromkeys(columns, Json())),
            gen_kwargs={"files": files, "columns": columns, "encoding": encoding},
        )


def _file_rows(
    files: Sequence[tuple[str, str]], columns: Sequence[str], encoding: str | None
) -> Iterator[dict[str, str]]:
    is_empty = True
    for path, _ in files:
        kind = TABLE_FORMATS.get(Path(path).suffix.lower())
        if kind is None:
            raise ValueError(f"{path} must be one of {', '.join(TABLE_FORMATS)}.")
        try:
            with open(path, "rb") as file:
                for row in read_rows(file, kind, columns, encoding):
                    if isinstance(row, ValueError):
                        raise row
                    if any(isinstance(cell, bytes) for cell in row):
                        raise ValueError("it holds files' bytes, so give its folder as --dataset_name")
                    # As JSON, a column may mix strings and lists. Arrow cannot hold a lone surrogate.
                    cells = (
                        json.dumps(cell, ensure_ascii=False, default=str).encode(errors="replace").decode()
                        for cell in row
                    )
                    yield dict(zip(columns, cells, strict=True))
                    is_empty = False
        except ValueError as error:
            raise ValueError(f"{path}: {error}.") from error
    if is_empty:
        raise ValueError(f"{', '.join(path for path, _ in files)} has no rows.")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except DatasetGenerationError as error:
        raise ValueError(str(error.__cause__ or error)) from error


def require_columns(rows: Dataset, description: str, columns: Mapping[str, str]) -> None:
    """Checks that there are rows, with each column. `columns` gives the flag that asks for each."""
    if len(rows) == 0:
        raise ValueError(f"{description} has no rows.")
    for column, flag in columns.items():
        if column not in rows.column_names:
            raise ValueError(f"{description} has no column {column!r} for --{flag}, only {rows.column_names}.")


def sample_rows(rows: Dataset, limit: int | None, seed: int = 0) -> Dataset:
    """A random sample in the original order, because a corpus's first rows are rarely typical of it."""
    if limit is None or limit >= len(rows):
        return rows
    return rows.select(np.sort(np.random.default_rng(seed).permutation(len(rows))[:limit]))


def reference_of(value: Any, column: str) -> str:
    """A summary with one sentence a line, which ROUGE-Lsum needs. Given lines are kept as they are."""
    summary = document_input(value, column)
    if isinstance(summary, str) and "\n" in summary.strip():
        return summary
    return "\n".join(Document.of(summary).sentences)

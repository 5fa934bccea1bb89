"""Which columns of a corpus hold a row's document, and what it is judged by."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from differsum_core.network.labels import checked_labels
from differsum_core.reading.files import read, read_stream
from differsum_core.reading.tables import document_input, query_input
from differsum_core.text.document import Document

from .corpora import reference_of
from .picks import LABELS, Picks
from .questions import Question, questions_in


@dataclass(frozen=True)
class Columns:
    """In a mixed corpus, a row with no file has a text, and one with no picks has a summary."""

    text_column: str
    summary_column: str
    label_column: str | None = None
    file_column: str | None = None
    weight_column: str | None = None
    picks: bool = False
    query_column: str | None = None
    questions_column: str | None = None

    def __post_init__(self) -> None:
        given = [f"--{flag}" for flag in ("picks", "query_column", "questions_column") if getattr(self, flag)]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} conflict. Give one of them.")

    @property
    def has_queries(self) -> bool:
        return bool(self.query_column or self.questions_column)

    @classmethod
    def named_by(cls, flags: Any) -> "Columns":
        return cls(**{field.name: getattr(flags, field.name) for field in fields(cls) if hasattr(flags, field.name)})

    @property
    def required(self) -> dict[str, str]:
        """Each column that must exist, with the flag that asks for it."""
        flags = ["file_column" if self.file_column else "text_column"]
        if not (self.picks or self.questions_column):
            flags.append("label_column" if self.label_column else "summary_column")
        flags += [flag for flag in ("weight_column", "query_column", "questions_column") if getattr(self, flag)]
        return {getattr(self, flag): flag for flag in flags} | {name: "picks" for name in LABELS if self.picks}

    def document_in(self, row: Mapping[str, Any], name: str) -> Document:
        file = row[self.file_column] if self.file_column else None
        if not file:
            return Document.of(document_input(row.get(self.text_column), self.text_column), name)
        if isinstance(file, str):
            return read(Path(file))
        if not row.get("suffix"):
            raise ValueError(f"{name} holds a file's bytes, so it needs a 'suffix', such as '.pdf'.")
        return read_stream(io.BytesIO(file), f"{name}.{row['suffix'].lstrip('.')}")

    def reference_in(self, row: Mapping[str, Any]) -> str:
        return reference_of(row.get(self.summary_column), self.summary_column)

    def labels_in(self, row: Mapping[str, Any], document: Document, number: int) -> list[float]:
        name = f"Column {self.label_column!r} of row {number}"
        return checked_labels(row[str(self.label_column)], len(document.spans), name)

    def questions_in(self, row: Mapping[str, Any], number: int) -> list[Question]:
        column = str(self.questions_column or self.query_column)
        name = f"Column {column!r} of row {number}"
        if self.questions_column:
            return questions_in(row[column], name)
        return [Question(query)] if (query := query_input(row[column], name)) else []

    def picks_in(self, row: Mapping[str, Any]) -> Picks | None:
        quoted = {name: row.get(name) or [] for name in LABELS if self.picks}
        lists = {name: [value] if isinstance(value, str) else value for name, value in quoted.items()}
        return Picks(**lists) if any(lists.values()) else None

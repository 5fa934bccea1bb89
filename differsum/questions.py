"""A row's queries, each with the sentences that answer it, quoted."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from differsum_core.jobs import checked_query
from differsum_core.text.document import Document

from .picks import Picks


@dataclass(frozen=True)
class Question:
    query: str
    answers: Sequence[str] = ()
    is_exact: bool = False  # whether the answers are the document's own sentences, which need no loose matching

    @classmethod
    def labelled(cls, query: str, sentences: Sequence[str], labels: Sequence[float]) -> "Question":
        best = max(labels, default=0)
        return cls(query, [text for text, label in zip(sentences, labels, strict=True) if label > best / 2], True)

    def is_answered_by(self, summary: Sequence[str]) -> bool:
        if self.is_exact:
            return not set(self.answers).isdisjoint(summary)
        return Picks(self.answers, [], []).has_gist(summary)

    def labels(self, document: Document) -> list[float]:
        return Picks(self.answers, [], []).targets(document).labels


def questions_in(cell: Any, name: str) -> list[Question]:
    """A cell holds a list of `{"query": ..., "answers": [...]}`, or in CSV that list as JSON."""
    with suppress(TypeError, ValueError):
        cell = json.loads(cell)
    entries = cell if isinstance(cell, list) else [cell] if cell else []
    for entry in entries:
        answers = entry.get("answers") if isinstance(entry, Mapping) and isinstance(entry.get("query"), str) else None
        if not isinstance(answers, list) or not all(isinstance(answer, str) for answer in answers):
            raise ValueError(f'{name} must be a list of {{"query": ..., "answers": [...]}}, and holds {entry!r:.60}.')
        checked_query(entry["query"], name)
    return [Question(entry["query"], entry["answers"]) for entry in entries]

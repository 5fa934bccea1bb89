"""A corpus's rows as what a system is scored on: a document, perhaps a query, and a judge."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from datasets import Dataset

from differsum_core.text.document import Document
from differsum_core.text.words import WORD

from .columns import Columns
from .questions import Question


@dataclass(frozen=True)
class Case:
    document: Document
    judge: Any  # a reference summary, a reader's `Picks`, or a `Question` with its answers
    query: str | None
    row: Mapping[str, Any]


def cases_in(rows: Dataset, columns: Columns) -> list[Case]:
    """Rows that lack a part are skipped, and counted on standard error."""
    found = [list(_cases_of(row, number, columns)) for number, row in enumerate(rows, 1)]
    missing = "query or answer" if columns.has_queries else "summary"
    if not any(found):
        raise ValueError(f"None of the {len(rows):,} rows has both a text and a {missing}.")
    if skipped := found.count([]):
        print(f"Skipped {skipped:,} rows with no text or no {missing}.", file=sys.stderr)
    return [case for own in found for case in own]


def _cases_of(row: Mapping[str, Any], number: int, columns: Columns) -> Iterator[Case]:
    document = columns.document_in(row, f"Row {number}")
    if not WORD.search(document.text):
        return
    row = {name: value for name, value in row.items() if name != columns.file_column}
    for question in columns.questions_in(row, number) if columns.has_queries else [None]:
        query = question.query if question else None
        if query and columns.label_column and not columns.questions_column:
            question = Question.labelled(query, document.sentences, columns.labels_in(row, document, number))
        judge: Any
        if question and (columns.label_column or columns.questions_column):
            judge = question if question.answers else None
        elif columns.picks:
            judge = columns.picks_in(row)
        else:
            judge = reference if WORD.search(reference := columns.reference_in(row)) else None
        if judge:
            yield Case(document, judge, query, row)

"""Scores summaries as a reader would: whether they hold the gist, and how many of their sentences belong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from differsum_core.text.document import Document
from differsum_core.text.words import count_words

from .evaluation import MODEL, Summary, bootstrap
from .picks import Picks

PICK_MEASURES = ("Pass", "Has the gist", "Right picks")
_FULL_SENTENCE = 10  # words


def first_sentences(document: Document, count: int) -> Summary:
    """The baseline: the first sentences of ten or more words that end in a full stop."""
    is_full = (own for own in document.sentences if count_words(own) >= _FULL_SENTENCE and own.endswith((".", "。")))
    return list(is_full)[:count]


def pick_scores(summaries: Sequence[Summary], picks: Sequence[Picks]) -> np.ndarray:
    """`(documents, 3)` in percent. A summary passes with the gist and at most one wrong sentence."""
    rows = []
    for summary, own in zip(summaries, picks, strict=True):
        has_gist, wrong = own.has_gist(summary), own.count_wrong(summary)
        rows.append((has_gist and wrong <= 1, has_gist, 1 - wrong / len(summary) if summary else 0))
    return 100 * np.array(rows, dtype=np.float64)


def compare_picks(
    documents: Sequence[Document],
    picks: Sequence[Picks],
    model_summaries: Sequence[Sequence[Summary]],
    lead: int,
    groups: Sequence[str] = (),
) -> dict[str, Any]:
    """A report of all the documents, and of each group of them."""
    baseline = f"First {lead}"
    scores = {baseline: pick_scores([first_sentences(document, lead) for document in documents], picks)}
    if model_summaries:
        scores[MODEL] = np.mean([pick_scores(run, picks) for run in model_summaries], axis=0)
    everything = scores | ({f"{MODEL} minus {baseline}": scores[MODEL] - scores[baseline]} if model_summaries else {})
    measures = {"Percent": {name: bootstrap(values, PICK_MEASURES) for name, values in everything.items()}}
    for group in sorted(set(groups)):
        rows = np.array(groups) == group
        own = {
            f"{group} ({rows.sum()}): {name}": bootstrap(values[rows], PICK_MEASURES) for name, values in scores.items()
        }
        measures["By group"] = measures.get("By group", {}) | own
    return {"documents": len(documents), "measures": measures}

"""Scores what is chosen for a query by whether it holds an answer, beside BM25."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from differsum_core.arrays import Floats
from differsum_core.choosing.options import Length
from differsum_core.network.search_features import word_matches
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams, count_words, stems

from .evaluation import MODEL, Summary, bootstrap
from .questions import Question

BM25 = "BM25"
_MEASURES = ("Has an answer", "Words kept")
_BASELINE_SENTENCES = 3


def best_within(
    sentences: Sequence[str], scores: Floats, length: Length, count_tokens: Callable[[str], int] = count_words
) -> Summary:
    """A baseline's summary: by falling score, each sentence that fits."""
    room = length.max_words or length.max_tokens or length.sentences_of(len(sentences)) or _BASELINE_SENTENCES
    size_of = count_words if length.max_words else count_tokens if length.max_tokens else lambda _: 1
    chosen = []
    for index in np.argsort(-scores, kind="stable"):
        if room and (size := size_of(sentences[index])) <= room:
            chosen.append(index)
            room -= size
    return [sentences[index] for index in sorted(chosen)]


def bm25_summaries(
    documents: Sequence[Document],
    queries: Sequence[str],
    length: Length,
    count_tokens: Callable[[str], int] = count_words,
) -> list[Summary]:
    return [
        best_within(own.sentences, word_matches(Ngrams.of(own.sentences), stems(query))[:, 0], length, count_tokens)
        for own, query in zip(documents, queries, strict=True)
    ]


def answer_scores(documents: Sequence[Document], questions: Sequence[Question], summaries: Sequence[Summary]) -> Floats:
    """`(queries, 2)` in percent."""
    rows = [
        (question.is_answered_by(summary), count_words(" ".join(summary)) / count_words(document.text))
        for document, question, summary in zip(documents, questions, summaries, strict=True)
    ]
    return 100 * np.array(rows, dtype=np.float64)


def compare_answers(
    documents: Sequence[Document],
    questions: Sequence[Question],
    model_summaries: Sequence[Sequence[Summary]],
    baseline: Sequence[Summary],
) -> dict[str, Any]:
    scores = {BM25: answer_scores(documents, questions, baseline)}
    if model_summaries:
        scores[MODEL] = np.mean([answer_scores(documents, questions, run) for run in model_summaries], axis=0)
        scores[f"{MODEL} minus {BM25}"] = scores[MODEL] - scores[BM25]
    measures = {"Percent": {name: bootstrap(values, _MEASURES) for name, values in scores.items()}}
    return {"documents": len(questions), "unit": "queries", "measures": measures}

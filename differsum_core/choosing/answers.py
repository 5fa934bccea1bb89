"""Chooses the sentences that bear on a query."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.budgets import Budget
from differsum_core.choosing.options import Options
from differsum_core.choosing.ranking import Ranking
from differsum_core.choosing.repeats import Said
from differsum_core.choosing.scores import ScoredDocument, sigmoid

LEAST_EXPECTED = 0.2  # answers in a document, below which nothing bears on the query
SHARE_OF_BEST = 0.15  # the least score that is kept, against the best
_MOST_MISFITS = 8  # sentences that do not fit, before the search stops; else the last words would go to any scrap


def answer(document: ScoredDocument, options: Options) -> list[int]:
    """The chosen sentences, in document order. When no sentence fits the budget, the best one."""
    ranking = Ranking.of(document, "top")
    if not ranking.ranked:
        return []
    if options.budget:
        return sorted(_filling(document, ranking.ranked, options.budget) or ranking.ranked[:1])
    count = options.length.sentences_of(len(document.sentences))
    if count is None:
        return sorted(_bearing(document, ranking.ranked))
    best = list(islice(_said_once(document, ranking.ranked), count))
    return sorted(list(dict.fromkeys(best + ranking.ranked + ranking.reserve))[:count])


def _bearing(document: ScoredDocument, ranked: list[int]) -> set[int]:
    """The sentences that bear on the query, each with the one before it if it needs that."""
    chances = sigmoid(document.logits)[ranked]
    if chances.sum() < LEAST_EXPECTED:
        return set()
    kept = set(_said_once(document, ranked[: np.count_nonzero(chances >= SHARE_OF_BEST * chances[0])]))
    leaning = {index for index in kept - document.openings(ranked) if points_back(document.sentences[index])}
    return kept | ({index - 1 for index in leaning} & set(ranked))


def _said_once(document: ScoredDocument, ranked: list[int]) -> Iterator[int]:
    said = Said(document, "answers")
    for index in ranked:
        if document.owners is None or index not in said:
            said.add(index)
            yield index


def _filling(document: ScoredDocument, ranked: list[int], budget: Budget) -> list[int]:
    chosen: list[int] = []
    room, misfits = budget.room, 0
    for index in _said_once(document, ranked):
        if (size := budget.size_of(document.sentences[index])) <= room:
            chosen.append(index)
            room -= size
        # The opening words of the best sentence serve a query better than a whole one that is beside the point.
        elif not chosen or (misfits := misfits + 1) == _MOST_MISFITS:
            break
    return chosen

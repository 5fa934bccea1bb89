"""Chooses the sentences that bear on a query."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.budgets import Budget
from differsum_core.choosing.coverage import ExpectedRouge
from differsum_core.choosing.options import Options
from differsum_core.choosing.ranking import WORDS_PER_REFERENCE_WORD, Ranking
from differsum_core.choosing.repeats import Said
from differsum_core.choosing.scores import ReferenceForecast, ScoredDocument, sigmoid
from differsum_core.choosing.searches import FEWEST_CANDIDATES

LEAST_EXPECTED = 0.2  # answers in a document, below which nothing bears on the query
SHARE_OF_BEST = 0.15  # the least score that is kept, against the best
_LIKELY_ANSWER, _NEARLY_BEST = 0.15, 0.5  # a sentence that fits is taken at this score, or this share of the best
_BUDGETS_OF_CANDIDATES = 2.5
_TEMPERATURE, _COPIED_WORDS, _COPIED_BIGRAMS = 2.0, 0.7, 0.3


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
    """The likely answers, and then those of the next best that add most new words on the query's subject."""
    # The opening words of the best sentence serve a query better than a whole one that is beside the point.
    if budget.size_of(document.sentences[ranked[0]]) > budget.room:
        return []
    sizes = dict(_competing(document, ranked, budget))
    candidates, costs = list(sizes), list(sizes.values())
    count = int(np.searchsorted(np.cumsum(costs), budget.room, "right"))
    words = document.ngrams.sentence_lengths[candidates].sum() * min(1, budget.room / sum(costs))
    forecast = _answer_forecast(document, words / WORDS_PER_REFERENCE_WORD)
    search = ExpectedRouge(document.ngrams, forecast, candidates, np.zeros_like(document.logits), forecast.length)
    chances = sigmoid(document.logits[candidates])
    likely = int((chances >= min(_LIKELY_ANSWER, _NEARLY_BEST * chances[0])).sum())
    return [candidates[place] for place in search.greedy(costs, budget.room, count, firsts=range(likely))]


def _competing(document: ScoredDocument, ranked: list[int], budget: Budget) -> Iterator[tuple[int, int]]:
    """The best sentences that fit, with their sizes. With more of them, the last words would go to any scrap."""
    total = 0
    for number, index in enumerate(_said_once(document, ranked), 1):
        if (size := budget.size_of(document.sentences[index])) <= budget.room:
            yield index, size
        total += size
        if number >= FEWEST_CANDIDATES and total >= _BUDGETS_OF_CANDIDATES * budget.room:
            return


def _answer_forecast(document: ScoredDocument, length: float) -> ReferenceForecast:
    """A written answer, as if its words were drawn at random from the sentences that score well."""
    ngrams = document.ngrams
    weights = np.exp((document.logits - document.logits.max()) / _TEMPERATURE)[ngrams.word_sentences] + 1e-30
    weights *= length / weights.sum()
    unigram_chances = np.zeros((len(ngrams.stem_numbers), 4))  # only a word's first use counts, so repeats gain nothing
    unigram_chances[:, 0] = 1 - np.exp(-_COPIED_WORDS * np.bincount(ngrams.unigrams, weights))
    bigram_chances = 1 - np.exp(-_COPIED_BIGRAMS * np.bincount(ngrams.bigrams, weights))
    return ReferenceForecast(unigram_chances, bigram_chances, length)

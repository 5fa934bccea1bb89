"""From sentence scores to the chosen sentences. Every selection keeps the same promises about length."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.budgets import Budget
from differsum_core.choosing.options import Options
from differsum_core.choosing.ranking import WORDS_PER_REFERENCE_WORD, Ranking, suitable_length
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.choosing.searches import (
    FEWEST_CANDIDATES,
    Request,
    best_coverage,
    best_for_reader,
    leads,
    with_leads_first,
)
from differsum_core.settings import ModelSettings
from differsum_core.text.words import Ngrams, count_words

_LARGEST_ENUMERATED = 4  # up to this many sentences, every set of the candidates is tried
_CANDIDATES_PER_PLACE, _GREEDY_CANDIDATES_PER_PLACE = 2, 4
_OPENERS_TRIED = 3
READER_GROWTH = 250  # words; a reader's summary has at most 2 + sqrt(words / this) sentences


def select(
    document: ScoredDocument, options: Options, config: ModelSettings, ranking: Ranking | None = None
) -> list[int]:
    """The chosen sentences, in document order. With a `ranking`, they are among its sentences.

    When no sentence fits the budget, this is the best one, which the caller must shorten.
    """
    ranking = ranking or Ranking.of(document, options.selection)
    choose = partial(_choose, document, options, config)
    best = choose(ranking)
    if options.selection != "coverage" or not best:
        return best
    openings = document.openings(ranking.ranked)

    def leans(index: int) -> bool:
        return index not in openings and points_back(document.sentences[index])

    return _with_clear_opening(best, ranking, choose, leans)


def _with_clear_opening(
    best: list[int], ranking: Ranking, choose: Callable[[Ranking], list[int]], leans: Callable[[int], bool]
) -> list[int]:
    """Chooses again until the first sentence does not lean on one that is left out."""
    chosen = best
    for _ in range(_OPENERS_TRIED):
        if not leans(chosen[0]):
            return chosen
        ranking = ranking.without({chosen[0]})
        chosen = choose(ranking)
    if not leans(chosen[0]):
        return chosen
    standing = ranking.without(set(filter(leans, ranking.ranked)))
    # Where nearly every sentence leans, a clear opening would cost the summary its length.
    return choose(standing) if len(standing.ranked) >= len(best) else best


def _choose(document: ScoredDocument, options: Options, config: ModelSettings, ranking: Ranking) -> list[int]:
    if not ranking.ranked:
        return []
    ranked, selection = with_leads_first(document, ranking.ranked), options.selection
    if options.budget:
        return sorted(_fill(document, Ranking(ranked, ranking.reserve), options.budget, selection))
    count = options.length.sentences_of(len(document.sentences))
    if count is None:
        return sorted(_own_length(document, ranked, selection, config) or ranked[:1])
    if count >= len(ranked):
        return sorted((ranked + ranking.reserve)[:count])
    # A selection's rules must not leave the summary short.
    return sorted(list(dict.fromkeys(_take(document, ranked, count, selection) + ranked))[:count])


def _own_length(document: ScoredDocument, ranked: list[int], selection: str, config: ModelSettings) -> list[int]:
    count, reference_length = suitable_length(document, ranked, config)
    topics = len(leads(document, ranked))
    count = max(count, topics)
    most = max(topics, len(ranked) - 1)  # a summary of the model's choosing is shorter than its document
    if selection == "reader":
        most = min(most, round(2 * topics + math.sqrt(len(document.ngrams.unigrams) / READER_GROWTH)))
    if selection in ("trigram", "top"):
        count = min(count, most)
        return list(dict.fromkeys(_take(document, ranked, count, selection) + ranked))[:count]
    if count > _LARGEST_ENUMERATED:
        return _take(document, ranked, min(count, most), selection)
    request = Request(min(2, count, most), min(_LARGEST_ENUMERATED, most), reference_length)
    return _search(document, ranked, FEWEST_CANDIDATES, request, selection)


def _take(document: ScoredDocument, ranked: list[int], count: int, selection: str) -> list[int]:
    if selection in ("trigram", "top"):
        return _down_the_ranking(document.ngrams, ranked, [1] * len(ranked), count, selection)
    # Against a short reference, a long summary's F1 would favour the shortest sentences.
    request = Request(
        count, count, document.ngrams.sentence_lengths[ranked[:count]].sum() / WORDS_PER_REFERENCE_WORD**2
    )
    candidates = FEWEST_CANDIDATES if count <= _LARGEST_ENUMERATED else _GREEDY_CANDIDATES_PER_PLACE * count
    return _search(document, ranked, candidates, request, selection)


def _search(
    document: ScoredDocument, ranked: list[int], candidates: int, request: Request, selection: str
) -> list[int]:
    return (best_for_reader if selection == "reader" else best_coverage)(document, ranked, candidates, request)


def _fill(document: ScoredDocument, ranking: Ranking, budget: Budget, selection: str) -> list[int]:
    sizes = {index: budget.size_of(document.sentences[index]) for index in ranking.ranked + ranking.reserve}
    room = budget.room
    fitting = [index for index in ranking.ranked if sizes[index] <= room]
    if not fitting:
        has_words = document.ngrams.sentence_lengths > 0
        short = (index for index in ranking.reserve if has_words[index] and sizes[index] <= room)
        return [next(short, ranking.ranked[0])]
    # Only good sentences compete, or the last few words would go to any scrap that fits.
    expected_size = int(np.searchsorted(np.cumsum([sizes[index] for index in fitting]), room, "right"))
    count = max(FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE * expected_size)
    costs = [sizes[index] for index in fitting[:count]]
    if selection in ("trigram", "top"):
        return _down_the_ranking(document.ngrams, fitting[:count], costs, room, selection)
    words = min(1, room / sum(costs)) * sum(count_words(document.sentences[index]) for index in fitting[:count])
    request = Request(1, expected_size, words / WORDS_PER_REFERENCE_WORD**2, sizes, room)
    return _search(document, fitting, count, request, selection) or fitting[:1]


def _down_the_ranking(ngrams: Ngrams, ranked: list[int], costs: list[int], budget: int, selection: str) -> list[int]:
    """Takes each sentence that fits. The paper's decoding also skips one that shares a trigram with one taken."""
    taken: set[tuple[int, int, int]] = set()
    chosen = []
    for index, cost in zip(ranked, costs, strict=True):
        if cost > budget:
            continue
        words = ngrams.stems_of(index).tolist() if selection == "trigram" else []
        trigrams = set(zip(words, words[1:], words[2:], strict=False))
        if taken.isdisjoint(trigrams):
            chosen.append(index)
            taken |= trigrams
            budget -= cost
    return chosen

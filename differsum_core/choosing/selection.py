"""From sentence scores to the chosen sentences. Every selection keeps the same promises about length."""

import math

import numpy as np

from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.options import Length
from differsum_core.choosing.ranking import WORDS_PER_REFERENCE_WORD, Ranking, suitable_length
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.choosing.searches import FEWEST_CANDIDATES, Request, best_coverage, best_for_reader
from differsum_core.settings import ModelSettings
from differsum_core.text.words import Ngrams, count_words

_LARGEST_ENUMERATED = 4  # up to this many sentences, every set of the candidates is tried
_CANDIDATES_PER_PLACE, _GREEDY_CANDIDATES_PER_PLACE = 2, 4
_OPENERS_TRIED = 3
READER_GROWTH = 250  # words; a reader's summary has at most 2 + sqrt(words / this) sentences


def select(
    document: ScoredDocument, length: Length, selection: str, config: ModelSettings, ranking: Ranking | None = None
) -> list[int]:
    """The chosen sentences, in document order. With a `ranking`, they are among its sentences.

    When no sentence fits `max_words`, this is the best one, which the caller must shorten.
    """
    ranking = ranking or Ranking.of(document, selection)
    best = _choose(document, length, selection, config, ranking)
    if selection != "coverage" or not best:
        return best
    # Coverage chooses again without an opening sentence that points back, and in the end without any such sentence.
    chosen, first = best, min(ranking.ranked)
    for attempt in range(_OPENERS_TRIED + 1):
        if chosen[0] <= first or not points_back(document.sentences[chosen[0]]):
            return chosen
        suspects = chosen[:1] if attempt < _OPENERS_TRIED else ranking.ranked
        ranking = ranking.without(
            {index for index in suspects if index > first and points_back(document.sentences[index])}
        )
        chosen = _choose(document, length, selection, config, ranking)
    # Where nearly every sentence points back, a clear opening would cost the summary its length.
    return chosen if len(ranking.ranked) >= len(best) else best


def _choose(
    document: ScoredDocument, length: Length, selection: str, config: ModelSettings, ranking: Ranking
) -> list[int]:
    ranked = ranking.ranked
    if not ranked:
        return []
    if length.max_words is not None:
        return sorted(_fill_words(document, ranking, length.max_words, selection))
    count = length.sentences_of(len(document.sentences))
    if count is None:
        return sorted(_own_length(document, ranked, selection, config) or ranked[:1])
    if count >= len(ranked):
        return sorted((ranked + ranking.reserve)[:count])
    # A selection's rules must not leave the summary short.
    return sorted(list(dict.fromkeys(_take(document, ranked, count, selection) + ranked))[:count])


def _own_length(document: ScoredDocument, ranked: list[int], selection: str, config: ModelSettings) -> list[int]:
    count, reference_length = suitable_length(document, ranked, config)
    most = max(1, len(ranked) - 1)  # a summary of the model's choosing is shorter than its document
    if selection == "reader":
        most = min(most, round(2 + math.sqrt(len(document.ngrams.unigrams) / READER_GROWTH)))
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
    if selection == "reader":
        return best_for_reader(document, ranked, candidates, request)
    return best_coverage(document, ranked[:candidates], request)


def _fill_words(document: ScoredDocument, ranking: Ranking, max_words: int, selection: str) -> list[int]:
    sizes = {index: count_words(document.sentences[index]) for index in ranking.ranked + ranking.reserve}
    fitting = [index for index in ranking.ranked if sizes[index] <= max_words]
    if not fitting:
        has_words = document.ngrams.sentence_lengths > 0
        short = (index for index in ranking.reserve if has_words[index] and sizes[index] <= max_words)
        return [next(short, ranking.ranked[0])]
    # Only good sentences compete, or the last few words would go to any scrap that fits.
    expected_size = int(np.searchsorted(np.cumsum([sizes[index] for index in fitting]), max_words, "right"))
    count = max(FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE * expected_size)
    costs = [sizes[index] for index in fitting[:count]]
    if selection in ("trigram", "top"):
        return _down_the_ranking(document.ngrams, fitting[:count], costs, max_words, selection)
    request = Request(1, expected_size, min(max_words, sum(costs)) / WORDS_PER_REFERENCE_WORD**2, sizes, max_words)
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

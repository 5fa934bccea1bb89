"""From sentence scores to the chosen sentences. Every selection keeps the same promises about length."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from differsum_core.arrays import Floats, subsets
from differsum_core.choosing.asides import Flags, find_asides, find_headings, points_back
from differsum_core.choosing.coverage import ExpectedRouge
from differsum_core.choosing.options import Length
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.settings import ModelSettings
from differsum_core.text.words import Ngrams, count_words

# Up to this many sentences, every set among this many candidates is tried.
_LARGEST_ENUMERATED, _FEWEST_CANDIDATES = 4, 8
_CANDIDATES_PER_PLACE, _GREEDY_CANDIDATES_PER_PLACE = 2, 4
_FULL_SENTENCE = 15  # words
_OPENERS_TRIED = 3
# Whole sentences need more words than a reference does to say the same.
_WORDS_PER_REFERENCE_WORD = 1.3


def select(document: ScoredDocument, length: Length, selection: str, config: ModelSettings) -> list[int]:
    """The chosen sentences, in document order.

    When no sentence fits `max_words`, this is the best one, which the caller must shorten.
    """
    lengths = document.ngrams.sentence_lengths
    choose = partial(_choose, document, length, selection, config)
    if selection != "coverage":  # these two are the paper's, and stay close to the scores
        return choose(*_rank_distinct(document, document.logits, find_headings(document.sentences, lengths)))
    # A meeting's oracle is pieced together from scraps, so scraps score well. But a scrap fills a place with little.
    merits = document.logits + np.log(lengths.clip(1, _FULL_SENTENCE) / _FULL_SENTENCE)
    ranked, reserve = _rank_distinct(document, merits, find_asides(document.sentences, lengths))
    return _with_clear_opening(choose, document.sentences, ranked, reserve) if ranked else []


def _with_clear_opening(
    choose: Callable[[list[int], list[int]], list[int]], sentences: list[str], ranked: list[int], reserve: list[int]
) -> list[int]:
    """Chooses again without an opening sentence that points back, and in the end without any such sentence."""
    first = min(ranked)

    def dangles(index: int) -> bool:
        return index > first and points_back(sentences[index])

    best = chosen = choose(ranked, reserve)
    for attempt in range(_OPENERS_TRIED + 1):
        if not dangles(chosen[0]):
            return chosen
        barred = {chosen[0]} if attempt < _OPENERS_TRIED else set(filter(dangles, ranked))
        reserve = [index for index in ranked if index in barred] + reserve
        ranked = [index for index in ranked if index not in barred]
        chosen = choose(ranked, reserve)
    # Where nearly every sentence points back, a clear opening would cost the summary its length.
    return chosen if len(ranked) >= len(best) else best


def _choose(
    document: ScoredDocument,
    length: Length,
    selection: str,
    config: ModelSettings,
    ranked: list[int],
    reserve: list[int],
) -> list[int]:
    if not ranked:
        return []
    if length.max_words is not None:
        return sorted(_fill_words(document, ranked, reserve, length.max_words, selection))

    count = length.sentences_of(len(document.sentences))
    if count is None:
        count, reference_length = _suitable_length(document, ranked, config)
        # A summary of the model's choosing is shorter than its document.
        most = max(1, len(ranked) - 1)
        if selection == "coverage" and count <= _LARGEST_ENUMERATED:
            candidates = ranked[:_FEWEST_CANDIDATES]
            sets = subsets(len(candidates), min(2, count, most), min(_LARGEST_ENUMERATED, most))
            search = _search(document, candidates, reference_length)
            return sorted(candidates[place] for place in search.best_of(sets))
        count = min(count, most)

    if count >= len(ranked):
        return sorted((ranked + reserve)[:count])
    if selection == "coverage":
        return sorted(_cover(document, ranked, count))
    if selection == "trigram":
        unblocked = _block_trigrams(document.ngrams, ranked, [1] * len(ranked), count)
        # Blocking must not leave the summary short.
        ranked = list(dict.fromkeys(unblocked + ranked))
    return sorted(ranked[:count])


def _rank_distinct(document: ScoredDocument, merits: Floats, is_unwanted: Flags) -> tuple[list[int], list[int]]:
    """Sentences by falling merit, without repeats; then a reserve, used only to make up an exact number.

    The reserve has the unwanted, the wordless, and those that repeat another but for case and punctuation.
    """
    ngrams = document.ngrams
    ends = np.cumsum(ngrams.sentence_lengths)
    seen_texts, seen_words = {""}, {b""}
    ranked: list[int] = []
    reserve: list[int] = []
    for index in np.argsort(-merits, kind="stable").tolist():
        text = " ".join(document.sentences[index].split())
        words = ngrams.unigrams[ends[index] - ngrams.sentence_lengths[index] : ends[index]].tobytes()
        if text not in seen_texts:
            seen_texts.add(text)
            if is_unwanted[index] or words in seen_words:
                reserve.append(index)
            else:
                ranked.append(index)
                seen_words.add(words)
    return ranked, reserve


def _suitable_length(document: ScoredDocument, ranked: list[int], config: ModelSettings) -> tuple[int, float]:
    """The number of sentences for a document, and the length of the reference that it stands for."""
    # The forecast is not to be trusted past the lengths seen in training.
    growth = math.sqrt(max(1, len(document.ngrams.unigrams) / config.trained_document_words))
    if document.forecast is None:
        return round(config.summary_sentences * growth), 0.0
    reference_length = document.forecast.length * growth
    totals = np.cumsum(document.ngrams.sentence_lengths[ranked])
    return 1 + int(np.abs(totals - _WORDS_PER_REFERENCE_WORD * reference_length).argmin()), reference_length


def _search(document: ScoredDocument, candidates: list[int], reference_length: float) -> ExpectedRouge:
    assert document.forecast is not None, "coverage selection needs a coverage head"
    return ExpectedRouge(document.ngrams, document.forecast, candidates, document.logits, reference_length)


def _cover(document: ScoredDocument, ranked: list[int], count: int) -> list[int]:
    candidates = ranked[: _FEWEST_CANDIDATES if count <= _LARGEST_ENUMERATED else _GREEDY_CANDIDATES_PER_PLACE * count]
    # Against a short reference, a long summary's F1 would favour the shortest sentences.
    words = document.ngrams.sentence_lengths[ranked[:count]].sum()
    search = _search(document, candidates, words / _WORDS_PER_REFERENCE_WORD**2)
    if count <= _LARGEST_ENUMERATED:
        places = search.best_of(subsets(len(candidates), count, count))
    else:
        places = search.greedy([1] * len(candidates), count, count)
    return [candidates[place] for place in places]


def _fill_words(
    document: ScoredDocument, ranked: list[int], reserve: list[int], max_words: int, selection: str
) -> list[int]:
    sizes = {index: count_words(document.sentences[index]) for index in ranked + reserve}
    fitting = [index for index in ranked if sizes[index] <= max_words]
    if not fitting:
        has_words = document.ngrams.sentence_lengths > 0
        return [next((index for index in reserve if has_words[index] and sizes[index] <= max_words), ranked[0])]
    # Only good sentences compete, or the last few words would go to any scrap that fits.
    expected_size = int(np.searchsorted(np.cumsum([sizes[index] for index in fitting]), max_words, "right"))
    candidates = fitting[: max(_FEWEST_CANDIDATES, _CANDIDATES_PER_PLACE * expected_size)]
    costs = [sizes[index] for index in candidates]
    if selection == "trigram":
        return _block_trigrams(document.ngrams, candidates, costs, max_words)
    if selection == "top":
        chosen = []
        for index, cost in zip(candidates, costs, strict=True):
            if cost <= max_words:
                chosen.append(index)
                max_words -= cost
        return chosen

    search = _search(document, candidates, min(max_words, sum(costs)) / _WORDS_PER_REFERENCE_WORD**2)
    if len(candidates) > _FEWEST_CANDIDATES:
        places = search.greedy(costs, max_words, expected_size)
    else:
        sets = subsets(len(candidates), 1, len(candidates))
        room = max_words - sets @ costs
        # Full sets only: those that fit, and have no room for another candidate.
        is_full = ((sets == 1) | (np.array(costs) > room[:, None])).all(1)
        places = search.best_of(sets[(room >= 0) & is_full])
    return [candidates[place] for place in places]


def _block_trigrams(ngrams: Ngrams, ranked: list[int], costs: list[int], budget: int) -> list[int]:
    """The paper's decoding: goes down the ranking, and skips a sentence that shares a trigram with one taken."""
    ends = np.cumsum(ngrams.sentence_lengths)
    taken: set[tuple[int, int, int]] = set()
    chosen = []
    for index, cost in zip(ranked, costs, strict=True):
        if cost > budget:
            continue
        words = ngrams.unigrams[ends[index] - ngrams.sentence_lengths[index] : ends[index]].tolist()
        trigrams = set(zip(words, words[1:], words[2:], strict=False))
        if taken.isdisjoint(trigrams):
            chosen.append(index)
            taken |= trigrams
            budget -= cost
    return chosen

"""Chooses the set of sentences with the highest expected ROUGE, from the coverage head's predictions."""

import heapq
from collections.abc import Sequence

import numpy as np

from differsum_core.arrays import Floats, Ints, run_places, run_starts
from differsum_core.choosing.scores import ReferenceForecast
from differsum_core.text.words import Ngrams

SCORE_WEIGHT = 0.01  # of the set's mean sentence logit, against ROUGE-1 + ROUGE-2 F1
_LEVELS = 16


class ExpectedRouge:
    """Searches among candidate sentences. Results are places in the list of candidates."""

    def __init__(
        self,
        ngrams: Ngrams,
        forecast: ReferenceForecast,
        candidates: Sequence[int],
        logits: Floats,
        length: float,
        bonuses: Floats | None = None,
    ) -> None:
        """`length` is that of the reference to aim at. If it is longer than forecast, every chance grows.

        `bonuses` has what each sentence adds to the value of a set that holds it.
        """
        self.bonuses = np.zeros(len(candidates)) if bonuses is None else bonuses[list(candidates)]
        self.reference_length = max(length, forecast.length)
        self.logits = logits[list(candidates)]
        self.lengths = ngrams.sentence_lengths[list(candidates)]
        words = run_places(run_starts(ngrams.sentence_lengths)[list(candidates)], self.lengths)
        unigrams, unigram_rows = np.unique(ngrams.unigrams[words], return_inverse=True)
        bigrams, bigram_rows = np.unique(ngrams.bigrams[words], return_inverse=True)

        chances = np.zeros((len(unigrams) + len(bigrams), _LEVELS))
        chances[: len(unigrams)] = _extend_levels(forecast.unigram_chances[unigrams])
        chances[len(unigrams) :, 0] = forecast.bigram_chances[bigrams]
        chances = 1 - (1 - chances) ** (self.reference_length / forecast.length)
        # hits[n-gram, c] is the expected overlap of a summary that holds the n-gram c times.
        self.hits = np.hstack([np.zeros((len(chances), 1)), chances.cumsum(1)])
        # Each candidate's distinct n-grams, and how often it holds them.
        owners = np.arange(len(candidates)).repeat(self.lengths) * len(chances)
        pairs, self._counts = np.unique(
            owners + np.stack([unigram_rows, bigram_rows + len(unigrams)]), return_counts=True
        )
        self._owners, self._ngrams = np.divmod(pairs, len(chances))

    def _hits(self, rows: Ints, counts: Ints) -> Floats:
        return self.hits.take(rows * (_LEVELS + 1) + np.minimum(counts, _LEVELS)).sum(-1)

    def best_of(self, sets: Ints) -> list[int]:
        """The best row of `sets`, which has a column for each candidate."""
        contents = np.zeros((len(self.lengths), len(self.hits)), dtype=np.int64)
        contents[self._owners, self._ngrams] = self._counts
        # Most n-grams are in one candidate only, and simply add up.
        holders = np.bincount(self._ngrams)
        own, shared = np.flatnonzero(holders == 1), np.flatnonzero(holders > 1)
        totals = np.einsum("sc,cn->sn", sets, np.ascontiguousarray(contents[:, shared]))
        hits = sets @ self._hits(own, contents[:, own]) + self._hits(shared, totals)
        values = 2 * hits / (sets @ self.lengths + self.reference_length)
        values += SCORE_WEIGHT * (sets @ self.logits) / sets.sum(1) + sets @ self.bonuses
        return np.flatnonzero(sets[values.argmax()]).tolist()

    def greedy(
        self,
        costs: Sequence[int],
        budget: int,
        expected_size: int,
        needs: Sequence[int] = (),
        firsts: Sequence[int] = (),
    ) -> list[int]:
        """Adds the sentence that gains most for its cost, while one fits the budget.

        F1 is made linear round the `expected_size` top candidates. Then a sentence's gain can only fall as
        the summary grows, so it is recomputed only on reaching the top of a heap. A candidate joins the heap
        once the one that it `needs` is taken; -1 means that it needs none. `firsts` are taken whatever they gain.
        """
        cuts = np.searchsorted(self._owners, np.arange(1, len(self.lengths)))
        contents = list(zip(np.split(self._ngrams, cuts), np.split(self._counts, cuts), strict=True))
        counts = np.zeros(len(self.hits), dtype=np.int64)
        for ngrams, own in contents[:expected_size]:
            counts[ngrams] += own
        total_length = self.lengths[:expected_size].sum() + self.reference_length
        word_price = self._hits(np.arange(len(counts)), counts) / total_length
        above_usual = self.logits - self.logits[:expected_size].mean()
        bonuses = total_length / 2 * (SCORE_WEIGHT * above_usual / expected_size + self.bonuses)
        counts[:] = 0
        urgent = list(firsts)
        for candidate in urgent:  # the list grows by what its members need
            urgent += [needed for needed in needs[candidate : candidate + 1] if needed >= 0]

        def priority(candidate: int) -> tuple[float, int]:
            if candidate in urgent:
                return -np.inf, candidate
            ngrams, own = contents[candidate]
            gain = self._hits(ngrams, counts[ngrams] + own) - self._hits(ngrams, counts[ngrams])
            gain += bonuses[candidate] - word_price * self.lengths[candidate]
            return -float(gain) / costs[candidate], candidate

        waiting = {needed: candidate for candidate, needed in enumerate(needs) if needed >= 0}
        heap = sorted(map(priority, set(range(len(contents))) - set(waiting.values())))
        chosen = []
        while heap and budget > 0:
            _, candidate = heapq.heappop(heap)
            if costs[candidate] > budget:
                continue
            if heap and (current := priority(candidate)) > heap[0]:
                heapq.heappush(heap, current)
                continue
            chosen.append(candidate)
            budget -= costs[candidate]
            ngrams, own = contents[candidate]
            counts[ngrams] += own
            if candidate in waiting:
                heapq.heappush(heap, priority(waiting[candidate]))
        return chosen


def _extend_levels(chances: Floats) -> Floats:
    """Continues the chances of 1 to 4 occurrences geometrically, for the common words of a long summary."""
    chances = np.minimum.accumulate(chances, axis=1)
    decay = np.minimum(chances[:, -1:] / (chances[:, -2:-1] + 1e-9), 0.9)
    return np.hstack([chances, chances[:, -1:] * decay ** np.arange(1, _LEVELS - chances.shape[1] + 1)])

"""The searches by expected ROUGE: for its own sake, and as one of the things that a reader wants."""

from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Ints, subsets
from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.coverage import SCORE_WEIGHT, ExpectedRouge
from differsum_core.choosing.scores import ScoredDocument

FEWEST_CANDIDATES = 8
_MOST_ENUMERATED = 12  # candidates
# Against ROUGE-1 + ROUGE-2 F1: the weight of a set's mean logit, and of its chance of holding the gist.
READER_SCORE_WEIGHT, GIST_WEIGHT = 0.04, 0.1
LIKELY_GIST = 0.5
REPEATED_SHARE = 0.7
_LONGEST_CHAIN = 2  # sentences that one may need before it


@dataclass(frozen=True)
class Request:
    """A summary's size: from `fewest` to `most` sentences, or as many as `max_words` holds."""

    fewest: int
    most: int
    reference_length: float
    sizes: dict[int, int] | None = None  # each sentence's words, when they are what is limited
    max_words: int = 0

    def costs(self, candidates: list[int]) -> tuple[list[int], int]:
        if self.sizes is None:
            return [1] * len(candidates), self.most
        return [self.sizes[index] for index in candidates], self.max_words

    def sets(self, candidates: list[int], needs: list[int]) -> Ints:
        """Every set of the right size that holds what its sentences need."""
        costs, budget = self.costs(candidates)
        sets = subsets(len(candidates), self.fewest, self.most if self.sizes is None else len(candidates))
        is_met = np.hstack([sets, np.ones((len(sets), 1), dtype=np.int64)])[:, needs] == 1
        room = budget - sets @ costs
        is_valid = (is_met | (sets == 0)).all(1) & (room >= 0)
        if self.sizes is not None:  # full sets only: those that have no room for another candidate
            is_valid &= ((sets == 1) | ~is_met | (np.array(costs) > room[:, None])).all(1)
        return sets[is_valid]


def best_coverage(document: ScoredDocument, candidates: list[int], request: Request) -> list[int]:
    search = _expected_rouge(document, candidates, request, SCORE_WEIGHT)
    if len(candidates) <= FEWEST_CANDIDATES:
        places = search.best_of(request.sets(candidates, [-1] * len(candidates)))
    else:
        places = search.greedy(*request.costs(candidates), request.most)
    return [candidates[place] for place in places]


def best_for_reader(document: ScoredDocument, ranked: list[int], count: int, request: Request) -> list[int]:
    """Searches among about `count` of the ranked. The result is short, or empty, if too few can stand together."""
    chances = np.zeros(len(document.logits)) if document.gist_chances is None else document.gist_chances
    gist = max(ranked, key=lambda index: chances[index])
    is_small = count <= FEWEST_CANDIDATES
    needed = _candidates(document, [gist, *ranked], _MOST_ENUMERATED if is_small else count)
    if not needed:
        return []
    candidates = list(needed)
    needs = [-1 if needed[index] is None else candidates.index(index - 1) for index in candidates]
    search = _expected_rouge(document, candidates, request, READER_SCORE_WEIGHT)
    gist_place = candidates.index(gist) if gist in needed and chances[gist] > LIKELY_GIST else None
    if is_small:
        sets = request.sets(candidates, needs)
        if gist_place is not None and sets[:, gist_place].any():
            sets = sets[sets[:, gist_place] == 1]
        places = search.best_of(sets, GIST_WEIGHT * sets @ chances[candidates]) if len(sets) else []
    else:
        first = 0 if gist_place == 0 else None  # otherwise it needs the sentence before it
        places = search.greedy(*request.costs(candidates), min(request.most, len(candidates)), needs, first)
    return [candidates[place] for place in places]


def _expected_rouge(document: ScoredDocument, candidates: list[int], request: Request, weight: float) -> ExpectedRouge:
    assert document.forecast is not None, "this selection needs a coverage head"
    return ExpectedRouge(
        document.ngrams, document.forecast, candidates, document.logits, request.reference_length, weight
    )


def _candidates(document: ScoredDocument, ranked: list[int], count: int) -> dict[int, int | None]:
    """The best sentences that repeat no better one, each after any that it needs, and with that one as its value."""
    usable, opening = set(ranked), min(ranked)
    candidates: dict[int, int | None] = {}
    stems: list[set[int]] = []
    for index in ranked:
        chain = [index]
        while chain[0] > opening and len(chain) <= _LONGEST_CHAIN + 1 and points_back(document.sentences[chain[0]]):
            chain.insert(0, chain[0] - 1)
        own = set(document.ngrams.stems_of(index).tolist())
        # Only the best are compared with, which keeps a very long summary's search linear.
        repeats = any(len(own & other) > REPEATED_SHARE * len(own) for other in stems[:100])
        fits = (
            len(chain) <= _LONGEST_CHAIN + 1
            and len(candidates) + sum(link not in candidates for link in chain) <= count
        )
        if index not in candidates and fits and usable.issuperset(chain) and not repeats:
            candidates |= {link: link - 1 if link > chain[0] else None for link in chain}
            stems.append(own)
        if len(candidates) == count:
            break
    return candidates

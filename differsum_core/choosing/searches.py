"""The searches by expected ROUGE: for its own sake, and as one of the things that a reader wants."""

from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats, Ints, subsets
from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.coverage import ExpectedRouge
from differsum_core.choosing.repeats import Said
from differsum_core.choosing.scores import ScoredDocument, sigmoid

FEWEST_CANDIDATES = 8
_MOST_ENUMERATED = 12  # candidates
_LIKELY_GIST = 0.5  # a chance above which a sentence is always taken
_GIST_CANDIDATES = 3
_WORTH_READING = 0.3  # the score at which a sentence starts to add to a summary
_GIST_WORTH = 0.7  # against a score of one
# From the first mean of a document's best scores to the second, their weight against ROUGE rises between these.
_SURENESS, _READER_WEIGHTS = (0.26, 0.36), (0.01, 5.0)
_LONGEST_CHAIN = 2  # sentences that one may need before it


@dataclass(frozen=True)
class Request:
    """A summary's size: from `fewest` to `most` sentences, or as many as fit the `room`."""

    fewest: int
    most: int
    reference_length: float
    sizes: dict[int, int] | None = None  # each sentence's words or tokens, when they are what is limited
    room: int = 0

    def costs(self, candidates: list[int]) -> tuple[list[int], int]:
        if self.sizes is None:
            return [1] * len(candidates), self.most
        return [self.sizes[index] for index in candidates], self.room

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


def leads(document: ScoredDocument, ranked: list[int]) -> list[int]:
    """For each topic, the sentence that is likeliest to say what it is."""
    merits = document.logits if document.gist_chances is None else document.gist_chances
    if document.topics is None:
        return [max(ranked, key=merits.__getitem__)]
    best = {int(document.topics[index]): index for index in sorted(reversed(ranked), key=merits.__getitem__)}
    return [best[topic] for topic in sorted(best)]


def with_leads_first(document: ScoredDocument, ranked: list[int]) -> list[int]:
    """Unrelated documents each get a sentence before any gets a second."""
    return ranked if document.topics is None else list(dict.fromkeys(leads(document, ranked) + ranked))


def best_coverage(document: ScoredDocument, ranked: list[int], count: int, request: Request) -> list[int]:
    """Searches among the first `count` of the ranked."""
    required = [] if document.topics is None else leads(document, ranked)
    candidates = with_leads_first(document, ranked)[:count]
    return _best(document, dict.fromkeys(candidates), required, request, len(candidates) <= FEWEST_CANDIDATES)


def best_for_reader(document: ScoredDocument, ranked: list[int], count: int, request: Request) -> list[int]:
    """Searches among about `count` of the ranked. The result is short, or empty, if too few can stand together."""
    gists, is_small = leads(document, ranked), count <= FEWEST_CANDIDATES
    chances = document.gist_chances
    others = [] if chances is None else sorted(ranked, key=lambda index: -chances[index])[:_GIST_CANDIDATES]
    needed = _candidates(document, [*gists, *ranked[:2], *others, *ranked], _MOST_ENUMERATED if is_small else count)
    is_required = document.topics is not None or (chances is not None and chances[gists[0]] > _LIKELY_GIST)
    return _best(document, needed, gists if is_required else [], request, is_small, _worth(document)) if needed else []


def _worth(document: ScoredDocument) -> Floats:
    """What each sentence gives a reader, in units of ROUGE.

    The network learnt from readers' picks, where many sentences score high, and from ROUGE's oracles, where few do.
    Scores of the first kind are the best guide. With the second kind, expected ROUGE is better.
    """
    scores = sigmoid(document.logits)
    sureness = np.sort(scores)[-_MOST_ENUMERATED:].mean()
    weight = np.exp(np.interp(sureness, _SURENESS, np.log(_READER_WEIGHTS)))
    gist_chances = 0.0 if document.gist_chances is None else document.gist_chances
    return weight * (scores - _WORTH_READING + _GIST_WORTH * gist_chances)


def _best(
    document: ScoredDocument,
    needed: dict[int, int | None],
    required: list[int],
    request: Request,
    tries_every_set: bool,
    bonuses: Floats | None = None,
) -> list[int]:
    """`needed` has the candidates, each with any that it needs. The `required` are taken, in turn, where they fit."""
    assert document.forecast is not None, "this selection needs a coverage head"
    candidates, places = list(needed), {index: place for place, index in enumerate(needed)}
    needs = [-1 if index is None else places[index] for index in needed.values()]
    firsts = [places[index] for index in required if index in places]
    search = ExpectedRouge(
        document.ngrams, document.forecast, candidates, document.logits, request.reference_length, bonuses
    )
    if not tries_every_set:
        chosen = search.greedy(*request.costs(candidates), min(request.most, len(candidates)), needs, firsts)
        return [candidates[place] for place in chosen]
    sets = request.sets(candidates, needs)
    for place in firsts:
        sets = sets[sets[:, place] == 1] if sets[:, place].any() else sets
    return [candidates[place] for place in search.best_of(sets)] if len(sets) else []


def _candidates(document: ScoredDocument, ranked: list[int], count: int) -> dict[int, int | None]:
    """The best sentences that repeat no better one, each after any that it needs, and with that one as its value."""
    usable, openings = set(ranked), document.openings(ranked)
    said = Said(document, "short" if count <= _MOST_ENUMERATED else "long")
    candidates: dict[int, int | None] = {}
    for index in (index for index in ranked if index not in candidates):
        chain = [index]
        while len(chain) <= _LONGEST_CHAIN + 1 and chain[0] in usable and chain[0] not in openings:
            if not points_back(document.sentences[chain[0]]):
                break
            chain.insert(0, chain[0] - 1)
        new = [link for link in chain if link not in candidates]
        fits = len(chain) <= _LONGEST_CHAIN + 1 and len(candidates) + len(new) <= count
        if index in new and fits and usable.issuperset(chain) and index not in said:
            candidates |= {link: link - 1 if link > chain[0] else None for link in chain}
            said.add(index)
        if len(candidates) == count:
            break
    return candidates

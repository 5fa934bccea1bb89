"""NumPy types and helpers that several steps share."""

from collections.abc import Sequence, Sized
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]


@cache
def subsets(count: int, smallest: int, largest: int) -> Ints:
    """A row of zeros and ones for each set of `smallest` to `largest` among `count` things."""
    sets = [chosen for size in range(smallest, largest + 1) for chosen in combinations(range(count), size)]
    return np.array([[index in chosen for index in range(count)] for chosen in sets], dtype=np.int64).reshape(-1, count)


def lengths_of(items: Sequence[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def run_starts(lengths: Any) -> Any:
    """For an array or a tensor: where each run begins, when runs of these lengths lie end to end."""
    return lengths.cumsum(0) - lengths


def run_places(starts: Ints, lengths: Ints) -> Ints:
    """Every place in each run, in turn: starts `[5, 0]` and lengths `[2, 1]` give `[5, 6, 0]`."""
    return (starts - run_starts(lengths)).repeat(lengths) + np.arange(lengths.sum())


def occurrence_ranks(values: Ints) -> Ints:
    """For each element, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    ordered, places = values[order], np.arange(len(values))
    firsts = places.copy()
    firsts[1:] *= ordered[1:] != ordered[:-1]
    ranks = np.empty_like(values)
    ranks[order] = places - np.maximum.accumulate(firsts)
    return ranks


def unit_length(rows: Floats) -> Floats:
    return rows / np.sqrt(np.einsum("rc,rc->r", rows, rows).clip(1e-24))[:, None]

"""NumPy types and helpers that several steps share."""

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


def occurrence_ranks(values: Ints) -> Ints:
    """For each element, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    ranks = np.empty_like(values)
    ranks[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks

"""Plans how runs of different lengths, laid end to end, are padded and run in groups."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from differsum_core.arrays import Ints, run_starts

# A CPU is fastest on a group of tokens that fits its cache; an accelerator needs much more to stay busy.
_CPU_VALUES, _MOST_CPU_TOKENS, _ACCELERATOR_TOKENS = 1536 * 384, 3072, 65536
_SMALLER = {"windows": 1, "sentences": 2, "documents": 6}  # the more that runs differ in length, the more is padding


def token_budget(width: int, on_cpu: bool, runs: Literal["windows", "sentences", "documents"] = "windows") -> int:
    """How many vectors of this width a group should hold."""
    return min(_CPU_VALUES // width, _MOST_CPU_TOKENS) // _SMALLER[runs] if on_cpu else _ACCELERATOR_TOKENS


def similar_runs(lengths: list[int], budget: int) -> Iterator[list[int]]:
    """Groups runs, longest first, so that each padded group holds about `budget` elements."""
    order, start = sorted(range(len(lengths)), key=lambda run: -lengths[run]), 0
    while start < len(order):
        end = start + max(1, budget // lengths[order[start]])
        yield order[start:end]
        start = end


def padded(starts: Any, lengths: Any, steps: Any) -> tuple[Any, Any]:
    """For arrays or tensors: the place of each run's element at each step, and whether the run reaches that step."""
    mask = steps < lengths[:, None]
    return starts[:, None] + steps * mask, mask


def padded_groups(
    lengths: Ints, budget: int, longest: int = 0, multiple: int = 1
) -> Iterator[tuple[Ints, NDArray[np.bool_]]]:
    """Each group's places and mask. Sizes are rounded up to a `multiple`, but never past `longest`."""
    starts = run_starts(lengths)
    sizes = np.maximum(lengths, np.minimum(lengths + -lengths % multiple, longest)).tolist()
    for runs in similar_runs(sizes, budget):
        yield padded(starts[runs], lengths[runs], np.arange(sizes[runs[0]]))

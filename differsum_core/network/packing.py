"""Operations on packed tensors: runs of different lengths laid end to end, with no padding.

They are exported to ONNX as they are, so sizes come from `shape`: `len` would fix them at the example's.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

import torch
from torch import Tensor

from differsum_core.arrays import run_starts
from differsum_core.network.padding import padded, padded_groups

# Padded to whole CPU vectors, a run's sums are taken in the same order whatever runs share its group.
# Otherwise int8 rounding would turn a difference in the last bit into another summary.
_VECTOR_WIDTH = 8 if torch.backends.cpu.get_cpu_capability() == "AVX2" else 16
_PIECE = 8192  # tokens or words at a time, so that a book's are never all in memory


def run_numbers(lengths: Tensor) -> Tensor:
    """The run that each element belongs to: `[2, 1]` gives `[0, 0, 1]`."""
    return torch.repeat_interleave(lengths)


def run_positions(lengths: Tensor) -> Tensor:
    """Each element's place in its run: `[2, 1]` gives `[0, 1, 0]`."""
    runs = run_numbers(lengths)
    return row_numbers(runs) - run_starts(lengths)[runs]


def as_size(value: Tensor) -> int:
    """Unlike `int`, this stays open in an exported graph."""
    return cast(int, value.item())


def row_numbers(values: Tensor) -> Tensor:
    return torch.arange(values.shape[0], device=values.device)


def in_pieces(*tensors: Tensor) -> Iterable[tuple[Tensor, ...]]:
    """The same rows of each, some at a time. A graph has no loops, so there they stay whole."""
    return [tensors] if torch.compiler.is_exporting() else zip(*(own.split(_PIECE) for own in tensors), strict=True)


def group_sum(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """Sums rows by group, in single precision: a book's sum would overflow half."""
    values = values.float()
    return values.new_zeros(count, *values.shape[1:]).index_add(0, groups, values)


def group_log_softmax(values: Tensor, groups: Tensor, count: int) -> Tensor:
    largest = values.new_full((count,), -torch.inf).scatter_reduce(0, groups, values.detach(), "amax")
    shifted = values - largest[groups]
    return shifted - group_sum(shifted.exp(), groups, count).log()[groups]


def group_mean(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """Averages rows by group. An empty group gives zero."""
    sizes = group_sum(torch.ones_like(groups), groups, count).clamp(min=1)
    return group_sum(values, groups, count) / sizes.view(-1, *[1] * (values.dim() - 1))


def split_runs(lengths: Tensor, limit: int) -> Tensor:
    """Cuts each run that is longer than `limit` into nearly equal ones."""
    counts = (lengths + limit - 1) // limit
    runs = run_numbers(counts)
    return (lengths[runs] + run_positions(counts)) // counts[runs]


def _groups(lengths: Tensor, budget: int, longest: int) -> Iterator[tuple[Tensor, Tensor]]:
    if torch.compiler.is_exporting():  # one group; the graph's caller keeps it small
        size = as_size(lengths.max().clamp(min=_VECTOR_WIDTH))
        torch._check(size >= _VECTOR_WIDTH)
        torch._check(lengths.shape[0] > 0)
        yield padded(run_starts(lengths), lengths, torch.arange(size))
        return
    for places, mask in padded_groups(lengths.cpu().numpy(), budget, longest, _VECTOR_WIDTH):
        yield torch.as_tensor(places, device=lengths.device), torch.as_tensor(mask, device=lengths.device)


def map_runs(
    function: Callable[[Tensor, Tensor], Tensor], packed: Tensor, lengths: Tensor, budget: int, width: int, longest: int
) -> Tensor:
    """Applies `function(padded, mask)` to every run, and packs the `width`-wide results again.

    Runs of similar length go together, so little is padding, and working memory is bounded by `budget`.
    Padding never goes past `longest`, the most that `function` accepts.
    """
    output = torch.zeros(packed.shape[0], width, device=packed.device)
    for places, mask in _groups(lengths, budget, longest):
        kept = mask.flatten().nonzero()[:, 0]
        results = function(packed[places], mask).flatten(0, 1).index_select(0, kept)
        # Added to zeros, because the gradient of an assignment would copy all of `output` for every group.
        output.index_add_(0, places.flatten()[kept], results.float())
    return output

"""Operations on packed tensors: runs of different lengths laid end to end, with no padding."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

# Padded to whole CPU vectors, a run's sums are taken in the same order whatever runs share its group.
# Otherwise int8 rounding would turn a difference in the last bit into another summary.
_VECTOR_WIDTH = 8 if torch.backends.cpu.get_cpu_capability() == "AVX2" else 16


def run_numbers(lengths: Tensor) -> Tensor:
    """The run that each element belongs to: `[2, 1]` gives `[0, 0, 1]`."""
    return torch.repeat_interleave(lengths)


def run_starts(lengths: Tensor) -> Tensor:
    return lengths.cumsum(0) - lengths


def run_positions(lengths: Tensor) -> Tensor:
    """Each element's place in its run: `[2, 1]` gives `[0, 1, 0]`."""
    starts = run_starts(lengths).repeat_interleave(lengths)
    return torch.arange(len(starts), device=lengths.device) - starts


def group_sum(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """Sums rows by group, in single precision: a book's sum would overflow half."""
    values = values.float()
    return values.new_zeros(count, *values.shape[1:]).index_add(0, groups, values)


def group_max(values: Tensor, groups: Tensor, count: int) -> Tensor:
    places = groups.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    return values.new_full((count, *values.shape[1:]), -torch.inf).scatter_reduce(0, places, values, "amax")


def group_log_softmax(values: Tensor, groups: Tensor, count: int) -> Tensor:
    shifted = values - group_max(values.detach(), groups, count)[groups]
    return shifted - group_sum(shifted.exp(), groups, count).log()[groups]


def group_mean(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """Averages rows by group. An empty group gives zero."""
    sizes = torch.bincount(groups, minlength=count).clamp(min=1)
    return group_sum(values, groups, count) / sizes.view(-1, *[1] * (values.dim() - 1))


def split_runs(lengths: Tensor, limit: int) -> Tensor:
    """Cuts each run that is longer than `limit` into nearly equal ones."""
    pieces = []
    for length in lengths.tolist():
        count = -(-length // limit)
        pieces += [(length + index) // count for index in range(count)]
    return lengths.new_tensor(pieces)


def _similar_runs(lengths: list[int], budget: int) -> Iterator[list[int]]:
    """Groups runs, longest first, so that each padded group holds about `budget` elements."""
    order = sorted(range(len(lengths)), key=lambda run: -lengths[run])
    while order:
        size = max(1, budget // lengths[order[0]])
        yield order[:size]
        del order[:size]


def map_runs(
    function: Callable[[Tensor, Tensor], Tensor], packed: Tensor, lengths: Tensor, budget: int, width: int, longest: int
) -> Tensor:
    """Applies `function(padded, mask)` to every run, and packs the `width`-wide results again.

    Runs of similar length go together, so little is padding, and working memory is bounded by `budget`.
    Padding never goes past `longest`, the most that `function` accepts.
    """
    output = torch.zeros(len(packed), width, device=packed.device)
    starts = run_starts(lengths)
    sizes = [max(size, min(size + -size % _VECTOR_WIDTH, longest)) for size in lengths.tolist()]
    for runs in _similar_runs(sizes, budget):
        steps = torch.arange(sizes[runs[0]], device=packed.device)
        mask = steps < lengths[runs, None]
        places = starts[runs, None] + steps * mask
        # Added to zeros, because the gradient of an assignment would copy all of `output` for every group.
        output.index_add_(0, places[mask], function(packed[places], mask)[mask].float())
    return output

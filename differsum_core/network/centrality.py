"""How each sentence's embedding lies among those of its document."""

import torch
from torch import Tensor
from torch.nn import functional as F

from differsum_core.arrays import run_starts
from differsum_core.network.packing import group_sum, map_runs, row_numbers, run_numbers, split_runs

NUM_CENTRALITIES = 16
_OPENING, _NEIGHBOURS = 5, 5  # sentences
_BLOCK, _BUDGET = 256, 4096  # near sentences are sought within blocks, which keeps the cost linear


def centralities(embeddings: Tensor, is_full: Tensor, headings: Tensor, document_lengths: Tensor) -> Tensor:
    """`(sentences, NUM_CENTRALITIES)`: eight cosines, and how far each is above its document's mean.

    They are to the document, its first line, its opening, the heading, the sentences before and after, the nearest
    few, and the nearest earlier one. Full sentences stand for the document, so that tables and code do not.
    """
    documents, count = run_numbers(document_lengths), document_lengths.shape[0]
    firsts = run_starts(document_lengths)[documents]
    numbers = row_numbers(embeddings)
    weights = is_full.float()[:, None] + 0.01
    full_before = is_full.cumsum(0) - is_full.long()

    def mean(values: Tensor, weights: Tensor) -> Tensor:
        return (group_sum(values * weights, documents, count) / group_sum(weights, documents, count))[documents]

    def to_centre(weights: Tensor) -> Tensor:
        return (embeddings * F.normalize(mean(embeddings, weights))).sum(1)

    def to_sentence(others: Tensor) -> Tensor:
        return (embeddings * embeddings[others]).sum(1) * (others != numbers)

    cosines = [
        to_centre(weights),
        to_sentence(firsts),
        to_centre(weights * (full_before - full_before[firsts] < _OPENING)[:, None]),
        to_sentence(headings),
        to_sentence(torch.maximum(numbers - 1, firsts)),
        to_sentence(torch.minimum(numbers + 1, firsts + document_lengths[documents] - 1)),
        *map_runs(_nearest, embeddings, split_runs(document_lengths, _BLOCK), _BUDGET, 2, _BLOCK).unbind(1),
    ]
    stacked = torch.stack(cosines, dim=1)
    return torch.cat([4 * stacked - 2, 6 * (stacked - mean(stacked, weights))], dim=1)


def _nearest(blocks: Tensor, mask: Tensor) -> Tensor:
    cosines = (blocks @ blocks.mT).float().clamp(min=0) * mask[:, None]
    earlier = cosines.tril(-1)
    nearest = (earlier + cosines.triu(1)).topk(_NEIGHBOURS).values.mean(2)
    return torch.stack([nearest, earlier.amax(2)], dim=2)

"""Which documents each process sees at each update. The step alone decides, so a resumed run agrees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from datasets import Dataset
from torch.utils.data import DataLoader
from transformers import BatchFeature

from differsum_core.arrays import run_starts
from differsum_core.network.labels import Targets
from differsum_core.network.processing import DifferSumProcessor

from .examples import document_in
from .matches import search_batch


@dataclass(frozen=True)
class Update:
    """One process's part of an update: batches, each with the weight of its mean loss."""

    batches: list[tuple[BatchFeature, float]]


@lru_cache(maxsize=1)
def _epoch_order(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(size)


def make_batch(examples: Dataset, indices: Sequence[int], processor: DifferSumProcessor) -> BatchFeature:
    rows = [examples[int(index)] for index in indices]
    if "features" in examples.column_names:
        return search_batch(rows)
    batch = processor.collate(
        [
            processor.encoder.encode(document_in(row), Targets(row["labels"], row["gist"], row["reference"]))
            for row in rows
        ]
    )
    batch["document_weights"] = torch.tensor([row["weight"] for row in rows])
    if "taught" in examples.column_names:
        starts = run_starts(batch["document_lengths"])
        batch["taught_sentences"] = torch.cat(
            [start + torch.tensor(row["taught"]) for start, row in zip(starts, rows, strict=True)]
        )
        batch["teacher_embeddings"] = torch.tensor([embedding for row in rows for embedding in row["embeddings"]])
    return batch


@dataclass(frozen=True)
class UpdatePlan(torch.utils.data.Dataset[Update]):
    examples: Dataset
    processor: DifferSumProcessor
    batch_size: int
    accumulation: int
    seed: int
    rank: int
    world_size: int

    @property
    def documents_per_update(self) -> int:
        return self.batch_size * self.accumulation * self.world_size

    @property
    def steps_per_epoch(self) -> int:
        return -(-len(self.examples) // self.documents_per_update)

    def __getitem__(self, step: int) -> Update:
        epoch, place = divmod(step, self.steps_per_epoch)
        start = place * self.documents_per_update
        everyone = _epoch_order(len(self.examples), self.seed, epoch)[start : start + self.documents_per_update]
        own = everyone[self.rank :: self.world_size].tolist()
        if not own:
            # An epoch's last update may leave a process nothing, yet it must join the gradient exchange.
            return Update([(make_batch(self.examples, everyone[:1].tolist(), self.processor), 0.0)])
        parts = [own[start : start + self.batch_size] for start in range(0, len(own), self.batch_size)]
        # Gradients are averaged over processes, so this gives every document the same weight.
        weight = self.world_size / len(everyone)
        return Update([(make_batch(self.examples, part, self.processor), len(part) * weight) for part in parts])

    def updates(self, steps: range, num_workers: int) -> Iterator[Update]:
        # Its own generator, or the loader would draw from the random stream that dropout uses.
        return iter(
            DataLoader(self, batch_size=None, sampler=steps, num_workers=num_workers, generator=torch.Generator())
        )

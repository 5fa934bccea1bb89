"""Shares a job among the processes that `accelerate launch` starts."""

import argparse
import atexit
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .outcomes import Outcome, Work
from .sources import Source

_CPU_ROUND, _ACCELERATOR_ROUND = 32, 2048  # documents that a process takes at a time


@dataclass(frozen=True)
class Ranks:
    """This process's number, and how many there are."""

    own: int = 0
    count: int = 1

    @classmethod
    def join(cls, args: argparse.Namespace) -> "Ranks":
        """Among several, this also sets `args.device` to the process's own."""
        if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "LOCAL_RANK" not in os.environ:
            return cls()
        import torch
        from accelerate import PartialState

        state = PartialState(cpu=args.device == "cpu" or not torch.accelerator.is_available())
        atexit.register(state.destroy_process_group)  # its threads can abort a process that exits while they live
        args.device = "cpu" if state.device.type == "cpu" else str(state.device)
        return cls(state.process_index, state.num_processes)

    def gather(self, value: Any) -> list[Any]:
        """Each process's value."""
        values = [value] * self.count
        if self.count > 1:
            import torch

            torch.distributed.all_gather_object(values, value)
        return values

    def outcomes(self, work: Work, sources: Iterator[Source]) -> Iterator[Outcome]:
        """Every source's outcome, in order. Work goes in rounds, so memory does not grow with the corpus."""
        size = self.count * (_CPU_ROUND if work.models.runs_on_cpu else _ACCELERATOR_ROUND)
        while everyones := list(islice(sources, size)):
            shares = self.gather(work.each(everyones[self.own :: self.count]))
            yield from (shares[index % self.count][index // self.count] for index in range(len(everyones)))

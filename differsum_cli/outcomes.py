"""A summary or a failure for each source, in order. Under `accelerate launch`, processes share the work."""

import argparse
import atexit
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import torch

from differsum import DifferSumPipeline
from differsum_core.text.blocks import HEADINGS
from differsum_core.text.document import Document

from .failures import describe
from .sources import Source
from .writers import Summarized

_CPU_ROUND, _ACCELERATOR_ROUND = 32, 2048  # documents that a process takes at a time

Outcome = Summarized | str  # a summary, or what went wrong


def join_processes(args: argparse.Namespace) -> tuple[int, int]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or "LOCAL_RANK" not in os.environ:
        return 0, 1
    from accelerate import PartialState

    state = PartialState(cpu=args.device == "cpu" or not torch.accelerator.is_available())
    atexit.register(state.destroy_process_group)  # its threads can abort a process that exits while they live
    args.device = str(state.device)
    return state.process_index, state.num_processes


def from_first_process(value: int, world_size: int) -> int:
    values = [value]
    if world_size > 1:
        torch.distributed.broadcast_object_list(values)
    return values[0]


def outcomes_of(
    summarize: DifferSumPipeline, sources: Iterator[Source], rank: int, world_size: int, **options: Any
) -> Iterator[Outcome]:
    """Every source's outcome, in order. Work goes in rounds, so memory does not grow with the corpus."""
    size = world_size * (_CPU_ROUND if summarize.device.type == "cpu" else _ACCELERATOR_ROUND)
    while everyones := list(islice(sources, size)):
        shares: list[Any] = [_summarize_sources(summarize, everyones[rank::world_size], options)] * world_size
        if world_size > 1:
            torch.distributed.all_gather_object(shares, shares[0])
        yield from (shares[index % world_size][index // world_size] for index in range(len(everyones)))


def _summarize_sources(summarize: DifferSumPipeline, sources: list[Source], options: dict[str, Any]) -> list[Outcome]:
    documents: dict[int, Document] = {}
    outcomes: dict[int, Outcome] = {}
    for index, source in enumerate(sources):
        try:
            documents[index] = Document.of(source.load(), "it")
        except Exception as error:  # each format's library has errors of its own
            outcomes[index] = f"{source.name}: {describe(error, 'documents')}"
    results = summarize(list(documents.values()), **options)
    for (index, document), result in zip(documents.items(), results, strict=True):
        outcomes[index] = _summarized(sources[index], document, result)
    return [outcomes[index] for index in range(len(sources))]


def _summarized(source: Source, document: Document, result: dict[str, Any]) -> Summarized:
    record = {"source": source.path, **source.place, **result}
    if "all_sentences" in result:
        record["text"] = document.text
    headings = [(block.start, block.end, len(block.section)) for block in document.blocks if block.kind in HEADINGS]
    return Summarized(source.name, record, headings)

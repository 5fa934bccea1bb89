"""A summary or a failure for each source, in order. Under `accelerate launch`, processes share the work."""

import argparse
import atexit
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import torch

from differsum import DifferSumPipeline
from differsum_core.reading.tables import query_input
from differsum_core.text.blocks import HEADINGS
from differsum_core.text.document import Document, check_size
from differsum_core.text.groups import GROUP_NAME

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


def outcomes_together(summarize: DifferSumPipeline, sources: Iterator[Source], **options: Any) -> Iterator[Outcome]:
    """A failure for each source that cannot be read, and then one summary of the rest."""
    read, characters = [], 0
    for source in sources:
        if isinstance(document := _read(source), str):
            yield document
        else:
            read.append((source, document))
            check_size(characters := characters + len(document.text), GROUP_NAME)
    if read:
        (result,) = summarize({"documents": [document for _, document in read]}, **options)
        name = read[0][0].name + f" and {len(read) - 1:,} more" * (len(read) > 1)
        record = {"source": name, "documents": [{"source": source.path, **source.place} for source, _ in read]}
        yield _summarized(name, record, options.get("query"), result, read)


def _read(source: Source) -> Document | str:
    try:
        query_input(source.query, "its query")
        return Document.of(source.load(), "it")
    except Exception as error:  # each format's library has errors of its own
        return f"{source.name}: {describe(error, 'documents')}"


def _summarize_sources(summarize: DifferSumPipeline, sources: list[Source], options: dict[str, Any]) -> list[Outcome]:
    read = list(map(_read, sources))
    inputs: list[dict[str, Any]] = [
        {"text": document, "query": query_input(source.query, source.name) or options.get("query")}
        for source, document in zip(sources, read, strict=True)
        if not isinstance(document, str)
    ]
    done = zip(inputs, summarize(inputs, **options), strict=True)

    def outcome(source: Source, document: Document) -> Outcome:
        given, result = next(done)
        record = {"source": source.path, **source.place}
        return _summarized(source.name, record, given["query"], result, [(source, document)])

    return [own if isinstance(own, str) else outcome(source, own) for source, own in zip(sources, read, strict=True)]


def _summarized(
    name: str, record: dict[str, Any], query: str | None, result: dict[str, Any], read: list[tuple[Source, Document]]
) -> Summarized:
    record = record | ({"query": query} if query else {}) | result
    if "all_sentences" in result:
        for own, (_, document) in zip(record.get("documents", [record]), read, strict=True):
            own["text"] = document.text
    headings = [
        [(block.start, block.end, len(block.section)) for block in document.blocks if block.kind in HEADINGS]
        for _, document in read
    ]
    return Summarized(name, record, [source.name for source, _ in read], headings)

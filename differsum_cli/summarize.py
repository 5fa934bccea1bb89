"""`differsum summarize`. Of several processes, the first one writes."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from differsum import SAMPLE_ARTICLE
from differsum_core.reading.documents import MAX_BYTES

from .loading import load_pipeline
from .outcomes import Outcome, join_processes, outcomes_of
from .sources import STANDARD_INPUT, expand_paths, format_of, sources_in
from .writers import Summarized, write_json_lines, write_page, write_text

_OUTPUT_FORMATS = {".jsonl": "jsonl", ".json": "jsonl", ".html": "html", ".htm": "html"}
_BAR_DELAY = 2  # seconds


def run(args: argparse.Namespace) -> int:
    inputs = [SAMPLE_ARTICLE] * args.sample + args.inputs or [STANDARD_INPUT]
    if not (args.sample or args.inputs) and sys.stdin.isatty():
        raise ValueError("Give files or folders, pipe text in, or try --sample.")
    paths, left_out = expand_paths(inputs)
    if (
        args.output
        and args.output.exists()
        and any(os.path.exists(path) and args.output.samefile(path) for path in paths)
    ):
        raise ValueError(f"--output {args.output} is one of the inputs. Write somewhere else.")
    kind = args.format or _OUTPUT_FORMATS.get(args.output.suffix.lower() if args.output else "", "text")
    rank, world_size = join_processes(args)
    if world_size > 1 and (STANDARD_INPUT in paths or not args.output):
        raise ValueError("Several processes cannot share standard input or output. Give files, and --output.")

    summarize = load_pipeline(args.model, args)
    has_tables = any(format_of(path, args) not in MAX_BYTES for path in paths)
    with_all = args.all_sentences or kind == "html"
    summarize_sources = partial(
        outcomes_of, summarize, sources_in(paths, args), rank, world_size, return_all_sentences=with_all
    )
    if rank > 0:
        for _ in summarize_sources():
            pass
        return 0

    if left_out:
        print(f"differsum: left out {left_out:,} files of other kinds; name one to read it as text", file=sys.stderr)
    failures: list[str] = []
    total = None if has_tables else len(paths)
    with _progress_bar(total, args.quiet) as (bar, count_tokens):
        summaries = _report_failures(summarize_sources(progress=count_tokens), failures, bar)
        first = next(summaries, None)
        if first is None:
            return 1  # with nothing to write, an earlier output stays
        summaries = chain([first], summaries)
        with _open_output(args.output) as output:
            if kind == "html":
                write_page(summaries, output)
            elif kind == "jsonl":
                write_json_lines(summaries, output)
            else:
                write_text(summaries, output, with_names=has_tables or len(paths) > 1 or paths[0] not in inputs)
    return 1 if failures else 0


def _report_failures(outcomes: Iterator[Outcome], failures: list[str], bar: "tqdm[Any]") -> Iterator[Summarized]:
    for outcome in outcomes:
        bar.update()
        if isinstance(outcome, str):
            failures.append(outcome)
            if bar.format_dict["elapsed"] > _BAR_DELAY:
                bar.clear()
            print(f"differsum: {outcome}", file=sys.stderr)
        else:
            yield outcome


@contextmanager
def _progress_bar(total: int | None, quiet: bool) -> Iterator[tuple["tqdm[Any]", Callable[[int], None]]]:
    """Counts documents, and also tokens, so that it moves within a book."""
    tokens = 0

    def count(read: int) -> None:
        nonlocal tokens
        tokens += read
        bar.set_postfix_str(f"{tokens:,} tokens read", refresh=False)
        bar.update(0)

    with tqdm(
        total=total, unit=" documents", delay=_BAR_DELAY, mininterval=0.5, miniters=0, leave=False, disable=quiet
    ) as bar:
        yield bar, count


@contextmanager
def _open_output(path: Path | None) -> Iterator[IO[str]]:
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        yield sys.stdout
        return
    # An earlier file is replaced only by a finished one. A device or a pipe is written directly.
    target = path.resolve()
    unfinished = target.with_name(f"{target.name}.partial") if target.is_file() else path
    with unfinished.open("w", encoding="utf-8", errors="replace") as file:
        yield file
    if unfinished != path:
        unfinished.replace(target)

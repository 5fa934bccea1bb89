"""`differsum summarize`. Of several processes, the first one writes."""

import argparse
import io
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from differsum_core.bundled import SAMPLE_ARTICLE

from . import output_file, workers, writers
from .journal import Journal, job_digest
from .models import Models
from .outcomes import Outcome, Work
from .ranks import Ranks
from .sources import STANDARD_INPUT, expand_paths, is_pipe, sources_in, table_format
from .writers import Summarized, one_line

_BAR_DELAY = 2  # seconds

Writer = Callable[[Iterable[Summarized], IO[str]], None]


def run(args: argparse.Namespace) -> int:
    ranks = Ranks.join(args)
    args.format = output_file.format_of(args.output, args.format)
    paths = _input_paths(args, ranks.count, quiet=ranks.own > 0)
    models = Models(args, workers.thread_limit())
    models.check()

    keeps_journal = args.output and not output_file.is_stream(args.output) and ranks.own == 0
    journal = Journal(args.output, job_digest(args, paths)) if keeps_journal else None
    done = ranks.gather(journal.done if journal else 0)[0]
    failures: list[str] = []
    with _progress_bar(args, paths, done, ranks) as (bar, count_tokens):
        outcomes = _outcomes(Work(args, models, count_tokens), paths, done, ranks)
        if ranks.own > 0:
            deque(outcomes, maxlen=0)
        else:
            _deliver(_reported(outcomes, failures, bar), args, _writer(args, paths), journal, failures)
    return 1 if failures else 0


def _outcomes(work: Work, paths: list[str], done: int, ranks: Ranks) -> Iterator[Outcome]:
    """Those of all the sources after the first `done`."""
    sources = islice(sources_in(paths, work.args), done, None)
    if work.args.together:
        return work.together(sources)
    # A table's rows are read here and handed out, but a worker opens a document itself.
    has_pipe = any(is_pipe(path) and not table_format(path, work.args) for path in paths)
    if ranks.count == 1 and work.models.runs_without_torch and not has_pipe:
        return workers.outcomes_of(work, sources)
    return ranks.outcomes(work, sources)


def _deliver(
    outcomes: Iterator[Outcome], args: argparse.Namespace, write: Writer, journal: Journal | None, failures: list[str]
) -> None:
    """A stream is written as the work goes. A file is written at the end, from the journal."""
    if journal is None:
        _write(write, outcomes, partial(_open_stream, args.output))
        return
    _resume(journal, outcomes, failures)
    _write(write, journal.outcomes(), partial(output_file.replacing, args.output, args.format == "text"))
    journal.remove()


def _given_inputs(args: argparse.Namespace) -> list[str]:
    return [SAMPLE_ARTICLE] * args.sample + args.inputs or [STANDARD_INPUT]


def _input_paths(args: argparse.Namespace, world_size: int, quiet: bool) -> list[str]:
    """The files to read, once it is clear that they can be read and the output can be written."""
    if not (args.sample or args.inputs) and sys.stdin.isatty():
        raise ValueError("Give files or folders, pipe text in, or try --sample.")
    is_rerun = args.output and args.output.is_file() and output_file.is_earlier_result(args.output)
    paths, left_out = expand_paths(_given_inputs(args), args.output if is_rerun else None)
    if world_size > 1 and (STANDARD_INPUT in paths or not args.output):
        raise ValueError("Several processes cannot share standard input or output. Give files, and --output.")
    if args.together and (world_size > 1 or args.query_column):
        raise ValueError("--together makes one summary, so it takes one process and no --query_column.")
    if args.query_column and not _has_tables(args, paths):
        raise ValueError("--query_column names a column of a table. For documents, use --query.")
    if args.output:
        output_file.check_replaceable(args.output, paths, STANDARD_INPUT in paths, args.overwrite)
    if left_out and not quiet:
        _tell(f"left out {left_out:,} files of other kinds; name one to read it")
    return paths


def _has_tables(args: argparse.Namespace, paths: list[str]) -> bool:
    return any(table_format(path, args) for path in paths)


def _writer(args: argparse.Namespace, paths: list[str]) -> Writer:
    has_several = _has_tables(args, paths) or len(paths) > 1 or paths[0] not in _given_inputs(args)
    by_kind: dict[str, Writer] = {
        "text": partial(writers.write_text, with_names=has_several and not args.together, with_citations=args.cite),
        "jsonl": writers.write_json_lines,
        "json": writers.write_json,
        "csv": writers.write_csv,
        "html": writers.write_page,
    }
    return by_kind[args.format]


def _resume(journal: Journal, outcomes: Iterator[Outcome], failures: list[str]) -> None:
    if journal.done:
        _tell(f"going on after {journal.done:,} documents")
    for failure in (outcome for outcome in journal.outcomes() if isinstance(outcome, str)):
        failures.append(failure)
        _tell(failure)
    for outcome in outcomes:
        journal.add(outcome)


def _write(write: Writer, outcomes: Iterator[Outcome], open_output: Callable[[], Any]) -> None:
    """With nothing to write, an earlier output stays."""
    summaries = (outcome for outcome in outcomes if not isinstance(outcome, str))
    if first := next(summaries, None):
        with open_output() as output:
            write(chain([first], summaries), output)


def _reported(outcomes: Iterator[Outcome], failures: list[str], bar: "tqdm[Any]") -> Iterator[Outcome]:
    for outcome in outcomes:
        bar.update()
        if isinstance(outcome, str):
            failures.append(outcome)
            if bar.format_dict["elapsed"] > _BAR_DELAY:
                bar.clear()
            _tell(outcome)
        elif "query" in outcome.record and not outcome.record["sentences"] and "row" not in outcome.record:
            _tell(f"{outcome.name}: nothing bears on the query")
        yield outcome


def _tell(message: str) -> None:
    print(f"differsum: {one_line(message)}", file=sys.stderr)


@contextmanager
def _progress_bar(
    args: argparse.Namespace, paths: list[str], done: int, ranks: Ranks
) -> Iterator[tuple["tqdm[Any]", Callable[[int], None]]]:
    """Counts documents, and also tokens, so that it moves within a book."""
    total = None if _has_tables(args, paths) or args.together else len(paths) - done
    quiet, tokens = args.quiet or ranks.own > 0, 0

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
def _open_stream(path: Path | None) -> Iterator[IO[str]]:
    if path is not None:
        with path.open("a", encoding="utf-8", errors="replace") as stream:
            yield stream
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    yield sys.stdout

"""Spreads a long job over the CPU's cores. Much of the work is Python, so that takes processes."""

import argparse
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice

from .models import Models
from .outcomes import Outcome, Work
from .sources import Source

_MOST_BY_DEFAULT = 8  # each holds a model and a document
_WORTH_STARTING = 1.0  # seconds that a job has taken
_FILES_A_ROUND, _ROWS_A_ROUND = 4, 32

_work: Work  # in a worker


def thread_limit() -> int:
    """The user's limit on threads, or zero."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else 0


def outcomes_of(work: Work, sources: Iterator[Source]) -> Iterator[Outcome]:
    """Every source's outcome, in order. A short job ends before any worker is started."""
    cores = thread_limit() or os.cpu_count() or 1
    workers = work.args.workers or min(cores, _MOST_BY_DEFAULT)
    rounds, started = _rounds(sources), time.monotonic()
    for own in rounds:
        yield from work.each(own)
        if workers > 1 and time.monotonic() - started > _WORTH_STARTING:
            yield from _in_workers(work.args, rounds, workers, max(1, cores // workers))


def _rounds(sources: Iterator[Source]) -> Iterator[list[Source]]:
    for first in sources:
        yield [first, *islice(sources, (_ROWS_A_ROUND if first.place else _FILES_A_ROUND) - 1)]


def _in_workers(
    args: argparse.Namespace, rounds: Iterator[list[Source]], count: int, threads: int
) -> Iterator[Outcome]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (args, threads))
    pending: deque[Future[list[Outcome]]] = deque()
    try:
        for own in rounds:
            pending.append(pool.submit(_each, own))
            if len(pending) > 4 * count:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()
    except BrokenExecutor as error:
        raise OSError("a worker was killed, most likely for lack of memory; run again with --workers 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(args: argparse.Namespace, threads: int) -> None:
    global _work
    os.environ.update(OMP_NUM_THREADS=str(threads), TOKENIZERS_PARALLELISM="false")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _work = Work(args, Models(args, threads))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _each(sources: list[Source]) -> list[Outcome]:
    return _work.each(sources)

"""A user's inputs as jobs, and those as batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set, Sized
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from differsum_core.jobs import Job, JobReader

Prepared = TypeVar("Prepared")


class BatchLimits(NamedTuple):
    jobs: int
    characters: int | None

    @classmethod
    def of(cls, batch_size: int | None, on_cpu: bool) -> "BatchLimits":
        """Without a `batch_size`, batches are filled by their length."""
        if batch_size is None:
            return cls(64, 131_072) if on_cpu else cls(512, 1_048_576)
        if not isinstance(batch_size, int) or batch_size < 1:
            raise ValueError(f"batch_size must be a whole number of at least 1, not {batch_size!r}.")
        return cls(batch_size, None)


def jobs_in(inputs: Any, job_of: JobReader) -> Iterable[Job]:
    """A list for one input or a collection, and an iterator for a stream."""
    is_indexed = hasattr(inputs, "__getitem__") and isinstance(inputs, Sized)  # as a torch dataset is
    if isinstance(inputs, str | bytes | bytearray | Mapping) or not (isinstance(inputs, Iterable) or is_indexed):
        return [job_of(inputs)]
    if isinstance(inputs, Set):
        raise TypeError("A set has no order to return results in. Give a list.")
    if hasattr(inputs, "columns"):
        raise TypeError(f'Give one column of the {type(inputs).__name__}, such as table["text"].')
    items = inputs if isinstance(inputs, Iterable) else (inputs[index] for index in range(len(inputs)))
    jobs = (job_of(item, f"Document {number}") for number, item in enumerate(items))
    # A list is read whole, so that a bad last item does not waste the model's work on the rest.
    return list(jobs) if isinstance(inputs, Sized) else jobs


def batches_of(jobs: Iterable[Job], limits: BatchLimits) -> Iterator[list[Job]]:
    """Queries about the same documents stay together, however long those are, and so share one reading."""
    batch: list[Job] = []
    characters = 0
    try:
        for job in jobs:
            if not batch or job.query is None or job.group is not batch[-1].group:
                if limits.characters and characters >= limits.characters:
                    yield batch
                    batch, characters = [], 0
                characters += job.group.characters
            batch.append(job)
            if len(batch) == limits.jobs:
                yield batch
                batch, characters = [], 0
    except Exception:
        if batch:
            yield batch  # a stream cannot be read again, so what came before its fault is delivered first
        raise
    if batch:
        yield batch


def prefetched(prepare: Callable[[list[Job]], Prepared], batches: Iterator[list[Job]]) -> Iterator[Prepared]:
    """`map`, with a thread that works one batch ahead. A cursor may feed `batches`, so this thread reads it."""
    with ThreadPoolExecutor(1) as worker:
        futures = (worker.submit(prepare, batch) for batch in batches)
        current = next(futures, None)
        while current is not None:
            try:
                upcoming = next(futures, None)
            except Exception:
                yield current.result()
                raise
            yield current.result()
            current = upcoming

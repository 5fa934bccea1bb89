"""The whole way from a user's inputs to results, on either engine."""

import warnings
from collections.abc import Iterator, Sequence, Sized
from functools import partial
from typing import Any

from differsum_core.batching import BatchLimits, batches_of, jobs_in, prefetched
from differsum_core.choosing.options import Options
from differsum_core.choosing.results import Result, build_result
from differsum_core.jobs import Job, JobReader
from differsum_core.network.encoded_jobs import EncodedJob, encode_jobs
from differsum_core.network.inputs import InputEncoder
from differsum_core.network.scoring import Scorer
from differsum_core.settings import ModelSettings


def job_reader(options: Options, config: ModelSettings) -> JobReader:
    return JobReader(options.query, partial(options.check, config=config))


def summarize(
    inputs: Any, options: Options, scorer: Scorer, limits: BatchLimits, prefetch: bool = False
) -> list[Result] | Iterator[Result]:
    """A result for each input: a list, or an iterator for a stream. To `prefetch`, a thread encodes a batch ahead."""
    config = scorer.encoder.config
    jobs = jobs_in(inputs, job_reader(options, config))
    batches = (prefetched if prefetch else map)(partial(_encode, encoder=scorer.encoder), batches_of(jobs, limits))
    results = (build_result(scored, options, config) for batch in batches for scored in scorer(batch))
    return list(results) if isinstance(jobs, Sized) else results


def _encode(jobs: Sequence[Job], encoder: InputEncoder) -> list[EncodedJob]:
    if encoder.config.english_only and not all(document.is_english for job in jobs for document in job.group.documents):
        warnings.warn(
            "This checkpoint understands English only, and a text seems to be in another language. "
            "For that, use model=differsum.FAST_CHECKPOINT, or the command's --model fast.",
            stacklevel=1,
        )
    return encode_jobs(jobs, encoder)

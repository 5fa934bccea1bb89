"""Jobs as the network reads them: a summary takes its documents end to end, and a query the searched text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from differsum_core.jobs import Job
from differsum_core.network.inputs import EncodedDocument, InputEncoder
from differsum_core.network.search_inputs import Query, SearchedText


@dataclass(frozen=True)
class EncodedSummary:
    job: Job
    document: EncodedDocument


@dataclass(frozen=True)
class EncodedSearch:
    job: Job
    text: SearchedText
    query: Query


EncodedJob = EncodedSummary | EncodedSearch


def encode_jobs(jobs: Sequence[Job], encoder: InputEncoder) -> list[EncodedJob]:
    """Queries about one group get the same text."""
    text_of = cache(SearchedText.of)
    return [
        EncodedSearch(job, text_of(job.group, encoder), Query.of(job.query, encoder))
        if job.query
        else EncodedSummary(job, encoder.encode(job.group.joined))
        for job in jobs
    ]

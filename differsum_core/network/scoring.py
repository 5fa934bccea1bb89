"""Scores a batch of jobs: with the summarizer for those that have no query, and with the search for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from differsum_core.arrays import Floats
from differsum_core.choosing.results import ScoredJob
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.choosing.topics import find_topics, merged, split_by_topic
from differsum_core.network.encoded_jobs import EncodedJob, EncodedSearch, EncodedSummary
from differsum_core.network.engine import Engine, Progress
from differsum_core.network.inputs import EncodedDocument, InputEncoder
from differsum_core.network.search_matches import match


@dataclass(frozen=True)
class Scorer:
    engine: Engine
    encoder: InputEncoder
    progress: Progress = None

    def __call__(self, batch: Sequence[EncodedJob]) -> list[ScoredJob]:
        summaries = self._summaries([own for own in batch if isinstance(own, EncodedSummary)])
        by_text = groupby((own for own in batch if isinstance(own, EncodedSearch)), lambda own: own.job.group)
        answers = (scored for _, shared in by_text for scored in self._answers(list(shared)))
        return [ScoredJob(own.job, next(answers if own.job.query else summaries)) for own in batch]

    def _summaries(self, jobs: Sequence[EncodedSummary]) -> Iterator[ScoredDocument]:
        for own, whole in zip(jobs, self._documents([own.document for own in jobs]), strict=True):
            group = own.job.group
            topics = find_topics(group, whole)
            parts = [self.encoder.encode(part.joined) for part in split_by_topic(group, topics)]
            yield merged(group, whole, topics, list(self._documents(parts)))

    def _documents(self, documents: Sequence[EncodedDocument]) -> Iterator[ScoredDocument]:
        with_text = [own for own in documents if own.document.spans]
        outputs = iter(self.engine.summary_outputs(with_text, self.progress) if with_text else ())
        for own in documents:
            output = next(outputs) if own.document.spans else {"logits": np.zeros(0)}
            self._checked(output["logits"])
            yield ScoredDocument.of(own.document, own.ngrams, output)

    def _answers(self, jobs: Sequence[EncodedSearch]) -> list[ScoredDocument]:
        """These jobs share their text."""
        group, text = jobs[0].job.group, jobs[0].text
        if not group.joined.spans:
            return [ScoredDocument(group.joined, text.ngrams, np.zeros(0))] * len(jobs)
        features, embeddings = match(text, [own.query for own in jobs], self.engine, self.progress)
        logits = [self._checked(self.engine.search_logits(own)) for own in features]
        owners = group.owners if len(group.documents) > 1 else None
        return [ScoredDocument(group.joined, text.ngrams, own, embeddings=embeddings, owners=owners) for own in logits]

    def _checked(self, logits: Floats) -> Floats:
        if not np.isfinite(logits).all():
            raise FloatingPointError(
                f'The model gave scores that are not finite in {self.engine.precision}. Try precision="fp32".'
            )
        return logits

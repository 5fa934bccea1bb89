"""Runs the network on a batch of jobs: the summarizer for those with no query, and the search for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch

from differsum_core.arrays import Floats
from differsum_core.choosing.results import ScoredJob
from differsum_core.choosing.scores import ScoredDocument, scored_documents
from differsum_core.choosing.topics import find_topics, merged, split_by_topic
from differsum_core.network.encoded_jobs import EncodedJob, EncodedSearch, EncodedSummary
from differsum_core.network.inputs import EncodedDocument
from differsum_core.network.precision import Precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.search import Progress


@dataclass(frozen=True)
class Scorer:
    model: Any  # a DifferSumModel
    processor: DifferSumProcessor
    encoder_weights: Precision
    search_weights: Precision
    precision: str
    progress: Progress

    @torch.inference_mode()
    def __call__(self, batch: Sequence[EncodedJob]) -> list[ScoredJob]:
        summaries = self._summaries([own for own in batch if isinstance(own, EncodedSummary)])
        by_text = groupby((own for own in batch if isinstance(own, EncodedSearch)), lambda own: own.job.group)
        answers = (scored for _, shared in by_text for scored in self._answers(list(shared)))
        return [ScoredJob(own.job, next(answers if own.job.query else summaries)) for own in batch]

    def _summaries(self, jobs: Sequence[EncodedSummary]) -> Iterator[ScoredDocument]:
        for own, whole in zip(jobs, self._documents([own.document for own in jobs]), strict=True):
            group = own.job.group
            topics = find_topics(group, whole)
            parts = [self.processor.encoder.encode(part.joined) for part in split_by_topic(group, topics)]
            yield merged(group, whole, topics, self._documents(parts))

    def _documents(self, documents: Sequence[EncodedDocument]) -> list[ScoredDocument]:
        if not documents:
            return []
        inputs = self.processor.collate(documents).to(self.model.device)
        with self.encoder_weights.context(self.model.encoder, self.precision):
            output = self.model(**inputs, output_hidden_states=False, return_dict=True, progress=self.progress)
        arrays = {name: values.cpu().numpy() for name, values in output.items()}
        self._checked(arrays["logits"])
        return list(scored_documents(documents, arrays))

    def _answers(self, jobs: Sequence[EncodedSearch]) -> list[ScoredDocument]:
        """These jobs share their text."""
        group, text, search = jobs[0].job.group, jobs[0].text, self.model.search
        if not group.joined.spans:
            return [ScoredDocument(group.joined, text.ngrams, np.zeros(0))] * len(jobs)
        queries, words = [own.query for own in jobs], self.model.get_input_embeddings()
        with self.search_weights.context(search.encoder, self.precision):
            features, embeddings = search.features(text, queries, words, self.progress)
        logits = [self._checked(search.logits(own).cpu().numpy()) for own in features]
        owners = group.owners if len(group.documents) > 1 else None
        return [ScoredDocument(group.joined, text.ngrams, own, embeddings=embeddings, owners=owners) for own in logits]

    def _checked(self, logits: Floats) -> Floats:
        if not np.isfinite(logits).all():
            raise FloatingPointError(
                f'The model gave scores that are not finite in {self.precision}. Try precision="fp32".'
            )
        return logits

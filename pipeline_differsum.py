"""The `extractive-summarization` pipeline: documents in, verbatim sentences with offsets out."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from transformers import Pipeline

from differsum_core.arrays import Floats
from differsum_core.batching import batches_of, jobs_in, prefetched
from differsum_core.choosing.options import Options, check_names
from differsum_core.choosing.results import Result, ScoredJob, build_result
from differsum_core.choosing.scores import ScoredDocument, scored_documents
from differsum_core.choosing.topics import find_topics, merged, split_by_topic
from differsum_core.jobs import Job, JobInput, JobReader
from differsum_core.network.encoded_jobs import EncodedJob, EncodedSearch, EncodedSummary, encode_jobs
from differsum_core.network.inputs import EncodedDocument
from differsum_core.network.precision import Precision, resolve_precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.search import Progress
from modeling_differsum import DifferSumModel

# Without a `batch_size`, documents are gathered up to this many documents, or this many characters.
_CPU_BATCH, _ACCELERATOR_BATCH = (64, 131_072), (512, 1_048_576)


class DifferSumPipeline(Pipeline):
    """Summarizes documents of any length. Options go to the constructor or to the call; see `__call__`."""

    model: DifferSumModel
    _load_tokenizer = True  # type: ignore[assignment]
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, model: Any, tokenizer: Any = None, device: Any = None, **kwargs: Any) -> None:
        if tokenizer is None:
            raise ValueError("The pipeline needs the model's tokenizer. Pass tokenizer=..., or the model's folder.")
        if model.config.model_type != "differsum":
            raise ValueError(f"This task needs a DifferSum checkpoint, not a {model.config.model_type} model.")
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on
        if device is not None and torch.distributed.is_available() and torch.distributed.is_initialized():
            # Under a process group, transformers ignores `device` and runs the model where it is.
            model.to("cpu" if device == -1 else device)
        super().__init__(model.eval(), tokenizer, device=device, **kwargs)
        self.document_processor = DifferSumProcessor(tokenizer, model.config)
        self._precision, self._search_precision = Precision(), Precision()
        self._options({})

    def __call__(  # type: ignore[override]
        self,
        inputs: JobInput | Iterable[JobInput],
        *,
        batch_size: int | None = None,
        num_workers: int | None = None,
        progress: Progress = None,
        **options: Any,
    ) -> list[Result] | Iterator[Result]:
        """Returns one dict an input, in order: a list, or an iterator when `inputs` is one.

        Args:
            inputs: A string, a `Path`, a `Document`, `{"sentences": [...]}`, or any iterable of those.
                `{"text": ..., "query": ...}` has its own query, and `{"documents": [...]}` gets one summary of all.
            batch_size: Documents in a batch. By default, batches are filled by their length.
            num_workers: Above zero, a thread prepares the next batch. That is the default on a GPU.
            progress: Called with a number of tokens, each time that the model has read some.
            options: At most one of `num_sentences`, `max_words`, `max_tokens` and `ratio`; `count_tokens`; `query`;
                `selection`, one of `"reader"`, `"coverage"`, `"trigram"` and `"top"`; `by_section`;
                `return_all_sentences`; and `precision`.
        """
        settled = self._options(options)
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and (not isinstance(batch_size, int) or batch_size < 1):
            raise ValueError(f"batch_size must be a whole number of at least 1, not {batch_size!r}.")
        on_cpu = self.device.type == "cpu"
        limits = (batch_size, None) if batch_size else _CPU_BATCH if on_cpu else _ACCELERATOR_BATCH
        num_workers = self._num_workers if num_workers is None else num_workers
        prepare = prefetched if num_workers or (num_workers is None and not on_cpu) else map

        jobs = jobs_in(inputs, JobReader(settled.query, partial(settled.check, config=self.model.config)))
        results = (
            build_result(scored, settled, self.model.config)
            for batch in prepare(self._encode, batches_of(jobs, *limits))
            for scored in self._score(batch, settled.precision, progress)
        )
        return list(results) if isinstance(jobs, Sized) else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes a folder that loads with `trust_remote_code=True`."""
        self.document_processor.save_pretrained(save_directory)
        self.model.save_pretrained(save_directory, **kwargs)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_names(options)
        return options, options, options

    def _options(self, given: dict[str, Any]) -> Options:
        counter = self._postprocess_params.get("count_tokens") or self.document_processor.encoder.count_tokens
        options = Options.settle(given, self._postprocess_params | {"count_tokens": counter}, self.model.config)
        resolve_precision(options.precision, self.model)  # refuses one that this device lacks
        return options

    def preprocess(self, input_: JobInput, **options: Any) -> EncodedJob:  # type: ignore[override]
        settled = self._options(options)
        return self._encode([JobReader(settled.query, partial(settled.check, config=self.model.config))(input_)])[0]

    def _forward(self, input_tensors: EncodedJob, **options: Any) -> ScoredJob:  # type: ignore[override]
        return self._score([input_tensors], self._options(options).precision)[0]

    def postprocess(self, model_outputs: ScoredJob, **options: Any) -> Result:  # type: ignore[override]
        return build_result(model_outputs, self._options(options), self.model.config)

    def _encode(self, jobs: Sequence[Job]) -> list[EncodedJob]:
        return encode_jobs(jobs, self.document_processor.encoder)

    @torch.inference_mode()
    def _score(self, batch: Sequence[EncodedJob], precision: str, progress: Progress = None) -> list[ScoredJob]:
        precision = resolve_precision(precision, self.model.eval())
        summaries = self._score_summaries(
            [own for own in batch if isinstance(own, EncodedSummary)], precision, progress
        )
        answers = (
            scored
            for _, shared in groupby(
                (own for own in batch if isinstance(own, EncodedSearch)), lambda own: own.job.group
            )
            for scored in self._score_searches(list(shared), precision, progress)
        )
        return [ScoredJob(own.job, next(answers if own.job.query else summaries)) for own in batch]

    def _score_summaries(
        self, jobs: Sequence[EncodedSummary], precision: str, progress: Progress
    ) -> Iterator[ScoredDocument]:
        encode = self.document_processor.encoder.encode
        for own, whole in zip(jobs, self._run([own.document for own in jobs], precision, progress), strict=True):
            group = own.job.group
            topics = find_topics(group, whole)
            parts = self._run([encode(part.joined) for part in split_by_topic(group, topics)], precision, progress)
            yield merged(group, whole, topics, parts)

    def _run(self, documents: Sequence[EncodedDocument], precision: str, progress: Progress) -> list[ScoredDocument]:
        if not documents:
            return []
        inputs = self.document_processor.collate(documents).to(self.device)
        with self._precision.context(self.model.encoder, precision):
            output = self.model(**inputs, output_hidden_states=False, return_dict=True, progress=progress)
        arrays = {name: values.cpu().numpy() for name, values in output.items()}
        _check_finite(arrays["logits"], precision)
        return list(scored_documents(documents, arrays))

    def _score_searches(
        self, jobs: Sequence[EncodedSearch], precision: str, progress: Progress
    ) -> list[ScoredDocument]:
        """These jobs share their text."""
        group, text, search = jobs[0].job.group, jobs[0].text, self.model.search
        assert search is not None, "Options.check refuses a query to a model that has no search"
        if not group.joined.spans:
            return [ScoredDocument(group.joined, text.ngrams, np.zeros(0))] * len(jobs)
        with self._search_precision.context(search.encoder, precision):
            features, embeddings = search.features(
                text, [own.query for own in jobs], self.model.get_input_embeddings(), progress
            )
        logits = [_check_finite(search.logits(own).cpu().numpy(), precision) for own in features]
        owners = group.owners if len(group.documents) > 1 else None
        return [ScoredDocument(group.joined, text.ngrams, own, embeddings=embeddings, owners=owners) for own in logits]


def _check_finite(logits: Floats, precision: str) -> Floats:
    if not np.isfinite(logits).all():
        raise FloatingPointError(f'The model gave scores that are not finite in {precision}. Try precision="fp32".')
    return logits

"""The `extractive-summarization` pipeline: documents in, verbatim sentences with offsets out."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import partial
from typing import Any

import torch
from transformers import Pipeline

from differsum_core.batching import batches_of, jobs_in, prefetched
from differsum_core.choosing.options import Options, check_names
from differsum_core.choosing.results import Result, ScoredJob, build_result
from differsum_core.jobs import Job, JobInput, JobReader
from differsum_core.network.encoded_jobs import EncodedJob, encode_jobs
from differsum_core.network.precision import Precision, resolve_precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.scoring import Scorer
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
        self._int8_weights = Precision(), Precision()  # the summarizer's encoder, and the search's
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

        jobs = jobs_in(inputs, self._job_reader(settled))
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

    def _job_reader(self, options: Options) -> JobReader:
        return JobReader(options.query, partial(options.check, config=self.model.config))

    def preprocess(self, input_: JobInput, **options: Any) -> EncodedJob:  # type: ignore[override]
        return self._encode([self._job_reader(self._options(options))(input_)])[0]

    def _forward(self, input_tensors: EncodedJob, **options: Any) -> ScoredJob:  # type: ignore[override]
        return self._score([input_tensors], self._options(options).precision)[0]

    def postprocess(self, model_outputs: ScoredJob, **options: Any) -> Result:  # type: ignore[override]
        return build_result(model_outputs, self._options(options), self.model.config)

    def _encode(self, jobs: Sequence[Job]) -> list[EncodedJob]:
        return encode_jobs(jobs, self.document_processor.encoder)

    def _score(self, batch: Sequence[EncodedJob], precision: str, progress: Progress = None) -> list[ScoredJob]:
        precision = resolve_precision(precision, self.model)
        return Scorer(self.model.eval(), self.document_processor, *self._int8_weights, precision, progress)(batch)

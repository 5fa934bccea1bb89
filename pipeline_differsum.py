"""The `extractive-summarization` pipeline: documents in, verbatim sentences with offsets out."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from transformers import Pipeline

from differsum_core.batching import BatchLimits
from differsum_core.choosing.options import Options, check_names
from differsum_core.choosing.results import Result, ScoredJob, build_result
from differsum_core.jobs import JobInput
from differsum_core.network.encoded_jobs import EncodedJob, encode_jobs
from differsum_core.network.engine import Progress
from differsum_core.network.precision import Precision, resolve_precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.scoring import Scorer
from differsum_core.network.torch_engine import TorchEngine
from differsum_core.summarizing import job_reader, summarize
from modeling_differsum import DifferSumModel


class DifferSumPipeline(Pipeline):
    """Summarizes documents of any length. Make one with `pipeline("extractive-summarization")`.

    Args:
        model: A `DifferSumModel`.
        tokenizer: That model's tokenizer.
        device: Where the model runs, such as `"cpu"` or `"cuda:0"`. By default, the best device there is.
        kwargs: Defaults for the options of `__call__`, and the other arguments of transformers' `Pipeline`.

    Raises:
        ValueError: The model is not a DifferSum one, the tokenizer is missing, or an option is wrong.
    """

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
        self._formats = Precision()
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
        """Chooses the sentences that sum up each input, or that answer a query.

        Args:
            inputs: One input, or any iterable of them. An input is a string, a `Path`, a `Document` or
                `{"sentences": [...]}`. `{"documents": [...]}` gets one summary of several documents, and
                `{"text": ..., "query": ...}` gives a document its own query.
            batch_size: How many inputs the model reads at a time. By default, their length decides.
            num_workers: Above zero, a thread prepares the next batch. That is the default on a GPU.
            progress: Called with a number of tokens, each time that the model has read some.
            options: Any of those below. Give at most one of the four lengths; with none, the model picks.

        Keyword Args:
            num_sentences: The summary has exactly this many sentences.
            max_words: The summary has at most this many words.
            max_tokens: The summary has at most this many tokens.
            ratio: The summary has this share of the sentences.
            count_tokens: Takes a string and returns its number of tokens. By default, the model's tokenizer counts.
            query: A question or a topic. Only sentences that bear on it are chosen.
            selection: `"reader"`, `"coverage"`, `"trigram"` or `"top"`. The checkpoint holds the default.
            by_section: Whether to give a sentence or two for each main heading, under the key `"sections"`.
            return_all_sentences: Whether to add every sentence with its score, under the key `"all_sentences"`.
            precision: `"auto"`, `"fp32"`, `"int8"`, `"bf16"` or `"fp16"`.

        Returns:
            A list with one dict for each input, in order; an iterator if `inputs` is one. Each dict has
            `"summary_text"` and `"sentences"`. A sentence has `index`, `text`, `start`, `end` and `score`, and where
            they are known, `document`, `page`, `section`, `time` and `speaker`.

        Raises:
            TypeError: An input is of a kind that cannot be summarized.
            ValueError: An option is wrong, a document is too large, or a file cannot be read.
            OSError: A file cannot be opened.
        """
        settled, on_cpu = self._options(options), self.device.type == "cpu"
        limits = BatchLimits.of(self._batch_size if batch_size is None else batch_size, on_cpu)
        num_workers = self._num_workers if num_workers is None else num_workers
        prefetch = not on_cpu if num_workers is None else num_workers > 0
        return summarize(inputs, settled, self._scorer(settled, progress), limits, prefetch)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes a whole checkpoint, which also loads without this package under `trust_remote_code=True`.

        Args:
            save_directory: The folder. It is made if it is missing.
            kwargs: Passed to the model's `save_pretrained`.

        Raises:
            NotADirectoryError: `save_directory` is a file.
        """
        self.document_processor.save_pretrained(save_directory)
        self.model.save_pretrained(save_directory, **kwargs)

    def engine(self, precision: str | None = None) -> TorchEngine:
        """What runs the model, by default in the constructor's precision."""
        precision = resolve_precision(precision or self._options({}).precision, self.model)
        return TorchEngine(self.model.eval(), precision, self._formats)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_names(options)
        return options, options, options

    def _options(self, given: dict[str, Any]) -> Options:
        counter = self._postprocess_params.get("count_tokens") or self.document_processor.encoder.count_tokens
        options = Options.settle(given, self._postprocess_params | {"count_tokens": counter}, self.model.config)
        resolve_precision(options.precision, self.model)  # refuses one that this device lacks
        return options

    def _scorer(self, options: Options, progress: Progress = None) -> Scorer:
        return Scorer(self.engine(options.precision), self.document_processor.encoder, progress)

    def preprocess(self, input_: JobInput, **options: Any) -> EncodedJob:  # type: ignore[override]
        job = job_reader(self._options(options), self.model.config)(input_)
        return encode_jobs([job], self.document_processor.encoder)[0]

    def _forward(self, input_tensors: EncodedJob, **options: Any) -> ScoredJob:  # type: ignore[override]
        return self._scorer(self._options(options))([input_tensors])[0]

    def postprocess(self, model_outputs: ScoredJob, **options: Any) -> Result:  # type: ignore[override]
        return build_result(model_outputs, self._options(options), self.model.config)

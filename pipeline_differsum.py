"""The `extractive-summarization` pipeline: documents in, verbatim sentences with offsets out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np
import torch
from transformers import Pipeline

from differsum_core.batching import batches_of, document_of, documents_in, prefetched
from differsum_core.choosing.options import Options, check_names
from differsum_core.choosing.results import Result, build_result
from differsum_core.choosing.scores import ScoredDocument, scored_documents
from differsum_core.network.inputs import EncodedDocument
from differsum_core.network.precision import Precision, resolve_precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.text.document import DocumentInput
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
        self._precision = Precision()
        self._options({})

    def __call__(  # type: ignore[override]
        self,
        inputs: DocumentInput | Iterable[DocumentInput],
        *,
        batch_size: int | None = None,
        num_workers: int | None = None,
        progress: Callable[[int], Any] | None = None,
        **options: Any,
    ) -> list[Result] | Iterator[Result]:
        """Returns one dict a document, in order: a list, or an iterator when `inputs` is one.

        Args:
            inputs: A string, a `Path`, a `Document`, `{"sentences": [...]}`, or any iterable of those.
            batch_size: Documents in a batch. By default, batches are filled by their length.
            num_workers: Above zero, a thread prepares the next batch. That is the default on a GPU.
            progress: Called with a number of tokens, each time that the model has read some.
            options: At most one of `num_sentences`, `max_words` and `ratio`; `selection`, one of
                `"reader"`, `"coverage"`, `"trigram"` and `"top"`; `by_section`;
                `return_all_sentences`; and `precision`.
        """
        precision = self._options(options).precision
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and (not isinstance(batch_size, int) or batch_size < 1):
            raise ValueError(f"batch_size must be a whole number of at least 1, not {batch_size!r}.")
        on_cpu = self.device.type == "cpu"
        limits = (batch_size, None) if batch_size else _CPU_BATCH if on_cpu else _ACCELERATOR_BATCH
        num_workers = self._num_workers if num_workers is None else num_workers
        prepare = prefetched if num_workers or (num_workers is None and not on_cpu) else map

        documents = documents_in(inputs)
        results = (
            self.postprocess(scored, **options)
            for batch in prepare(lambda batch: list(map(self.preprocess, batch)), batches_of(documents, *limits))
            for scored in self._score(batch, precision, progress)
        )
        return list(results) if isinstance(documents, Sized) else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes a folder that loads with `trust_remote_code=True`."""
        self.document_processor.save_pretrained(save_directory)
        self.model.save_pretrained(save_directory, **kwargs)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_names(options)
        return {}, options, options

    def _options(self, given: dict[str, Any]) -> Options:
        options = Options.settle(given, self._postprocess_params, self.model.config)
        resolve_precision(options.precision, self.model)  # refuses one that this device lacks
        return options

    def preprocess(self, input_: DocumentInput, **_: Any) -> EncodedDocument:  # type: ignore[override]
        return self.document_processor.encoder.encode(document_of(input_))

    def _forward(self, input_tensors: EncodedDocument, **options: Any) -> ScoredDocument:  # type: ignore[override]
        return self._score([input_tensors], self._options(options).precision)[0]

    def postprocess(self, model_outputs: ScoredDocument, **options: Any) -> Result:  # type: ignore[override]
        config = self.model.config
        return build_result(model_outputs, Options.settle(options, self._postprocess_params, config), config)

    def _score(
        self, batch: Sequence[EncodedDocument], precision: str, progress: Callable[[int], Any] | None = None
    ) -> list[ScoredDocument]:
        inputs = self.document_processor.collate(batch).to(self.device)
        precision = resolve_precision(precision, self.model)
        with torch.inference_mode(), self._precision.context(self.model, precision):
            output = self.model.eval()(**inputs, output_hidden_states=False, return_dict=True, progress=progress)
        arrays = {name: values.cpu().numpy() for name, values in output.items()}
        if not np.isfinite(arrays["logits"]).all():
            raise FloatingPointError(f'The model gave scores that are not finite in {precision}. Try precision="fp32".')
        return list(scored_documents(batch, arrays))

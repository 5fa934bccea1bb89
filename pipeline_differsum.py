"""The `extractive-summarization` pipeline: documents in, verbatim sentences with offsets out."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set, Sized
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import Any

import torch
from transformers import Pipeline

from .configuration_differsum import SELECTIONS
from .coverage_differsum import ReferenceForecast
from .precision_differsum import Precision, resolve_precision
from .processing_differsum import DifferSumProcessor, EncodedDocument
from .selection_differsum import Length, ScoredDocument, select
from .sentences_differsum import Document, DocumentInput, check_document
from .words_differsum import WORD, word_spans

Result = dict[str, Any]

_LENGTH_OPTIONS = tuple(option.name for option in fields(Length))
_OPTIONS = (*_LENGTH_OPTIONS, "selection", "return_all_sentences", "precision")
_USE_LENGTH = "Set the length with num_sentences, max_words or ratio."
_GENERATION_ADVICE = {
    **dict.fromkeys(("max_length", "min_length", "max_new_tokens", "min_new_tokens", "length_penalty"), _USE_LENGTH),
    **dict.fromkeys(
        ("do_sample", "num_beams", "temperature", "top_k", "top_p", "no_repeat_ngram_size", "repetition_penalty"),
        f"Remove it; selection, one of {SELECTIONS}, decides how sentences are chosen.",
    ),
    "truncation": "Remove it; the whole document is always read.",
}
# Without a `batch_size`, documents are gathered up to this many tokens, or this many documents.
_CPU_BATCH, _ACCELERATOR_BATCH = (32_768, 64), (262_144, 512)


@dataclass(frozen=True)
class _Options:
    length: Length
    selection: str
    return_all_sentences: bool
    precision: str


class DifferSumPipeline(Pipeline):
    """Summarizes documents of any length. Options go to the constructor or to the call; see `__call__`."""

    model: Any  # a DifferSumModel, whose file imports this one
    _load_tokenizer = True  # type: ignore[assignment]
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if tokenizer is None:
            raise ValueError("The pipeline needs the model's tokenizer. Pass tokenizer=..., or the model's folder.")
        if model.config.model_type != "differsum":
            raise ValueError(f"This task needs a DifferSum checkpoint, not a {model.config.model_type} model.")
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on
        super().__init__(model.eval(), tokenizer, **kwargs)
        self.document_processor = DifferSumProcessor(tokenizer, model.config)
        self._precision = Precision()
        self._options({})

    def __call__(  # type: ignore[override]
        self,
        inputs: DocumentInput | Iterable[DocumentInput],
        *,
        batch_size: int | None = None,
        num_workers: int | None = None,
        **options: Any,
    ) -> list[Result] | Iterator[Result]:
        """Returns one dict a document, in order: a list, or an iterator when `inputs` has no length.

        Args:
            inputs: A string, `{"sentences": [...]}`, or any iterable of those.
            batch_size: Documents in a batch. By default, batches are filled by their number of tokens.
            num_workers: Above zero, a thread prepares the next batch. That is the default on a GPU.
            options: At most one of `num_sentences`, `max_words` and `ratio`; `selection`, one of
                `"coverage"`, `"trigram"` and `"top"`; `return_all_sentences`; and `precision`.
        """
        settled = self._options(options)
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and (not isinstance(batch_size, int) or batch_size < 1):
            raise ValueError(f"batch_size must be a whole number of at least 1, not {batch_size!r}.")
        batches = self._batches(_documents_in(inputs), batch_size)
        num_workers = self._num_workers if num_workers is None else num_workers
        if num_workers or (num_workers is None and self.device.type != "cpu"):
            batches = _prefetch(batches)
        results = (
            self.postprocess((document, scored), options=settled)
            for batch in batches
            for document, scored in zip(batch, self._forward(batch, precision=settled.precision), strict=True)
        )
        return list(results) if isinstance(inputs, Sized) else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes a folder that loads with `trust_remote_code=True`. The model brings the code along."""
        if os.path.isfile(save_directory):
            raise NotADirectoryError(f"{save_directory} is a file. Give a folder.")
        self.model.save_pretrained(save_directory, **kwargs)
        self.document_processor.tokenizer.save_pretrained(save_directory)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        for name in options:
            if name in _GENERATION_ADVICE:
                raise ValueError(f"{name} is for models that generate text. {_GENERATION_ADVICE[name]}")
            if name not in _OPTIONS:
                raise ValueError(f"Unknown option {name!r}. Use {', '.join(_OPTIONS)} or batch_size.")
        return {}, {}, options

    def _options(self, given: dict[str, Any]) -> _Options:
        defaults, given = self._postprocess_params, self._sanitize_parameters(**given)[2]
        # A call's length replaces the constructor's, whichever way each is put.
        lengths = given if given.keys() & set(_LENGTH_OPTIONS) else defaults
        options = {name: value for name, value in (*defaults.items(), *given.items()) if value is not None}
        selection = options.get("selection", self.model.config.selection)
        if selection not in SELECTIONS:
            raise ValueError(f"selection must be one of {SELECTIONS}, not {selection!r}.")
        if selection == "coverage" and not self.model.config.coverage_head:
            raise ValueError('This model has no coverage head. Use selection="trigram" or "top".')
        return_all = options.get("return_all_sentences", False)
        if not isinstance(return_all, bool):
            raise ValueError(f"return_all_sentences must be True or False, not {return_all!r}.")
        length = Length(**{name: lengths.get(name) for name in _LENGTH_OPTIONS})
        return _Options(length, selection, return_all, resolve_precision(options.get("precision", "auto"), self.model))

    def preprocess(self, input_: DocumentInput, **_: Any) -> EncodedDocument:  # type: ignore[override]
        return self.document_processor.encode(Document.of(input_))

    def _batches(self, documents: Iterable[DocumentInput], batch_size: int | None) -> Iterator[list[EncodedDocument]]:
        most_tokens, most_documents = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        batch: list[EncodedDocument] = []
        tokens = 0
        try:
            for document in documents:
                batch.append(self.preprocess(document))
                tokens += len(batch[-1].arrays["input_ids"])
                if len(batch) == (batch_size or most_documents) or (batch_size is None and tokens >= most_tokens):
                    yield batch
                    batch, tokens = [], 0
        except Exception:
            yield batch  # a stream cannot be read again, so what came before its fault is delivered first
            raise
        yield batch

    def _forward(  # type: ignore[override]
        self, input_tensors: Sequence[EncodedDocument], precision: str = "fp32"
    ) -> list[ScoredDocument | None]:
        """Scores a batch. A document without sentences has no scores."""
        readable = [encoded for encoded in input_tensors if encoded.document.spans]
        if not readable:
            return [None] * len(input_tensors)
        batch = self.document_processor.collate(readable).to(self.device)
        with torch.inference_mode(), self._precision.context(self.model, precision):
            output = self.model.eval()(**batch)
        forecasts: Sequence[ReferenceForecast | None] = [None] * len(readable)
        if output.log_lengths is not None:
            forecasts = [
                ReferenceForecast(unigrams.numpy(), bigrams.numpy(), length)
                for unigrams, bigrams, length in zip(
                    output.unigram_logits.sigmoid().cpu().split(batch["document_unigrams"].tolist()),
                    output.bigram_logits.sigmoid().cpu().split(batch["document_bigrams"].tolist()),
                    output.log_lengths.exp().clamp(1, 1e6).tolist(),
                    strict=True,
                )
            ]
        if not output.logits.isfinite().all():
            raise FloatingPointError(f'The model gave scores that are not finite in {precision}. Try precision="fp32".')
        scored = (
            ScoredDocument(encoded.document.sentences, encoded.ngrams, logits[: len(encoded.document.spans)], forecast)
            for encoded, logits, forecast in zip(readable, output.logits.cpu().numpy(), forecasts, strict=True)
        )
        return [next(scored) if encoded.document.spans else None for encoded in input_tensors]

    def postprocess(  # type: ignore[override]
        self, model_outputs: tuple[EncodedDocument, ScoredDocument | None], options: _Options
    ) -> Result:
        encoded, scored = model_outputs
        text, spans = encoded.document.text, encoded.document.spans
        scores = [] if scored is None else torch.from_numpy(scored.logits).sigmoid().tolist()

        def entry(index: int, max_words: int | None = None) -> dict[str, Any]:
            start, end = _shorten(text, *spans[index], max_words)
            return {"index": index, "text": text[start:end], "start": start, "end": end, "score": scores[index]}

        chosen = [] if scored is None else select(scored, options.length, options.selection, self.model.config)
        sentences = [entry(index, options.length.max_words) for index in chosen]
        result = {"summary_text": " ".join(sentence["text"] for sentence in sentences), "sentences": sentences}
        if options.return_all_sentences:
            result["all_sentences"] = [entry(index) for index in range(len(spans))]
        return result


def _shorten(text: str, start: int, end: int, max_words: int | None) -> tuple[int, int]:
    """A sentence that does not fit is cut to `max_words`, from its first real word."""
    if max_words is None or len(words := word_spans(text[start:end])) <= max_words:
        return start, end
    first = next((place for place, (a, b) in enumerate(words) if WORD.search(text, start + a, start + b)), 0)
    kept = words[first : first + max_words]
    return start + kept[0][0], start + kept[-1][1]


def _documents_in(inputs: Any) -> Iterable[DocumentInput]:
    is_collection = isinstance(inputs, Iterable | torch.utils.data.Dataset)
    if not is_collection or isinstance(inputs, str | bytes | bytearray | Mapping):
        check_document(inputs)
        return [inputs]
    if isinstance(inputs, Set):
        raise TypeError("A set has no order to return results in. Give a list.")
    if hasattr(inputs, "columns"):
        raise TypeError(f'Give one column of the {type(inputs).__name__}, such as table["text"].')

    def checked() -> Iterator[DocumentInput]:
        items = inputs if isinstance(inputs, Iterable) else (inputs[index] for index in range(len(inputs)))
        for number, document in enumerate(items):
            check_document(document, f"Document {number}")
            yield document

    # A list is checked whole, so that a bad last item does not waste the work on the rest.
    return list(checked()) if isinstance(inputs, Sized) else checked()


def _prefetch(batches: Iterator[list[EncodedDocument]]) -> Iterator[list[EncodedDocument]]:
    with ThreadPoolExecutor(1) as worker:
        upcoming = worker.submit(next, batches, None)
        while (batch := upcoming.result()) is not None:
            upcoming = worker.submit(next, batches, None)
            yield batch

"""The pipeline's counterpart without torch."""

from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from differsum_core.batching import BatchLimits
from differsum_core.choosing.options import Options
from differsum_core.choosing.results import Result
from differsum_core.graphs.manifest import Manifest
from differsum_core.graphs.onnx_engine import OnnxEngine
from differsum_core.network.engine import Engine, Progress
from differsum_core.network.inputs import InputEncoder
from differsum_core.network.scoring import Scorer
from differsum_core.network.tokenizing import SpecialIds
from differsum_core.settings import ModelSettings
from differsum_core.summarizing import summarize

GRAPH_PRECISIONS = ("auto", "fp32", "int8")


class OnnxSummarizer:
    """Takes the pipeline's inputs and options, and gives its results. The precision is fixed as it loads."""

    def __init__(
        self, checkpoint: Path, manifest: Manifest, precision: str, threads: int, for_books: Callable[[], Engine]
    ) -> None:
        self._config = config = cast(ModelSettings, SimpleNamespace(**manifest.settings))
        if precision == "auto":
            precision = "int8" if config.int8_on_cpu else "fp32"
        self._engine = OnnxEngine(checkpoint, manifest, precision, threads, for_books)
        tokenizer = (checkpoint / "tokenizer.json").read_text(encoding="utf-8")
        self._encoder = InputEncoder(tokenizer, SpecialIds(**manifest.special_ids), config)

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, progress: Progress = None, **options: Any
    ) -> list[Result] | Iterator[Result]:
        settled = Options.settle(options, {"count_tokens": self._encoder.count_tokens}, self._config)
        scorer = Scorer(self._engine, self._encoder, progress)
        return summarize(inputs, settled, scorer, BatchLimits.of(batch_size, on_cpu=True))

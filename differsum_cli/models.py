"""Which checkpoint summarizes a text, and on which engine."""

import argparse
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from differsum_core.graphs.manifest import Manifest
from differsum_core.graphs.onnx_summarizer import GRAPH_PRECISIONS, OnnxSummarizer
from differsum_core.text.document import Document
from differsum_core.text.language import is_english

from .arguments import checkpoint_named, summary_options
from .imports import import_quickly


class Models:
    """Loads each checkpoint when it is first needed. `threads` is for ONNX Runtime, and zero leaves it to choose."""

    def __init__(self, args: argparse.Namespace, threads: int) -> None:
        self._args, self._threads = args, threads
        self._pipeline = cache(lambda name: import_quickly("differsum_cli.pipelines").load_pipeline(name, args))
        self.summarizer = cache(self._load)

    def name_for(self, documents: Sequence[Document], query: str | None) -> str:
        if self._args.model:
            return self._args.model
        return "default" if is_english(query or "") and all(own.is_english for own in documents) else "fast"

    @property
    def runs_without_torch(self) -> bool:
        return self._manifest(self._args.model) is not None

    @property
    def runs_on_cpu(self) -> bool:
        return self.runs_without_torch or self._pipeline(self.name_for([], None)).device.type == "cpu"

    def check(self) -> None:
        """Refuses a wrong model or a wrong flag before any file is read."""
        self.summarizer(self.name_for([], None))([])

    def _manifest(self, name: str | None) -> Manifest | None:
        suits_graphs = self._args.device in (None, "cpu") and self._args.precision in GRAPH_PRECISIONS
        return Manifest.read(Path(checkpoint_named(name))) if suits_graphs else None

    def _load(self, name: str) -> Callable[..., Any]:
        if (manifest := self._manifest(name)) is None:
            return self._pipeline(name)
        args, folder = self._args, Path(checkpoint_named(name))
        summarizer = OnnxSummarizer(
            folder, manifest, args.precision, self._threads, lambda: self._pipeline(name).engine()
        )
        return partial(summarizer, batch_size=args.batch_size, **summary_options(args))

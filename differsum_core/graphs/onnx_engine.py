"""Runs a checkpoint's graphs on ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import safe_open

from differsum_core.arrays import Floats, Ints
from differsum_core.graphs.manifest import GRAPHS_FOLDER, Manifest
from differsum_core.network.engine import Engine, Progress, by_document
from differsum_core.network.inputs import EncodedDocument, collate
from differsum_core.network.padding import padded_groups, similar_runs, token_budget
from differsum_core.settings import WEIGHTS_FILE

# A graph has no loops, so it holds several copies of a document's token states at once. This many take about 1.5 GB.
MOST_STATE_VALUES = 64_000_000
_SLOWER_FUSED = {"SkipLayerNormFusion"}  # the fused operator takes several times as long as its two parts


class OnnxEngine:
    """`for_books` gives the engine for a document that is too long for a graph. There, its start-up hardly shows."""

    def __init__(
        self, checkpoint: Path, manifest: Manifest, precision: str, threads: int, for_books: Callable[[], Engine]
    ) -> None:
        self.precision = precision
        self._checkpoint, self._manifest, self._threads, self._for_books = checkpoint, manifest, threads, for_books
        self._weights = safe_open(checkpoint / WEIGHTS_FILE, "numpy")
        self._words = self._weights.get_tensor(manifest.word_embeddings)
        self._budget = partial(token_budget, manifest.width, True)
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}

    def summary_outputs(self, documents: Sequence[EncodedDocument], progress: Progress) -> list[Mapping[str, Floats]]:
        outputs: dict[int, Mapping[str, Floats]] = {}
        for numbers in similar_runs([len(own.document.spans) for own in documents], self._budget("documents")):
            outputs.update(zip(numbers, self._group_outputs([documents[n] for n in numbers], progress), strict=True))
        return [outputs[number] for number in range(len(documents))]

    def word_vectors(self, ids: Ints) -> Floats:
        return self._words[ids].astype(np.float32)

    def search_states(self, ids: Ints, window_lengths: Ints, progress: Progress) -> Floats:
        return self._states("search_encoder", ids, window_lengths, self._budget("sentences"), progress)

    def products(self, rows: Floats, others: Floats) -> Floats:
        return rows @ others.T

    def search_logits(self, features: Floats) -> Floats:
        return self._run("search_head", {"features": features})["logits"]

    def _group_outputs(self, documents: list[EncodedDocument], progress: Progress) -> Sequence[Mapping[str, Floats]]:
        inputs = collate(documents)
        if len(inputs["input_ids"]) * self._manifest.width > MOST_STATE_VALUES:
            return self._for_books().summary_outputs(documents, progress)
        # Each alone, because in int8 all that is run together shares one rounding.
        states = np.concatenate(
            [
                self._states("encoder", own.arrays["input_ids"], own.arrays["window_lengths"], self._budget(), progress)
                for own in documents
            ]
        )
        return by_document(documents, self._run("summarizer", inputs | {"token_states": states}))

    def _states(self, encoder: str, ids: Ints, window_lengths: Ints, budget: int, progress: Progress) -> Floats:
        states = np.empty((len(ids), self._manifest.width), np.float32)
        for places, mask in padded_groups(window_lengths, budget):
            inputs = {"word_vectors": self.word_vectors(ids[places]), "mask": mask}
            states[places[mask]] = self._run(f"{encoder}_{self.precision}", inputs)["states"][mask]
            if progress is not None:
                progress(int(mask.sum()))
        return states

    def _run(self, graph: str, arrays: Mapping[str, np.ndarray]) -> dict[str, Floats]:
        if graph not in self._sessions:
            self._sessions[graph] = self._load(graph)
        session = self._sessions[graph]
        outputs = session.run(None, {wanted.name: arrays[wanted.name] for wanted in session.get_inputs()})
        return {output.name: values for output, values in zip(session.get_outputs(), outputs, strict=True)}

    def _load(self, graph: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = graph != "summarizer"  # an arena would keep all that the longest document took
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or idle graphs take the cores
        names = self._manifest.weights[graph]
        weights = [self._weights.get_tensor(name).astype(np.float32, copy=False) for name in names]
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights))
        options.add_external_initializers(names, values)
        path = self._checkpoint / GRAPHS_FOLDER / f"{graph}.onnx"
        return onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSED
        )

"""Adds to a checkpoint's folder the graphs with which the command runs it without torch."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import get_type_hints

import numpy as np
import onnx
import torch
from safetensors import safe_open
from torch import Tensor, nn

from differsum_core.bundled import SAMPLE_ARTICLE
from differsum_core.graphs.manifest import GRAPHS_FOLDER, Manifest, is_graphs_folder
from differsum_core.graphs.onnx_summarizer import OnnxSummarizer
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.search_features import NUM_SEARCH_FEATURES
from differsum_core.network.token_states import encode_windows
from differsum_core.settings import WEIGHTS_FILE, ModelSettings
from modeling_differsum import DifferSumModel
from pipeline_differsum import DifferSumPipeline

from .int8 import use_int8
from .tracing import trace, without_weights

_WITH_ATTENTION = 23  # this opset's one operator is faster, but refuses the document Transformer's mask

Graphs = Iterator[tuple[str, onnx.ModelProto]]


def export_graphs(checkpoint: Path) -> Path:
    """Writes the graphs, in place of any earlier ones, and returns their folder."""
    folder = checkpoint / GRAPHS_FOLDER
    if folder.exists() and not (folder.is_dir() and is_graphs_folder(folder)):
        raise ValueError(f"{folder} holds something else than exported graphs. Move it away.")
    stored = _stored_weights(checkpoint)
    model = DifferSumModel.from_pretrained(checkpoint, dtype=torch.float32).eval()
    processor, words = DifferSumProcessor.from_pretrained(checkpoint), model.get_input_embeddings().weight
    graphs = dict(_graphs_of(model, processor, stored))
    manifest = Manifest(
        weights={
            name: [own.name for own in graph.graph.initializer if own.name in stored] for name, graph in graphs.items()
        },
        word_embeddings=next(name for name, weight in model.named_parameters() if weight is words),
        width=model.config.encoder_config.hidden_size,
        settings={name: getattr(model.config, name) for name in get_type_hints(ModelSettings)},
        special_ids=asdict(processor.encoder.special),
    )
    with tempfile.TemporaryDirectory(dir=checkpoint) as scratch:
        (staging := Path(scratch, GRAPHS_FOLDER)).mkdir()
        for name, graph in graphs.items():
            (staging / f"{name}.onnx").write_bytes(graph.SerializeToString())
        manifest.write(checkpoint, staging)
        shutil.rmtree(folder, ignore_errors=True)
        staging.rename(folder)
    try:
        _check_graphs(checkpoint, manifest, DifferSumPipeline(model, processor.tokenizer, device="cpu"))
    except Exception as error:  # ONNX Runtime's errors are of no built-in kind
        shutil.rmtree(folder)
        raise ValueError(f"This model does not export correctly, so it will go on running on torch: {error}") from error
    return folder


def _check_graphs(checkpoint: Path, manifest: Manifest, on_torch: DifferSumPipeline) -> None:
    """On inputs of other sizes than those that were traced."""
    on_graphs = OnnxSummarizer(checkpoint, manifest, "fp32", 0, on_torch.engine)
    paragraphs = Path(SAMPLE_ARTICLE).read_text(encoding="utf-8").split("\n\n")
    for query in [None, "ferries"] if on_torch.model.search else [None]:
        found, expected = (
            [
                sentence["score"]
                for result in summarize(paragraphs, query=query, precision="fp32", return_all_sentences=True)
                for sentence in result["all_sentences"]
            ]
            for summarize in (on_graphs, on_torch)
        )
        if not np.allclose(found, expected, atol=1e-3):
            raise ValueError("the graphs give other scores than the model.")


def _stored_weights(checkpoint: Path) -> set[str]:
    if not (checkpoint / WEIGHTS_FILE).is_file():
        raise ValueError(f"{checkpoint} has no {WEIGHTS_FILE}. Give a folder from the trainer or save_pretrained.")
    with safe_open(checkpoint / WEIGHTS_FILE, "numpy") as weights:
        names = set(weights.keys())
        if any(weights.get_slice(name).get_dtype() == "BF16" for name in names):
            raise ValueError(f"{checkpoint} stores its weights in bfloat16. Save them in float32 or float16.")
    return names


def _graphs_of(model: DifferSumModel, processor: DifferSumProcessor, stored: set[str]) -> Graphs:
    yield from _encoder_graphs(model, model.encoder, "encoder", stored)
    yield "summarizer", _summarizer_graph(model, processor, stored)
    if (search := model.search) is not None:
        yield from _encoder_graphs(model, search.encoder, "search_encoder", stored)
        inputs = {"features": torch.zeros(3, NUM_SEARCH_FEATURES)}
        traced = trace(model, lambda features: search.head(features).logits, inputs, ["logits"])
        yield "search_head", without_weights(traced, stored)


def _encoder_graphs(model: DifferSumModel, encoder: nn.Module, name: str, stored: set[str]) -> Graphs:
    def states(word_vectors: Tensor, mask: Tensor) -> Tensor:
        return encode_windows(encoder, word_vectors, mask)

    mask = torch.arange(4) < torch.tensor([[4], [3], [2]])
    inputs = {"word_vectors": model.get_input_embeddings()(mask.long()).detach(), "mask": mask}
    traced = trace(model, states, inputs, ["states"], free_axes=(0, 1), opset=_WITH_ATTENTION)
    yield f"{name}_fp32", without_weights(traced, stored)
    use_int8(traced, stored)
    yield f"{name}_int8", without_weights(traced, stored)


def _summarizer_graph(model: DifferSumModel, processor: DifferSumProcessor, stored: set[str]) -> onnx.ModelProto:
    """All that comes after the encoder."""
    article = Path(SAMPLE_ARTICLE).read_text(encoding="utf-8")
    inputs = dict(processor([article, article[:400]]))
    inputs["token_states"] = torch.ones(len(inputs["input_ids"]), model.config.encoder_config.hidden_size)
    outputs = [name for name in model(**inputs, return_dict=True) if name != "sentence_mask"]

    def scores(**given: Tensor) -> list[Tensor]:
        output = model(**given, return_dict=True)
        return [output[name] for name in outputs]

    return without_weights(trace(model, scores, inputs, outputs), stored)

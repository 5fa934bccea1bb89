"""Adds the search head's input to each example. The encoder under it is frozen, so it reads each document once."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from datasets import Dataset
from datasets.fingerprint import Hasher
from transformers import BatchFeature

from differsum_core.network.precision import Precision, resolve_precision
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.network.search_features import NUM_SEARCH_FEATURES
from differsum_core.network.search_inputs import Query, SearchedText
from differsum_core.network.search_matches import match
from differsum_core.network.torch_engine import TorchEngine
from differsum_core.text.groups import Group
from modeling_differsum import DifferSumModel

from .examples import document_in

_MATCHES_VERSION = 1  # raise it when the features change, so that cached ones are made again
_NEARBY_ROWS = 50
_MOST_ASKERS = 3  # rows


def with_matches(examples: Dataset, model: DifferSumModel, processor: DifferSumProcessor) -> Dataset:
    search, words, encoder = model.eval().search, model.get_input_embeddings(), processor.encoder
    assert search is not None, "load_initial_model gives it one"
    engine, foreign = TorchEngine(model, resolve_precision("auto", model), Precision()), _foreign_queries(examples)

    def features_of(row: dict[str, Any], index: int) -> dict[str, bytes]:
        text = SearchedText.of(Group.of([document_in(row)]), encoder)
        features, _ = match(text, [Query.of(query, encoder) for query in row["queries"] + foreign[index]], engine)
        return {"features": np.stack(list(features)).astype(np.float16).tobytes()}

    weights = hashlib.sha256()
    for weight in (*search.encoder.parameters(), *words.parameters()):
        weights.update(weight.detach().cpu().numpy().tobytes())
    key = Hasher.hash(
        (_MATCHES_VERSION, examples._fingerprint, weights.hexdigest(), engine.precision, encoder.config.window_size)
    )
    return examples.map(features_of, with_indices=True, new_fingerprint=key, writer_batch_size=100, desc="Matching")


def _foreign_queries(examples: Dataset) -> list[list[str]]:
    """For each example, queries meant for other documents, which teach the head to find nothing.

    Near rows are on like topics, and so teach most. A query that many rows ask may suit any document.
    """
    queries, texts = list(examples["queries"]), list(map(hash, examples["document"]))
    times = Counter(query for own in queries for query in own)
    foreign = []
    for index, own in enumerate(queries):
        rows = range(max(0, index - _NEARBY_ROWS), min(len(queries), index + _NEARBY_ROWS + 1))
        asked = (query for row in rows if texts[row] != texts[index] for query in queries[row])
        others = [query for query in asked if times[query] <= _MOST_ASKERS and query not in own]
        drawn = np.random.default_rng(index).permutation(len(others))[: (len(own) + 1) // 2]
        foreign.append([others[place] for place in drawn])
    return foreign


def search_batch(rows: Sequence[dict[str, Any]]) -> BatchFeature:
    """The input of `SearchHead`."""
    features, labels, query_lengths, document_queries = [], [], [], []
    for row in rows:
        sentences = len(row["labels"]) // len(row["queries"])
        features.append(np.frombuffer(row["features"], np.float16).reshape(-1, NUM_SEARCH_FEATURES))
        labels.append(np.pad(np.float32(row["labels"]), (0, len(features[-1]) - len(row["labels"]))))
        document_queries.append(len(features[-1]) // sentences)
        query_lengths += [sentences] * document_queries[-1]
    batch = {
        "features": np.concatenate(features, dtype=np.float32),
        "labels": np.concatenate(labels),
        "query_lengths": query_lengths,
        "document_queries": document_queries,
        "document_weights": [row["weight"] for row in rows],
    }
    return BatchFeature(batch, tensor_type="pt")

"""Moves each example's labels halfway to a trained checkpoint's scores, which are less noisy than one reference."""

from functools import cache
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from transformers import AutoConfig
from transformers.utils import cached_file

from configuration_differsum import DifferSumConfig
from differsum_core.choosing.scores import sigmoid
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.settings import WEIGHTS_FILE
from modeling_differsum import DifferSumModel
from pipeline_differsum import DifferSumPipeline

from ..records import file_digest
from .examples import document_in

_TEACHERS_SHARE = 0.5


def with_teachers_scores(examples: Dataset, name: str, device: torch.device) -> Dataset:
    if not isinstance(AutoConfig.from_pretrained(name), DifferSumConfig):
        raise ValueError(f"--score_teacher {name} is not a DifferSum checkpoint.")
    # The digest makes `datasets` score the examples again when the weights change.
    settings = {"name": name, "device": str(device), "digest": file_digest(str(cached_file(name, WEIGHTS_FILE)))}
    return examples.map(_blend, fn_kwargs=settings, features=examples.features, desc="Scoring")


@cache
def _load(name: str, device: str, digest: str) -> DifferSumPipeline:
    tokenizer = DifferSumProcessor.from_pretrained(name).tokenizer
    with torch.random.fork_rng([]):  # a run with cached scores must draw the same numbers
        return DifferSumPipeline(DifferSumModel.from_pretrained(name), tokenizer, device=device)


def _blend(example: dict[str, Any], name: str, device: str, digest: str) -> dict[str, Any]:
    teacher, document = _load(name, device, digest), document_in(example)
    targets = {column: np.array(example[column]) for column in ("labels", "gist")}
    if document.is_english or not teacher.model.config.english_only:
        (output,) = teacher.engine().summary_outputs([teacher.document_processor.encoder.encode(document)], None)
        scores = {"labels": sigmoid(output["logits"])}
        if "gist_logits" in output:
            scores["gist"] = np.exp(output["gist_logits"] - output["gist_logits"].max())
        for column, own in scores.items():
            targets[column] += _TEACHERS_SHARE * (own - targets[column])
    return targets

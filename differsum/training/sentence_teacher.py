"""Adds a sentence encoder's embeddings of a few sentences to each example, for the model to imitate."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from transformers import AutoConfig, AutoModel, AutoTokenizer

from configuration_differsum import DifferSumConfig

from .examples import document_in

_TAUGHT_SENTENCES = 8  # of each document
_BATCH, _LONGEST = 64, 128  # sentences, tokens


def with_teachers_embeddings(examples: Dataset, name: str, config: DifferSumConfig, device: torch.device) -> Dataset:
    own, theirs = config.encoder_config.hidden_size, AutoConfig.from_pretrained(name).hidden_size
    if not config.reads_structure or own != theirs:
        raise ValueError(f"--embedding_teacher needs a model that reads structure, and a width of {own}, not {theirs}.")
    settings = {"name": name, "device": str(device)}
    return examples.map(_teach, batched=True, batch_size=64, with_indices=True, fn_kwargs=settings, desc="Embedding")


@cache
def _load(name: str, device: str) -> tuple[Any, Any]:
    return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32).to(device).eval()


def _teach(rows: dict[str, list[Any]], indices: list[int], name: str, device: str) -> dict[str, list[Any]]:
    taught, texts = [], []
    for stored, index in zip(rows["document"], indices, strict=True):
        sentences = document_in({"document": stored}).sentences
        taught.append(np.random.default_rng(index).permutation(len(sentences))[:_TAUGHT_SENTENCES])
        texts += [sentences[number].encode(errors="replace").decode() for number in taught[-1]]
    embeddings = embed(texts, name, device)
    return {"taught": taught, "embeddings": [part.tolist() for part in embeddings.split(list(map(len, taught)))]}


@torch.no_grad()
def embed(texts: Sequence[str], name: str, device: str = "cpu") -> torch.Tensor:
    tokenizer, model = _load(name, device)
    embeddings = torch.zeros(len(texts), model.config.hidden_size)
    for numbers in torch.tensor(list(map(len, texts))).argsort().split(_BATCH):
        batch = [texts[number] for number in numbers]
        inputs = tokenizer(batch, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt")
        embeddings[numbers] = mean_states(model, inputs.to(device)).cpu()
    return embeddings


def mean_states(model: Any, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """The mean of each text's token states, at unit length, as sentence-transformers has it."""
    states = model(**inputs).last_hidden_state.float()
    return torch.nn.functional.normalize((states * inputs["attention_mask"][..., None]).sum(1))

"""Runs a `DifferSumModel` on its device."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from differsum_core.arrays import Floats, Ints
from differsum_core.network.engine import Progress, by_document
from differsum_core.network.inputs import EncodedDocument, collate
from differsum_core.network.precision import Precision


@dataclass(frozen=True)
class TorchEngine:
    model: Any
    precision: str
    formats: Precision

    @torch.inference_mode()
    def summary_outputs(self, documents: Sequence[EncodedDocument], progress: Progress) -> list[dict[str, Floats]]:
        inputs = {name: self._tensor(values) for name, values in collate(documents).items()}
        with self.formats.context(self.model.encoder, self.precision):
            output = self.model(**inputs, output_hidden_states=False, return_dict=True, progress=progress)
        return by_document(documents, {name: values.cpu().numpy() for name, values in output.items()})

    @torch.inference_mode()
    def word_vectors(self, ids: Ints) -> Floats:
        return self.model.get_input_embeddings()(self._tensor(ids)).float().cpu().numpy()

    @torch.inference_mode()
    def search_states(self, ids: Ints, window_lengths: Ints, progress: Progress) -> Floats:
        search, words = self.model.search, self.model.get_input_embeddings()
        with self._search_format:
            return search.states(words(self._tensor(ids)), self._tensor(window_lengths), progress).cpu().numpy()

    @torch.inference_mode()
    def search_logits(self, features: Floats) -> Floats:
        return self.model.search.head(self._tensor(features)).logits.cpu().numpy()

    def products(self, rows: Floats, others: Floats) -> Floats:
        return (torch.from_numpy(rows) @ torch.from_numpy(others).T).numpy()

    @cached_property
    def _search_format(self) -> AbstractContextManager[Any]:
        """Made once, since it checks every weight and each query runs the encoder."""
        return self.formats.context(self.model.search.encoder, self.precision)

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, device=self.model.device)

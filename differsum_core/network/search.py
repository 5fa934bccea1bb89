"""The part of the network that scores sentences for a query: a frozen sentence encoder, and a small head.

The summarizer's own encoder has lost too much of its pretraining to match a question that is worded unlike its answer.
"""

import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import Tensor, nn
from transformers import AutoModel, PretrainedConfig
from transformers.utils import ModelOutput

from differsum_core.network.engine import Progress
from differsum_core.network.losses import answer_loss
from differsum_core.network.packing import group_mean, map_runs, run_numbers
from differsum_core.network.padding import token_budget
from differsum_core.network.search_features import NUM_SEARCH_FEATURES
from differsum_core.network.token_states import encode_windows

_HIDDEN = 128


@dataclass
class SearchOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None
    document_losses: Tensor | None = None


class SearchHead(nn.Module):
    """Weighs the matches. The sigmoid of a logit is the chance that a sentence answers its query."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(NUM_SEARCH_FEATURES, _HIDDEN),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, 1),
        )

    def forward(
        self,
        features: Tensor,
        labels: Tensor | None = None,
        query_lengths: Any = None,
        document_queries: Any = None,
        document_weights: Tensor | float = 1.0,
    ) -> SearchOutput:
        """`features` has a row for each sentence under each query. Only training needs the rest."""
        logits = self.layers(features.to(next(self.parameters()).dtype))[:, 0].float() - 4  # most answer nothing
        if labels is None:
            return SearchOutput(logits=logits)
        losses = answer_loss(logits, labels, query_lengths)
        losses = document_weights * group_mean(losses, run_numbers(document_queries), len(document_queries))
        return SearchOutput(loss=losses.mean(), logits=logits, document_losses=losses)


class DifferSumSearch(nn.Module):
    """Its encoder has no word embeddings of its own, and is lent the summarizer's."""

    def __init__(self, encoder_config: PretrainedConfig, layers: int, dropout: float) -> None:
        super().__init__()
        config = copy.deepcopy(encoder_config)
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = (config.layer_types * layers)[:layers]
        self.encoder = AutoModel.from_config(config)
        self.encoder.set_input_embeddings(None)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        self.head = SearchHead(dropout)

    def states(self, word_vectors: Tensor, window_lengths: Tensor, progress: Progress = None) -> Tensor:
        """`(tokens, width)`, for windows that lie end to end."""
        width = self.encoder.config.hidden_size
        budget = token_budget(width, word_vectors.device.type == "cpu", "sentences")
        encode = partial(encode_windows, self.encoder, progress=progress)
        # No other input shares these groups, so they need no padding to keep their rounding the same.
        return map_runs(encode, word_vectors, window_lengths, budget, width, longest=0)

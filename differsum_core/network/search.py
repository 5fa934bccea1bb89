"""The part of the network that scores sentences for a query: a frozen sentence encoder, and a small head.

The summarizer's own encoder has lost too much of its pretraining to match a question that is worded unlike its answer.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, PretrainedConfig
from transformers.utils import ModelOutput

from differsum_core.arrays import Floats
from differsum_core.network.losses import answer_loss
from differsum_core.network.packing import group_max, group_mean, group_sum, map_runs, run_numbers
from differsum_core.network.search_features import NUM_MEANING_MATCHES, NUM_SEARCH_FEATURES, rarity, search_features
from differsum_core.network.search_inputs import Query, SearchedText, Tokens

_HIDDEN = 128
_PIECE = 1024  # sentences at a time, so that a book's token states are never all in memory
_CPU_TOKEN_BUDGET, _ACCELERATOR_TOKEN_BUDGET = 768, 65536  # the first is small, since sentences differ so in length

Progress = Callable[[int], Any] | None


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


@dataclass(frozen=True)
class _ReadQuery:
    embedding: Tensor
    states: Tensor  # of its tokens, at unit length
    words: Tensor  # their word embeddings, likewise
    weights: Tensor  # high for tokens that few sentences hold; they add up to one

    def token_matches(self, states: Tensor, word_cosines: Tensor, owners: Tensor) -> Tensor:
        """`(sentences, 4)`: how near each sentence's nearest tokens are to the query's tokens, and to all of it."""
        cosines = torch.cat([states @ self.states.T, word_cosines, states @ self.embedding[:, None]], dim=1)
        best = group_max(cosines.float(), owners, int(owners[-1]) + 1)
        in_context, as_words = best[:, :-1].chunk(2, dim=1)
        return torch.stack([in_context @ self.weights, as_words @ self.weights, in_context.mean(1), best[:, -1]], 1)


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

    def logits(self, features: Floats) -> Tensor:
        return self.head(torch.as_tensor(features, device=self.encoder.device)).logits

    @torch.no_grad()
    def features(
        self, text: SearchedText, queries: Sequence[Query], words: nn.Module, progress: Progress = None
    ) -> tuple[Iterator[Floats], Floats]:
        """The head's input for each query in turn, and the sentences' embeddings. The text is read once for all."""
        count, width = len(text.owners), self.encoder.config.hidden_size
        holders = np.bincount(np.unique(text.tokens.ids * count + text.tokens.owners) // count)
        asked = [self._read_query(query.tokens, holders, count, words) for query in queries]
        embeddings = torch.zeros(count, width, device=self.encoder.device)
        matches = embeddings.new_zeros(len(queries), count, NUM_MEANING_MATCHES)
        for start, piece in zip(range(0, count, _PIECE), text.tokens.pieces(_PIECE), strict=True):
            own = slice(start, start + len(piece.sentence_windows))
            embeddings[own], states, owners = self._read(piece, words, progress)
            ids, spellings = self._tensor(piece.ids).unique(return_inverse=True)
            vocabulary = F.normalize(words(ids).float())
            for query, found in zip(asked, matches, strict=True):
                found[own, :4] = query.token_matches(states, (vocabulary @ query.words.T)[spellings], owners)
        centre = embeddings.sum(0) / (count + 5)  # what the whole text is about tells no sentence from another
        centred = F.normalize(embeddings - centre)
        for query, found in zip(asked, matches, strict=True):
            found[:, 4] = embeddings @ query.embedding
            found[:, 5] = centred @ F.normalize(query.embedding - centre, dim=0)
        each = (
            search_features(text, query, found.cpu().numpy()) for query, found in zip(queries, matches, strict=True)
        )
        return each, embeddings.cpu().numpy()

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.encoder.device)

    def _read(self, tokens: Tokens, words: nn.Module, progress: Progress = None) -> tuple[Tensor, Tensor, Tensor]:
        """The sentences' embeddings, the tokens' states at unit length, and each token's sentence."""

        def encode(windows: Tensor, mask: Tensor) -> Tensor:
            if progress is not None:
                progress(int(mask.sum()))
            return self.encoder(inputs_embeds=words(windows), attention_mask=mask.long(), return_dict=True)[0]

        ids, lengths, owners = map(self._tensor, (tokens.ids, tokens.window_lengths, tokens.owners))
        budget = _CPU_TOKEN_BUDGET if ids.device.type == "cpu" else _ACCELERATOR_TOKEN_BUDGET
        # No other input shares these groups, so they need no padding to keep their rounding the same.
        states = map_runs(encode, ids, lengths, budget, self.encoder.config.hidden_size, longest=0)
        return F.normalize(group_sum(states, owners, len(tokens.sentence_windows))), F.normalize(states), owners

    def _read_query(self, tokens: Tokens, holders: np.ndarray, count: int, words: nn.Module) -> _ReadQuery:
        embeddings, states, _ = self._read(tokens, words)
        spread = np.append(holders, 0)[np.minimum(tokens.ids, len(holders))]
        vectors = words(self._tensor(tokens.ids)).float()
        weights = self._tensor(rarity(spread, count)).float()
        return _ReadQuery(embeddings[0], states, F.normalize(vectors), weights / weights.sum())

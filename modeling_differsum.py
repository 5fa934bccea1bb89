"""DifferSum (Jia et al., ACL 2021), with windows and a coverage head. Equation numbers are the paper's.

Tensors are packed: a batch's tokens, words and sentences each lie end to end, with lengths beside them.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, PreTrainedModel
from transformers.utils import ModelOutput

from .configuration_differsum import DifferSumConfig
from .features_differsum import NUM_SENTENCE_FEATURES, NUM_WORD_FEATURES
from .packing_differsum import (
    group_mean,
    group_sum,
    map_runs,
    run_numbers,
    run_positions,
    run_starts,
    split_runs,
)

# `save_pretrained` copies the files that this one imports, and a saved folder must hold the pipeline.
from .pipeline_differsum import DifferSumPipeline  # noqa: F401

COUNT_LEVELS = 4  # the coverage head asks whether a word is in the reference at least 1, 2, 3 and 4 times
PADDING_LOGIT = -1e4
# A CPU is fastest on work that fits its cache; an accelerator needs much more to stay busy.
CPU_TOKEN_BUDGET, ACCELERATOR_TOKEN_BUDGET = 1536, 65536


@dataclass
class DifferSumOutput(ModelOutput):
    """
    Attributes:
        loss: The mean of `document_losses`, when labels are given.
        logits: `(documents, most sentences)`. The sigmoid is a sentence's score, and zero on padding.
        sentence_mask: The same shape, true on real sentences.
        document_losses: `(documents,)`.
        unigram_logits: `(unigrams, 4)`: whether the reference holds each stem at least 1 to 4 times.
        bigram_logits: `(bigrams,)`: whether the reference holds each bigram.
        log_lengths: `(documents,)`: the log of the reference's length in words.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    sentence_mask: Tensor | None = None
    document_losses: Tensor | None = None
    unigram_logits: Tensor | None = None
    bigram_logits: Tensor | None = None
    log_lengths: Tensor | None = None


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def _token_budget(device: torch.device) -> int:
    return CPU_TOKEN_BUDGET if device.type == "cpu" else ACCELERATOR_TOKEN_BUDGET


class DifferSumPooling(nn.Module):
    """Eq. 2: s_i = 1/N sum_j (W_0 u_ij) u_ij. Marker pooling has one token a sentence and no weights."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        width = config.encoder_config.hidden_size
        self.weigh = nn.Linear(width, 1) if config.pooling == "weighted" else None

    def forward(self, tokens: Tensor, pooled_tokens: Tensor, pooled_lengths: Tensor) -> Tensor:
        weights = None
        if self.weigh is not None:
            weights = self.weigh(tokens.to(self.weigh.weight.dtype)).float()[pooled_tokens, 0]
        sums = F.embedding_bag(
            pooled_tokens, tokens, run_starts(pooled_lengths), mode="sum", per_sample_weights=weights
        )
        return sums / pooled_lengths[:, None]


class DifferSumDocumentEncoder(nn.Module):
    """Eq. 3: a Transformer over sentences. In a very long document, attention stays within blocks."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        self.width = width = config.encoder_config.hidden_size
        self.block_size = config.document_block_size
        self.input_norm = nn.LayerNorm(width)
        self.features = _mlp(NUM_SENTENCE_FEATURES, width, width) if config.sentence_features else None
        heads = config.encoder_config.num_attention_heads
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 2 * width, config.dropout, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(config.document_layers)
        )
        self.output_norm = nn.LayerNorm(width)

    def _positions(self, document_lengths: Tensor) -> Tensor:
        # Nearly linear over an article and logarithmic after, so that a book's positions stay familiar.
        warped = 16 * torch.log1p(run_positions(document_lengths) / 16)
        rates = 10000 ** -(torch.arange(0, self.width, 2, device=warped.device) / self.width)
        angles = warped[:, None] * rates
        return torch.cat([angles.sin(), angles.cos()], dim=1)[:, : self.width]

    def _attend(self, blocks: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            blocks = layer(blocks, src_key_padding_mask=~mask)
        return self.output_norm(blocks)

    def forward(self, sentences: Tensor, features: Tensor, document_lengths: Tensor) -> Tensor:
        dtype = self.input_norm.weight.dtype
        sentences = self.input_norm(sentences.to(dtype)) + self._positions(document_lengths).to(dtype)
        if self.features is not None:
            sentences = sentences + self.features(features.to(dtype))
        blocks = split_runs(document_lengths, self.block_size)
        budget = _token_budget(sentences.device)
        return map_runs(self._attend, sentences, blocks, budget, self.width, self.block_size).to(dtype)


class DifferSumAmplifier(nn.Module):
    """Eq. 9: H(v_i) = A_d (v_i - mean of the other sentences) + v_i."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        width = config.encoder_config.hidden_size
        self.subtracts = config.use_amplifier
        # A linear gain shifts all of a document's logits alike by what the other sentences say.
        self.gain = (
            _mlp(width, width, width) if config.gain == "mlp" else nn.Sequential(nn.Linear(width, width, bias=False))
        )

    def forward(self, sentences: Tensor, document_lengths: Tensor) -> Tensor:
        signal = sentences
        if self.subtracts:
            documents = run_numbers(document_lengths)
            others = group_sum(sentences, documents, len(document_lengths))[documents] - sentences
            others = others / (document_lengths[documents, None] - 1).clamp(min=1)  # Eq. 6
            signal = sentences - others.to(sentences.dtype)
        return self.gain(signal) + sentences


class DifferSumCoverageHead(nn.Module):
    """Predicts the reference's words, bigrams and length, which gives any summary an expected ROUGE."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        width, hidden = config.encoder_config.hidden_size, config.coverage_hidden_size
        self.word_pair = nn.Linear(2 * width, hidden)
        self.sentence = nn.Linear(width, hidden, bias=False)
        self.features = nn.Linear(NUM_WORD_FEATURES, hidden, bias=False)
        self.output = nn.Linear(hidden, COUNT_LEVELS + 1)
        self.length = nn.Linear(width, 1)

    def forward(
        self, tokens: Tensor, sentences: Tensor, document_lengths: Tensor, words: dict[str, Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        dtype, budget = sentences.dtype, ACCELERATOR_TOKEN_BUDGET // 8
        context = self.sentence(sentences)
        pieces = []
        # In pieces, so that a book's words are never all in memory at this width.
        for pairs, owners, features in zip(
            *(words[name].split(budget) for name in ("word_tokens", "word_sentences", "word_features")),
            strict=True,
        ):
            hidden = self.word_pair(F.embedding(pairs, tokens).flatten(1).to(dtype))
            hidden = hidden + F.embedding(owners, context) + self.features(features.to(dtype))
            pieces.append(self.output(F.gelu(hidden)))
        logits = torch.cat(pieces)
        # Every occurrence of an n-gram has a say in its logit.
        unigrams = group_mean(logits[:, :-1], words["word_unigrams"], int(words["document_unigrams"].sum()))
        bigrams = group_mean(logits[:, -1], words["word_bigrams"], int(words["document_bigrams"].sum()))
        lengths = group_mean(self.length(sentences)[:, 0], run_numbers(document_lengths), len(document_lengths))
        return unigrams, bigrams, lengths


def sentence_loss(logits: Tensor, labels: Tensor, document_lengths: Tensor, class_weighted: bool) -> Tensor:
    """Eq. 12, with its missing minus sign, for each document. `logits` is `(K, sentences)`."""
    documents, count = run_numbers(document_lengths), len(document_lengths)
    weight = None
    if class_weighted:
        positives = group_sum(labels > 0.9, documents, count)  # of soft labels, the first round only
        weight = ((document_lengths - positives).clamp(min=1) / positives.clamp(min=1))[documents]
    losses = F.binary_cross_entropy_with_logits(logits, labels.expand_as(logits), pos_weight=weight, reduction="none")
    return group_mean(losses.sum(0), documents, count)


def coverage_loss(unigrams: Tensor, bigrams: Tensor, log_lengths: Tensor, words: dict[str, Tensor]) -> Tensor:
    """The coverage head's loss for each document."""
    count = len(log_lengths)
    levels = torch.arange(COUNT_LEVELS, device=unigrams.device)
    unigram_losses = F.binary_cross_entropy_with_logits(
        unigrams, (words["unigram_labels"][:, None] > levels).float(), reduction="none"
    )
    # No summary can hold a word more often than its document does.
    reachable = torch.bincount(words["word_unigrams"], minlength=len(unigrams))[:, None] > levels
    bigram_losses = F.binary_cross_entropy_with_logits(bigrams, (words["bigram_labels"] > 0).float(), reduction="none")
    return (
        group_mean((unigram_losses * reachable).sum(1), run_numbers(words["document_unigrams"]), count)
        + 2 * group_mean(bigram_losses, run_numbers(words["document_bigrams"]), count)
        + (log_lengths - words["reference_lengths"].clamp(min=1).log()) ** 2
    )


class DifferSumModel(PreTrainedModel):
    """Scores every sentence of each document. `DifferSumProcessor` makes its input."""

    config: DifferSumConfig
    config_class = DifferSumConfig
    base_model_prefix = "differsum"
    _auto_class = "AutoModel"  # type: ignore[assignment]
    _supports_sdpa = True

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None  # it would get no gradient, which stalls data-parallel training
        self.pooling = DifferSumPooling(config)
        self.document_encoder = DifferSumDocumentEncoder(config)
        self.amplifier = DifferSumAmplifier(config)
        self.classifier = nn.Linear(config.encoder_config.hidden_size, 1)
        self.coverage = DifferSumCoverageHead(config) if config.coverage_head else None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        # The model starts as mean pooling, an identity amplifier, and the base rates of news.
        zero_weight_with_bias = {self.pooling.weigh: 1.0, self.amplifier.gain[-1]: 0.0, self.classifier: -2.0}
        if self.coverage is not None:
            zero_weight_with_bias[self.coverage.length] = 4.0
        if isinstance(module, nn.Linear):
            if module in zero_weight_with_bias:
                nn.init.zeros_(module.weight)
            else:
                nn.init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)
            if module.bias is not None:
                rare = self.coverage is not None and module is self.coverage.output
                nn.init.constant_(module.bias, zero_weight_with_bias.get(module, -2.0 if rare else 0.0))
        elif isinstance(module, nn.MultiheadAttention):
            nn.init.xavier_uniform_(module.in_proj_weight)
            nn.init.zeros_(module.in_proj_bias)
        elif isinstance(module, nn.LayerNorm):
            nn.init.ones_(module.weight)
            nn.init.zeros_(module.bias)

    def _encode_windows(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        return self.encoder(input_ids=input_ids, attention_mask=mask.long()).last_hidden_state

    def forward(
        self,
        input_ids: Tensor,
        window_lengths: Tensor,
        pooled_tokens: Tensor,
        pooled_lengths: Tensor,
        sentence_features: Tensor,
        document_lengths: Tensor,
        labels: Tensor | None = None,
        document_weights: Tensor | float = 1.0,
        **words: Any,
    ) -> DifferSumOutput:
        """
        Args:
            input_ids: `(tokens,)`: every window of every document.
            window_lengths: `(windows,)`.
            pooled_tokens: The places in `input_ids` of each sentence's tokens.
            pooled_lengths: `(sentences,)`: how many of those each sentence has.
            sentence_features: `(sentences, features)`.
            document_lengths: `(documents,)`, in sentences.
            labels: `(sentences,)`, in 0..1.
            document_weights: `(documents,)`: what each document's loss is multiplied by.
            words: The coverage head's inputs and labels; see `DifferSumProcessor.collate`.
        """
        config, budget = self.config, _token_budget(input_ids.device)
        width = config.encoder_config.hidden_size
        tokens = map_runs(self._encode_windows, input_ids, window_lengths, budget, width, config.window_size)  # Eq. 1
        sentences = self.pooling(tokens, pooled_tokens, pooled_lengths)  # Eq. 2
        sentences = self.document_encoder(sentences, sentence_features, document_lengths)  # Eq. 3
        iterations = []
        for _ in range(config.num_iterations):
            sentences = self.amplifier(sentences, document_lengths)  # Eq. 10
            iterations.append(self.classifier(sentences)[:, 0].float())  # Eq. 11, before the sigmoid

        unigrams = bigrams = log_lengths = losses = None
        if self.coverage is not None:
            unigrams, bigrams, log_lengths = self.coverage(tokens, sentences, document_lengths, words)
        if labels is not None:
            losses = sentence_loss(torch.stack(iterations), labels, document_lengths, config.class_weighted)
            if unigrams is not None and bigrams is not None and log_lengths is not None:
                weight = config.coverage_loss_weight * config.num_iterations
                losses = losses + weight * coverage_loss(unigrams, bigrams, log_lengths, words)
            losses = losses * document_weights

        mask = torch.arange(int(document_lengths.max()), device=tokens.device) < document_lengths[:, None]
        return DifferSumOutput(
            loss=None if losses is None else losses.mean(),
            logits=tokens.new_full(mask.shape, PADDING_LOGIT).masked_scatter(mask, iterations[-1]),
            sentence_mask=mask,
            document_losses=losses,
            unigram_logits=unigrams,
            bigram_logits=bigrams,
            log_lengths=log_lengths,
        )

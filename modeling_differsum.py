"""DifferSum (Jia et al., ACL 2021), with windows and a coverage head. Equation numbers are the paper's.

Tensors are packed: a batch's tokens, words and sentences each lie end to end, with lengths beside them.
"""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, PreTrainedModel
from transformers.utils import ModelOutput

from configuration_differsum import DifferSumConfig
from differsum_core.network.centrality import NUM_CENTRALITIES, centralities
from differsum_core.network.engine import Progress
from differsum_core.network.features import NUM_SENTENCE_FEATURES, NUM_WORD_FEATURES
from differsum_core.network.losses import (
    COUNT_LEVELS,
    bigram_loss,
    embedding_loss,
    gist_loss,
    length_loss,
    ranking_loss,
    sentence_loss,
    unigram_loss,
)
from differsum_core.network.packing import (
    as_size,
    group_log_softmax,
    group_mean,
    group_sum,
    in_pieces,
    map_runs,
    row_numbers,
    run_numbers,
    run_positions,
    split_runs,
)
from differsum_core.network.padding import token_budget
from differsum_core.network.search import DifferSumSearch
from differsum_core.network.structure_features import FULL_SENTENCE_FEATURE, NUM_STRUCTURE_FEATURES
from differsum_core.network.token_states import TokenStates, encode_windows
from differsum_core.remote_code import copy_licence

_GIST_LOSS_WEIGHT, _EMBEDDING_LOSS_WEIGHT = 0.5, 5.0
PADDING_LOGIT = -1e4
_USE_THE_PROCESSOR = (
    "DifferSum reads sentences, which a tokenizer does not find. Use the processor: "
    "model(**AutoProcessor.from_pretrained(checkpoint)(text))."
)

ProcessorInput = Any  # a tensor that the processor supplies whenever the model's config needs it


@dataclass
class DifferSumOutput(ModelOutput):
    """What the model says of a batch. A field is None when the model lacks the head that gives it.

    Attributes:
        loss: The mean of `document_losses`, when labels are given.
        logits: `(documents, most sentences)`. The sigmoid is a sentence's score, and zero on padding.
        sentence_mask: The same shape, true on real sentences.
        document_losses: `(documents,)`.
        unigram_logits: `(unigrams, 4)`: whether the reference holds each stem at least 1 to 4 times.
        bigram_logits: `(bigrams,)`: whether the reference holds each bigram.
        log_lengths: `(documents,)`: the log of the reference's length in words.
        gist_logits: `(sentences,)`: the log of each one's chance of being the one that states its document's gist.
        sentence_embeddings: `(sentences, width)`, of unit length.
        hidden_states: On request, `(tokens, width)` for the embeddings and each encoder layer.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    sentence_mask: Tensor | None = None
    document_losses: Tensor | None = None
    unigram_logits: Tensor | None = None
    bigram_logits: Tensor | None = None
    log_lengths: Tensor | None = None
    gist_logits: Tensor | None = None
    sentence_embeddings: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


class DifferSumPooling(nn.Module):
    """Eq. 2: s_i = 1/N sum_j (W_0 u_ij) u_ij. Marker pooling has one token a sentence and no weights."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        self.width = config.encoder_config.hidden_size
        self.weigh = nn.Linear(self.width, 1) if config.pooling == "weighted" else None

    def forward(self, tokens: TokenStates, pooled_tokens: Tensor, pooled_lengths: Tensor) -> Tensor:
        sums = torch.zeros(pooled_lengths.shape[0], self.width, device=pooled_tokens.device)
        for places, owners in in_pieces(pooled_tokens, run_numbers(pooled_lengths)):
            states = tokens[places]
            if self.weigh is not None:
                states = states * self.weigh(states.to(self.weigh.weight.dtype)).float()
            sums.index_add_(0, owners, states)
        return sums / pooled_lengths[:, None]


class DifferSumContext(nn.Module):
    """What a sentence's own words do not say: its place in the structure, its heading and its centrality."""

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__()
        width = config.encoder_config.hidden_size
        self.norm = nn.LayerNorm(width)
        self.embedding = _mlp(width, 2 * width, width)
        self.features = _mlp(NUM_STRUCTURE_FEATURES + NUM_CENTRALITIES, width, width)
        self.heading = nn.Linear(width, width, bias=False)

    def forward(
        self,
        sentences: Tensor,
        structure_features: Tensor,
        sentence_headings: Tensor,
        document_lengths: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What to add to each sentence's vector, its embedding, and its structure features with its centralities."""
        dtype = self.norm.weight.dtype
        sentences = self.norm(sentences.to(dtype))
        embeddings = F.normalize((sentences + self.embedding(sentences)).float())
        is_full = structure_features[:, FULL_SENTENCE_FEATURE] > 0
        # Detached, so that only the teacher shapes the embedding.
        cosines = centralities(embeddings.detach(), is_full, sentence_headings, document_lengths)
        layout = torch.cat([structure_features, cosines], dim=1).to(dtype)
        has_heading = sentence_headings != row_numbers(sentences)
        heading = F.embedding(sentence_headings, self.heading(sentences)) * has_heading[:, None]
        return self.features(layout) + heading, embeddings, layout


class DifferSumLayoutGist(nn.Module):
    """A second opinion on the gist, which sees no words and so cannot learn its training documents by heart."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = _mlp(NUM_STRUCTURE_FEATURES + NUM_CENTRALITIES + NUM_SENTENCE_FEATURES, 128, 1)

    def forward(self, layout: Tensor, sentence_features: Tensor) -> Tensor:
        # Scaled up, so that it learns within a short run, at a rate chosen for much wider layers.
        return 4 * self.layers(torch.cat([layout, sentence_features.to(layout.dtype)], dim=1))[:, 0].float()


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

    def forward(self, sentences: Tensor, features: Tensor, context: Tensor | float, document_lengths: Tensor) -> Tensor:
        dtype = self.input_norm.weight.dtype
        sentences = self.input_norm(sentences.to(dtype)) + self._positions(document_lengths).to(dtype) + context
        if self.features is not None:
            sentences = sentences + self.features(features.to(dtype))
        blocks = split_runs(document_lengths, self.block_size)
        budget = token_budget(self.width, sentences.device.type == "cpu", "documents")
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
            others = group_sum(sentences, documents, document_lengths.shape[0])[documents] - sentences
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
        self, tokens: TokenStates, sentences: Tensor, word_tokens: Tensor, word_sentences: Tensor, word_features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each word's logits, for its stem's levels and then for its bigram, and each sentence's log length."""
        dtype, context, pieces = sentences.dtype, self.sentence(sentences), []
        for pairs, owners, features in in_pieces(word_tokens, word_sentences, word_features):
            hidden = self.word_pair(tokens[pairs].flatten(1).to(dtype))
            hidden = hidden + F.embedding(owners, context) + self.features(features.to(dtype))
            pieces.append(self.output(F.gelu(hidden)))
        return torch.cat(pieces), self.length(sentences)[:, 0]


class DifferSumModel(PreTrainedModel):
    """Scores every sentence of each document. `DifferSumProcessor` makes its input, and the pipeline chooses from it.

    Load one with `AutoModel.from_pretrained(checkpoint)`.

    Args:
        config: The network's settings. A model that is made from a config alone has random weights.
    """

    config: DifferSumConfig
    config_class = DifferSumConfig
    base_model_prefix = "differsum"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: DifferSumConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None  # it would get no gradient, which stalls data-parallel training
        self.pooling = DifferSumPooling(config)
        self.context = DifferSumContext(config) if config.reads_structure else None
        self.document_encoder = DifferSumDocumentEncoder(config)
        self.amplifier = DifferSumAmplifier(config)
        self.classifier = nn.Linear(config.encoder_config.hidden_size, 1)
        self.gist = nn.Linear(config.encoder_config.hidden_size, 1) if config.reads_structure else None
        self.layout_gist = DifferSumLayoutGist() if config.layout_gist else None
        self.coverage = DifferSumCoverageHead(config) if config.coverage_head else None
        self.search = None
        if config.search_layers:
            self.search = DifferSumSearch(config.encoder_config, config.search_layers, config.dropout)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        # The model starts as mean pooling, an identity amplifier, and the base rates of news.
        zero_weight_with_bias = {self.pooling.weigh: 1.0, self.amplifier.gain[-1]: 0.0, self.classifier: -2.0}
        if self.coverage is not None:
            zero_weight_with_bias[self.coverage.length] = 4.0
        if self.context is not None:  # so a format 1 model that gains these starts with the scores that it had
            added = (self.context.embedding[-1], self.context.features[-1], self.context.heading)
            zero_weight_with_bias |= dict.fromkeys(added, 0.0)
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

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Writes the weights, the config, the code and any licence notice. Save the processor to the same folder."""
        Path(save_directory).mkdir(parents=True, exist_ok=True)
        copy_licence(self.name_or_path, Path(save_directory))
        super().save_pretrained(save_directory, *args, **kwargs)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        embeddings = self.encoder.resize_token_embeddings(*args, **kwargs)
        self.config.encoder_config.vocab_size = self.encoder.config.vocab_size
        return embeddings

    def _encode(self, inputs: Tensor, window_lengths: Tensor, progress: Progress, all_layers: bool = False) -> Tensor:
        """Eq. 1, on windows that lie end to end."""
        width, layers = self.config.encoder_config.hidden_size, self.config.encoder_config.num_hidden_layers
        encode = partial(encode_windows, self.encoder, all_layers=all_layers, progress=progress)
        budget, total_width = (
            token_budget(width, inputs.device.type == "cpu"),
            width * (layers + 1 if all_layers else 1),
        )
        return map_runs(encode, inputs, window_lengths, budget, total_width, self.config.window_size)

    def _read_tokens(
        self, inputs: Tensor | None, window_lengths: Tensor | None, keeps_layers: bool, progress: Progress
    ) -> tuple[TokenStates | Tensor, tuple[Tensor, ...] | None]:
        """The last layer's states, and every layer's if they are to be kept."""
        if inputs is None or window_lengths is None:
            raise ValueError(_USE_THE_PROCESSOR)
        width = self.config.encoder_config.hidden_size
        if not keeps_layers:
            return TokenStates(partial(self._encode, progress=progress), inputs, window_lengths, width), None
        layers = self._encode(inputs, window_lengths, progress, all_layers=True).split(width, 1)
        return layers[-1], layers

    def _amplified(self, sentences: Tensor, document_lengths: Tensor) -> list[Tensor]:
        """The sentences after each of the K iterations."""
        iterations = [sentences]
        for _ in range(self.config.num_iterations):
            iterations.append(self.amplifier(iterations[-1], document_lengths))
        return iterations[1:]

    def _gist_opinions(self, sentences: Tensor, layout: Tensor | None, sentence_features: Tensor) -> list[Tensor]:
        """Each sentence's logit, from each gist head that the model has."""
        opinions = [] if self.gist is None else [self.gist(sentences)[:, 0].float()]
        return opinions if self.layout_gist is None else [*opinions, self.layout_gist(layout, sentence_features)]

    def _idle_search(self) -> Tensor | float:
        """A loss of zero: data-parallel training waits for a gradient on every weight that is not frozen."""
        weights = () if self.search is None else self.search.parameters()
        return sum((0 * weight.flatten()[0] for weight in weights if weight.requires_grad), 0.0)

    def forward(
        self,
        input_ids: Tensor | None = None,
        window_lengths: Tensor | None = None,
        pooled_tokens: ProcessorInput = None,
        pooled_lengths: ProcessorInput = None,
        sentence_features: ProcessorInput = None,
        document_lengths: Tensor | None = None,
        structure_features: ProcessorInput = None,
        sentence_headings: ProcessorInput = None,
        word_tokens: ProcessorInput = None,
        word_sentences: ProcessorInput = None,
        word_features: ProcessorInput = None,
        word_unigrams: ProcessorInput = None,
        word_bigrams: ProcessorInput = None,
        document_unigrams: ProcessorInput = None,
        document_bigrams: ProcessorInput = None,
        labels: Tensor | None = None,
        reference_unigrams: ProcessorInput = None,
        reference_bigrams: ProcessorInput = None,
        reference_lengths: ProcessorInput = None,
        gist_targets: ProcessorInput = None,
        taught_sentences: ProcessorInput = None,
        teacher_embeddings: Tensor | None = None,
        document_weights: Tensor | float = 1.0,
        inputs_embeds: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        progress: Progress = None,
        token_states: Tensor | None = None,
    ) -> DifferSumOutput | tuple[Any, ...]:
        """Scores a batch from `DifferSumProcessor`. Only the coverage head reads words and n-grams.

        Args:
            input_ids: `(tokens,)`: every window of every document.
            window_lengths: `(windows,)`.
            pooled_tokens: The places in `input_ids` of each sentence's tokens.
            pooled_lengths: `(sentences,)`: how many of those each sentence has.
            sentence_features: `(sentences, features)`.
            document_lengths: `(documents,)`, in sentences.
            structure_features: `(sentences, features)`.
            sentence_headings: `(sentences,)`: the sentence that is each one's heading, or itself if it has none.
            word_tokens: `(words, 2)`: the places in `input_ids` of each word's first token, and the next word's.
            word_sentences: `(words,)`: each word's sentence.
            word_features: `(words, features)`.
            word_unigrams, word_bigrams: `(words,)`: the numbers of each word's stem, and of the bigram that it starts.
            document_unigrams, document_bigrams: `(documents,)`: how many distinct ones each document has.
            labels: `(documents, most sentences)`, in 0..1. Padding is ignored.
            reference_unigrams, reference_bigrams: How often the reference holds each.
            reference_lengths: `(documents,)`, in words. Zero means that there is no reference for the head to learn.
            gist_targets: `(sentences,)`, in 0..1: how well each one says what its document is about.
            taught_sentences, teacher_embeddings: Some sentences' numbers, and the embeddings that they should have.
            document_weights: `(documents,)`: what each document's loss is multiplied by.
            inputs_embeds: `(tokens, embedding width)`, in place of `input_ids`.
            attention_mask, token_type_ids: A tokenizer's output, which is refused.
            output_attentions: Refused, since each window has a matrix of its own.
            output_hidden_states, return_dict: As in other models. The config holds the defaults.
            progress: Called with a number of tokens, each time that the encoder has read some.
            token_states: `(tokens, width)`: the encoder's output, where it has been run already.

        Returns:
            A `DifferSumOutput`, or its values as a tuple. It has a loss when `labels` are given.

        Raises:
            ValueError: The input is from a tokenizer and not the processor, or attentions are asked for.
        """
        config = self.config
        if document_lengths is None or attention_mask is not None or token_type_ids is not None:
            raise ValueError(_USE_THE_PROCESSOR)
        if output_attentions:
            raise ValueError(
                "DifferSum reads many windows, and has no one attention matrix. Call model.encoder on one."
            )

        tokens: TokenStates | Tensor | None = token_states
        hidden_states = None
        if tokens is None:
            keeps_layers = config.output_hidden_states if output_hidden_states is None else output_hidden_states
            inputs = input_ids if inputs_embeds is None else inputs_embeds
            tokens, hidden_states = self._read_tokens(inputs, window_lengths, bool(keeps_layers), progress)  # Eq. 1
        sentences = self.pooling(tokens, pooled_tokens, pooled_lengths)  # Eq. 2
        context, embeddings, layout = 0.0, None, None
        if self.context is not None:
            context, embeddings, layout = self.context(
                sentences, structure_features, sentence_headings, document_lengths
            )
        sentences = self.document_encoder(sentences, sentence_features, context, document_lengths)  # Eq. 3
        iterations = self._amplified(sentences, document_lengths)  # Eq. 10
        sentences = iterations[-1]
        logits = torch.stack([self.classifier(own)[:, 0].float() for own in iterations])  # Eq. 11, before the sigmoid

        documents, count = run_numbers(document_lengths), document_lengths.shape[0]
        mask = torch.arange(as_size(document_lengths.max()), device=sentences.device) < document_lengths[:, None]
        opinions = self._gist_opinions(sentences, layout, sentence_features)
        gists = group_log_softmax(torch.stack(opinions).mean(0), documents, count) if opinions else None
        unigrams = bigrams = log_lengths = losses = None
        if self.coverage is not None:
            words, lengths = self.coverage(tokens, sentences, word_tokens, word_sentences, word_features)
            # Every occurrence of an n-gram has a say in its logit.
            unigrams = group_mean(words[:, :-1], word_unigrams, as_size(document_unigrams.sum()))
            bigrams = group_mean(words[:, -1], word_bigrams, as_size(document_bigrams.sum()))
            log_lengths = group_mean(lengths, documents, count)

        if labels is not None:
            losses = sentence_loss(logits, labels[mask], document_lengths, config.class_weighted)
            if embeddings is not None:
                losses = (
                    losses
                    + ranking_loss(logits[-1], labels[mask], document_lengths)
                    + _GIST_LOSS_WEIGHT * sum(gist_loss(own, gist_targets, document_lengths) for own in opinions)
                    + _EMBEDDING_LOSS_WEIGHT
                    * embedding_loss(embeddings, taught_sentences, teacher_embeddings, document_lengths)
                )
            if unigrams is not None and bigrams is not None and log_lengths is not None:
                losses = losses + (reference_lengths > 0) * config.coverage_loss_weight * config.num_iterations * (
                    unigram_loss(unigrams, reference_unigrams, word_unigrams, document_unigrams)
                    + 2 * bigram_loss(bigrams, reference_bigrams, document_bigrams)
                    + length_loss(log_lengths, reference_lengths)
                )

        output = DifferSumOutput(
            loss=None if losses is None else (losses * document_weights).mean() + self._idle_search(),
            logits=logits.new_full(mask.shape, PADDING_LOGIT).masked_scatter(mask, logits[-1]),
            sentence_mask=mask,
            document_losses=None if losses is None else losses * document_weights,
            unigram_logits=unigrams,
            bigram_logits=bigrams,
            log_lengths=log_lengths,
            gist_logits=gists,
            sentence_embeddings=embeddings,
            hidden_states=hidden_states,
        )
        return output if (config.return_dict if return_dict is None else return_dict) else output.to_tuple()

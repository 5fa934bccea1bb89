"""The model that a run starts from: a pretrained encoder under new layers, or a checkpoint to fine-tune."""

import copy
import hashlib
import inspect
from fnmatch import fnmatchcase
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer, PretrainedConfig, PreTrainedModel

from configuration_differsum import DifferSumConfig
from differsum_core.network.processing import DifferSumProcessor
from modeling_differsum import DifferSumModel

from .options import TrainingOptions

_POSITION_TABLE = "embeddings.position_embeddings.weight"
_SAME_EMBEDDINGS = 0.9  # their mean cosine


def load_initial_model(options: TrainingOptions) -> tuple[DifferSumModel, DifferSumProcessor]:
    name = options.start
    values = options.config_values()
    settings = _settings()
    if unknown := sorted(values.keys() - settings):
        raise ValueError(f"--config_overrides has unknown names {unknown}. Choose from {sorted(settings)}.")

    found = AutoConfig.from_pretrained(name)
    checkpoint = None
    if isinstance(found, DifferSumConfig):
        checkpoint = DifferSumModel.from_pretrained(name, dtype=torch.float32)
        encoder = checkpoint.encoder
        inherited = {setting: getattr(found, setting) for setting in settings}
        if values.keys() & {"coverage_head", "reads_structure"}:
            del inherited["selection"]  # its default follows those
        values = inherited | values
    else:
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32)

    weights = {} if checkpoint is None else checkpoint.state_dict()
    if options.search_encoder:
        sentence_encoder = _sentence_encoder(options.search_encoder, encoder)
        values["search_layers"] = sentence_encoder.config.num_hidden_layers
        weights |= {f"search.encoder.{key}": value for key, value in sentence_encoder.state_dict().items()}
    config = DifferSumConfig(_adjust_encoder_config(encoder.config, options), **values)
    has_learnt = options.search_encoder or 0 < config.search_layers == getattr(found, "search_layers", 0)
    if (options.trains_search or config.search_layers) and not has_learnt:
        raise ValueError("This model has no search for queries. Add one with --search_encoder and a query column.")
    if options.trains_search and checkpoint is None:
        raise ValueError("Queries train only the search. Start from a DifferSum checkpoint that can summarize.")
    encoder_weights = _fit_position_table(encoder, config)
    model = DifferSumModel(config)
    if model.search is not None and (table := weights.get(f"search.encoder.{_POSITION_TABLE}")) is not None:
        rows = torch.arange(config.encoder_config.max_position_embeddings) % len(table)
        weights[f"search.encoder.{_POSITION_TABLE}"] = table[rows]
    _load_weights(model, weights | {f"encoder.{key}": value for key, value in encoder_weights.items()})
    model.requires_grad_(not options.trains_search)
    if model.search is not None:
        model.search.requires_grad_(False).head.requires_grad_(options.trains_search)
    _freeze(model, options.frozen_parameters)
    tokenizer = AutoTokenizer.from_pretrained(name)
    return model, DifferSumProcessor(tokenizer, model.config)


def _sentence_encoder(name: str, encoder: PreTrainedModel) -> PreTrainedModel:
    """The search borrows the summarizer's word embeddings, so the two must come from one model."""
    found = AutoModel.from_pretrained(name, dtype=torch.float32)
    own, theirs = (model.get_input_embeddings().get_parameter("weight") for model in (encoder, found))
    if own.shape != theirs.shape or torch.cosine_similarity(own, theirs).mean() < _SAME_EMBEDDINGS:
        raise ValueError(f"--search_encoder {name} has other word embeddings than the model's own encoder.")
    return found


def starting_digest(options: TrainingOptions) -> str:
    """Of the weights that the run starts from, wherever they lie. A pooler is unused, and may be drawn at random."""
    digest = hashlib.sha256()
    for name, weight in AutoModel.from_pretrained(options.start, dtype=torch.float32).state_dict().items():
        if "pooler" not in name:
            digest.update(weight.numpy().tobytes())
    return digest.hexdigest()[:12]


def _settings() -> set[str]:
    return set(inspect.signature(DifferSumConfig.__init__).parameters) - {
        "self",
        "kwargs",
        "encoder_config",
        "format_version",
    }


def _adjust_encoder_config(original: PretrainedConfig, options: TrainingOptions) -> PretrainedConfig:
    config = copy.deepcopy(original)
    config.name_or_path = ""  # a local path would travel with the checkpoint
    if options.encoder_layers is not None:
        if options.encoder_layers > config.num_hidden_layers:
            raise ValueError(
                f"--encoder_layers is {options.encoder_layers}, but the encoder has {config.num_hidden_layers}."
            )
        config.num_hidden_layers = options.encoder_layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: options.encoder_layers]
    if options.encoder_dropout is not None:
        for name, value in config.to_dict().items():
            if "dropout" in name and isinstance(value, int | float):
                setattr(config, name, options.encoder_dropout)
    return config


def _fit_position_table(encoder: PreTrainedModel, config: DifferSumConfig) -> dict[str, Any]:
    """The encoder's weights, with its position table grown to hold a window. Rotary encoders have none."""
    weights = dict(encoder.state_dict())
    if _POSITION_TABLE not in weights:
        return weights
    table = weights[_POSITION_TABLE]
    padding = encoder.get_submodule(_POSITION_TABLE.removesuffix(".weight")).padding_idx
    reserved = padding + 1 if isinstance(padding, int) else 0  # RoBERTa counts from after its padding row
    if reserved + config.window_size > len(table):
        # New rows repeat the pretrained ones, which keeps neighbouring positions alike.
        rows = reserved + torch.arange(config.window_size) % (len(table) - reserved)
        weights[_POSITION_TABLE] = torch.cat([table[:reserved], table[rows]])
        config.encoder_config.max_position_embeddings = reserved + config.window_size
    return weights


def _load_weights(model: DifferSumModel, weights: dict[str, Any]) -> None:
    """Loads what the model shares with its source. Parts that an override adds keep their initial values."""
    for name, own in model.state_dict().items():
        if name in weights and weights[name].shape != own.shape:
            raise ValueError(f"--config_overrides changes the shape of the checkpoint's {name}.")
    model.load_state_dict(weights, strict=False)


def _freeze(model: DifferSumModel, patterns: list[str]) -> None:
    for pattern in patterns:
        matched = [parameter for name, parameter in model.named_parameters() if fnmatchcase(name, pattern)]
        if not matched:
            raise ValueError(f"--frozen_parameters {pattern!r} matches no parameter.")
        for parameter in matched:
            parameter.requires_grad_(False)

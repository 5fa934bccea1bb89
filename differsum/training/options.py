"""The trainer's flags. A recipe is a YAML file that sets the same names."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import yaml
from transformers import HfArgumentParser

from differsum_core.bundled import checkpoint_of


def _flag(default: Any, description: str) -> Any:
    if isinstance(default, list):
        return field(default_factory=list, metadata={"help": description})
    return field(default=default, metadata={"help": description})


@dataclass
class TrainingOptions:
    recipe: str | None = _flag(None, "A YAML file of these options. Flags override it.")
    output_dir: str = _flag("", "Where the model goes. Required.")
    overwrite_output_dir: bool = _flag(False, "Replace an earlier run in the output folder.")
    resume_from_checkpoint: str | None = _flag(None, "'latest', a run's folder, or a saved state in one.")

    model_name_or_path: str | None = _flag(None, "default, fast, another DifferSum checkpoint, or an encoder.")
    config_overrides: list[str] = _flag([], "Values of DifferSumConfig, each as name=value.")
    encoder_layers: int | None = _flag(None, "Keep only this many of the encoder's lowest layers.")
    encoder_dropout: float | None = _flag(None, "Replace the encoder's dropout rates.")
    embedding_teacher: str | None = _flag(None, "A sentence encoder, as wide as the model's, for it to imitate.")
    score_teacher: str | None = _flag(None, "A DifferSum checkpoint, or default, whose scores soften the labels.")
    search_encoder: str | None = _flag(None, "A sentence encoder, to give a model a search for queries.")
    frozen_parameters: list[str] = _flag([], "Patterns of parameters not to train, as 'encoder.embeddings.*'.")

    dataset_name: str | None = _flag(None, "A Hub id, a local folder, or nyt:FOLDER.")
    dataset_config_name: str | None = _flag(None, "The dataset's configuration.")
    train_file: str | None = _flag(None, "A JSONL, CSV or Parquet file.")
    validation_file: str | None = _flag(None, "Likewise. With no validation set, 5%% of training is held out.")
    encoding: str | None = _flag(None, "The files' text encoding. Default: detected.")
    text_column: str = _flag("article", "Holds a string or a list of sentences.")
    summary_column: str = _flag("highlights", "Holds the reference summary.")
    label_column: str | None = _flag(None, "Holds your own label in 0..1 for each sentence.")
    file_column: str | None = _flag(None, "Holds a file's path, or its bytes beside a 'suffix' column.")
    picks: bool = _flag(False, "Learn from the columns gist, key and good, which quote a reader's picks.")
    query_column: str | None = _flag(None, "Holds a query, which the summary or labels answer.")
    questions_column: str | None = _flag(
        None, "Or, holds a list of {query, answers}. With either, only the search learns."
    )
    weight_column: str | None = _flag(None, "Holds a positive number that multiplies the row's loss.")
    labels: Literal["hard", "soft", "expected"] = _flag("expected", "How references become labels.")
    max_train_samples: int | None = _flag(None, "Train on a seeded sample of this many rows.")
    max_eval_samples: int | None = _flag(None, "Validate on a seeded sample of this many rows.")
    max_source_tokens: int | None = _flag(None, "Cut documents to this many tokens, as the paper does.")
    preprocessing_num_workers: int | None = _flag(None, "Processes that make labels.")
    dataloader_num_workers: int = _flag(0, "Processes that make batches.")

    per_device_train_batch_size: int = _flag(8, "Documents in a batch.")
    per_device_eval_batch_size: int = _flag(8, "Documents in a validation batch.")
    gradient_accumulation_steps: int = _flag(1, "Batches in an update.")
    num_train_epochs: int = _flag(3, "Passes over the data.")
    max_train_steps: int | None = _flag(None, "Updates in all. Overrides the epochs.")
    learning_rate: float = _flag(1e-4, "The encoder's peak rate.")
    head_learning_rate: float = _flag(5e-4, "The peak rate of everything above the encoder.")
    weight_decay: float = _flag(0.01, "AdamW's decay, on matrices only.")
    lr_scheduler_type: Literal["linear", "cosine", "inverse_sqrt", "constant_with_warmup"] = _flag(
        "linear", "What follows the warm-up."
    )
    num_warmup_steps: int | None = _flag(None, "Default: 6%% of the updates.")
    max_grad_norm: float = _flag(1.0, "Clip gradients to this norm. Zero turns clipping off.")
    undo_share: float | None = _flag(None, "Move the final weights this share of the way back to where they began.")
    mixed_precision: Literal["no", "fp16", "bf16"] | None = _flag(None, "Default: Accelerate's setting.")
    seed: int = _flag(0, "Seeds the weights, the sampling and dropout.")

    logging_steps: int = _flag(10, "Updates between reports to the trackers.")
    eval_steps: int | None = _flag(None, "Updates between validations. Default: an epoch.")
    checkpointing_steps: int = _flag(200, "Updates between saves of the state that a run resumes from.")
    report_to: list[str] = _flag([], "Accelerate trackers, such as tensorboard or wandb.")
    save_dtype: Literal["float32", "float16"] = _flag("float32", "How the final weights are stored.")
    push_to_hub: bool = _flag(False, "Upload the final model.")
    hub_model_id: str | None = _flag(None, "The repository. Default: the output folder's name.")
    hub_public: bool = _flag(False, "The repository is, or is to be, public.")

    def __post_init__(self) -> None:
        if not self.output_dir:
            raise ValueError("--output_dir is required.")
        if bool(self.dataset_name) == bool(self.train_file):
            raise ValueError("Give either --dataset_name or --train_file.")
        if self.overwrite_output_dir and self.resume_from_checkpoint:
            raise ValueError("Give either --overwrite_output_dir or --resume_from_checkpoint.")
        if self.search_encoder and not self.trains_search:
            raise ValueError("--search_encoder needs --query_column or --questions_column.")
        if self.trains_search and (self.embedding_teacher or self.score_teacher or self.max_source_tokens):
            raise ValueError("Queries train only the search, which takes no teacher and no --max_source_tokens.")
        if self.undo_share is not None and not 0 <= self.undo_share < 1:
            raise ValueError(f"--undo_share must be at least 0 and below 1, not {self.undo_share}.")
        may_be_zero = {"seed", "dataloader_num_workers", "num_warmup_steps"}
        for name, value in vars(self).items():
            minimum = 1 if type(value) is int and name not in may_be_zero else 0
            if type(value) in (int, float) and not value >= minimum:
                raise ValueError(f"--{name} must be at least {minimum}, not {value}.")

    @property
    def trains_search(self) -> bool:
        return bool(self.query_column or self.questions_column)

    @property
    def start(self) -> str:
        return checkpoint_of(self.model_name_or_path)

    def config_values(self) -> dict[str, Any]:
        malformed = [pair for pair in self.config_overrides if "=" not in pair]
        if malformed:
            raise ValueError(f"--config_overrides takes name=value, not {malformed[0]!r}.")
        pairs = (pair.split("=", 1) for pair in self.config_overrides)
        return {name: yaml.safe_load(value) for name, value in pairs}


def _read_recipe(path: Path, extended_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A recipe's values, over those of the recipe that it `extends`."""
    if path.resolve() in extended_by:
        raise ValueError(f"{path} extends itself.")
    recipe = yaml.safe_load(path.read_bytes())
    if not isinstance(recipe, dict):
        raise ValueError(f"{path} must be a YAML mapping of option names to values.")
    if isinstance(overrides := recipe.get("config_overrides") or [], dict):
        overrides = [f"{name}={value}" for name, value in overrides.items()]
    base = {}
    if "extends" in recipe:
        base = _read_recipe(path.parent / str(recipe.pop("extends")), (*extended_by, path.resolve()))
    return base | recipe | {"config_overrides": [*base.get("config_overrides", []), *_listed(overrides)]}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _recipe_flags(path: str) -> list[str]:
    """A recipe as command-line words, so that one parser checks both."""
    recipe = _read_recipe(Path(path))
    unknown = recipe.keys() - {option.name for option in fields(TrainingOptions)}
    if unknown:
        raise ValueError(f"{path} sets unknown options: {', '.join(sorted(map(str, unknown)))}.")
    words = []
    for name, value in recipe.items():
        if value is not None and value != []:
            words += [f"--{name}", *map(str, _listed(value))]
    return words


def parse_options(argv: Sequence[str]) -> TrainingOptions:
    parser = HfArgumentParser([TrainingOptions], allow_abbrev=False)  # type: ignore[list-item]
    given = parser.parse_args(argv)
    recipe = parser.parse_args(_recipe_flags(given.recipe) if given.recipe else [])
    overrides = [*recipe.config_overrides, *given.config_overrides]
    merged = parser.parse_args(argv, namespace=argparse.Namespace(**vars(recipe)))
    return TrainingOptions(**{**vars(merged), "config_overrides": overrides})

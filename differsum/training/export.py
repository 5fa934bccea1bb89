"""Turns a run's best model into a complete Hub folder, with a card of measured figures."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import set_seed
from datasets import Dataset

from differsum_core.network.processing import DifferSumProcessor
from differsum_core.text.document import Document
from modeling_differsum import DifferSumModel
from pipeline_differsum import DifferSumPipeline

from ..card import write_card
from ..corpora import public_name
from ..evaluation import compare, format_report, summarize_all
from ..records import TRAINING_FILE, add_scores, describe_hardware, write_record
from .checkpoints import Progress
from .initial_model import load_initial_model
from .options import TrainingOptions

_PATH_OPTIONS = ("recipe", "model_name_or_path", "dataset_name", "train_file", "validation_file")
_PRIVATE_OPTIONS = ("output_dir", "resume_from_checkpoint", "hub_model_id")


def public_options(options: TrainingOptions) -> dict[str, Any]:
    """The options as a card may tell them, without the user's folders."""
    public = {name: value for name, value in asdict(options).items() if name not in _PRIVATE_OPTIONS}
    public |= {name: public_name(public[name]) for name in _PATH_OPTIONS if public[name]}
    return public | {"model_name_or_path": public["model_name_or_path"] or "DifferSum's bundled checkpoint"}


@torch.no_grad()
def _move_towards_start(model: DifferSumModel, options: TrainingOptions, share: float) -> None:
    """Averaging with the start keeps more of what it did well on other data."""
    set_seed(options.seed)  # new layers then begin as they did in the run
    start, _ = load_initial_model(options)
    for name, parameter in model.named_parameters():
        parameter.lerp_(start.get_parameter(name), share)


def export(
    best: Path,
    processor: DifferSumProcessor,
    validation_set: Dataset,
    options: TrainingOptions,
    progress: Progress,
    device: torch.device,
) -> None:
    folder = Path(options.output_dir)
    model = DifferSumModel.from_pretrained(best, config=processor.config, dtype=torch.float32)
    if options.undo_share:
        _move_towards_start(model, options, options.undo_share)
    model.to(getattr(torch, options.save_dtype)).save_pretrained(folder)
    processor.save_pretrained(folder)
    # Half precision is for storage. The config's type decides how weights load, and a CPU needs float32.
    model.config.dtype = model.config.encoder_config.dtype = torch.float32
    model.config.save_pretrained(folder)

    public = public_options(options)
    training = {
        "options": public,
        "documents": progress.settings["documents"],
        "documents_per_update": progress.settings["documents_per_update"],
        "steps": progress.step,
        "seconds": round(progress.seconds),
        "hardware": describe_hardware(device),
        "parameters": model.num_parameters(),
        "validations": progress.validations,
        "best_validation": min(progress.validations, key=lambda validation: validation["loss"]),
    }
    write_record(folder, TRAINING_FILE, training)

    summarize = DifferSumPipeline(DifferSumModel.from_pretrained(folder).to(device), processor.tokenizer, device=device)
    documents = [Document.of({"sentences": sentences}) for sentences in validation_set["sentences"]]
    report = compare(documents, list(validation_set["reference"]), [summarize_all(summarize, documents)])
    data = public["validation_file"] or public["dataset_name"] or public["train_file"]
    report |= {"data": data, "split": "validation", "settings": {"selection": processor.config.selection}}
    add_scores(folder, report)
    write_card(folder)
    print(format_report(report))

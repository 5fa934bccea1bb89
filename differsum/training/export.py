"""Turns a run's best model into a complete Hub folder, with a card of measured figures."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import set_seed
from datasets import Dataset

from differsum_core.choosing.options import Length
from differsum_core.network.labels import Targets
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.remote_code import ENDPOINT_FILES, LICENCE_FILES, copy_licence, write_code
from modeling_differsum import DifferSumModel
from pipeline_differsum import DifferSumPipeline

from ..card import write_card
from ..evaluation import compare, format_report, summarize_all
from ..public_names import public_name
from ..query_evaluation import bm25_summaries, compare_answers
from ..questions import Question
from ..records import TRAINING_FILE, add_scores, describe_hardware, write_record
from .checkpoints import Progress
from .examples import document_in
from .initial_model import load_initial_model
from .optimization import check_finite
from .options import TrainingOptions

_PATH_OPTIONS = (
    "recipe",
    "model_name_or_path",
    "embedding_teacher",
    "score_teacher",
    "search_encoder",
    "dataset_name",
    "train_file",
    "validation_file",
)
_ANSWER_SENTENCES = 3
_PRIVATE_OPTIONS = ("output_dir", "resume_from_checkpoint", "hub_model_id")


def public_options(options: TrainingOptions) -> dict[str, Any]:
    """The options as a card may tell them, without the names of the user's files."""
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


def _training_record(
    model: DifferSumModel, options: TrainingOptions, progress: Progress, device: torch.device
) -> dict[str, Any]:
    return {
        "options": public_options(options),
        "documents": progress.settings["documents"],
        "documents_per_update": progress.settings["documents_per_update"],
        "steps": progress.step,
        "seconds": round(progress.seconds),
        "hardware": describe_hardware(device),
        "parameters": model.num_parameters(),
        "validations": progress.validations,
        "best_validation": min(progress.validations, key=lambda validation: validation["loss"]),
    }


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
    check_finite(model.to(getattr(torch, options.save_dtype)))
    # Saved apart and then moved in, because saving deletes any weight shards that it finds in its folder.
    with tempfile.TemporaryDirectory(dir=best.parent) as scratch:
        staging = Path(scratch)
        model.save_pretrained(staging)
        processor.save_pretrained(staging)
        # Half precision is for storage. The config's type decides how weights load, and a CPU needs float32.
        model.config.dtype = model.config.encoder_config.dtype = torch.float32
        model.config.save_pretrained(staging)
        write_record(staging, TRAINING_FILE, _training_record(model, options, progress, device))
        for file in staging.iterdir():
            if file.name not in (*LICENCE_FILES, *ENDPOINT_FILES):
                file.replace(folder / file.name)
    copy_licence(options.start, folder)
    write_code(folder)

    public = public_options(options)
    summarize = DifferSumPipeline(DifferSumModel.from_pretrained(folder).to(device), processor.tokenizer, device=device)
    data = public["validation_file"] or public["dataset_name"] or public["train_file"]
    report = (_answer_report if options.trains_search else _summary_report)(summarize, validation_set)
    report |= {"data": data, "split": "validation"}
    add_scores(folder, report)
    write_card(folder)
    print(format_report(report))


def _summary_report(summarize: DifferSumPipeline, examples: Dataset) -> dict[str, Any]:
    documents = list(map(document_in, examples))
    references = [
        example["reference"] or Targets.from_labels(document.sentences, example["labels"]).reference
        for example, document in zip(examples, documents, strict=True)
    ]
    report = compare(documents, references, [summarize_all(summarize, documents)])
    return report | {"settings": {"selection": summarize.model.config.selection}}


def _answer_report(summarize: DifferSumPipeline, examples: Dataset) -> dict[str, Any]:
    documents, questions = [], []
    for example in examples.remove_columns("features"):
        document = document_in(example)
        for query, labels in zip(
            example["queries"], np.reshape(example["labels"], (-1, len(document.spans))), strict=True
        ):
            if labels.any():
                documents.append(document)
                questions.append(Question.labelled(query, document.sentences, labels.tolist()))
    queries = [question.query for question in questions]
    summaries = summarize_all(summarize, documents, queries=queries, num_sentences=_ANSWER_SENTENCES)
    report = compare_answers(
        documents, questions, [summaries], bm25_summaries(documents, queries, Length(_ANSWER_SENTENCES))
    )
    return report | {"settings": {"num_sentences": _ANSWER_SENTENCES}}

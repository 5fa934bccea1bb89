"""The model card. Its figures come from the folder's records; the prose around them is the owner's."""

import re
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from huggingface_hub.repocard_data import EvalResult

from differsum_core.bundled import CARDS
from differsum_core.remote_code import LICENCE_FILES

from .evaluation import MODEL, format_report
from .own_modules import SOURCE_FOLDER
from .public_names import LOCAL_PREFIX
from .records import SCORES_FILE, TRAINING_FILE, read_record

CARD_FILE = "README.md"
_START, _END = "<!-- figures: written by differsum -->", "<!-- end of figures -->"
_CARD_METADATA = re.compile(r"---\n(?:(?!---).*\n)*?(?:library_name|pipeline_tag|base_model|model-index|license):")
_TEMPLATE = Path(__file__).with_name("card_template.md")


def card_path(folder: Path) -> Path:
    """In a source tree, a bundled checkpoint's card lies at the top. A build copies it into the folder."""
    for checkpoint, card in CARDS.items():
        if folder.resolve() == Path(checkpoint).resolve() and not (folder / CARD_FILE).exists():
            return SOURCE_FOLDER / card
    return folder / CARD_FILE


def has_other_readme(folder: Path) -> bool:
    """Whether the folder's README.md is something else than a model card, and so not ours to change or upload."""
    if not card_path(folder).is_file():
        return False
    text = card_path(folder).read_text(encoding="utf-8-sig", errors="replace")
    return _START not in text and not _CARD_METADATA.match(text)


def render_card(folder: Path, model_id: str | None = None) -> str:
    """The folder's card, or a new one, with today's figures. `model_id` is what users will load it by."""
    name = model_id or folder.resolve().name
    if card_path(folder).is_file() and not has_other_readme(folder):
        text = card_path(folder).read_text(encoding="utf-8-sig")
    else:
        text = _TEMPLATE.read_text(encoding="utf-8").replace("MODEL_NAME", name.split("/")[-1])
    if model_id:
        text = re.sub(r'(?m)^model_id = ".*"$', lambda _: f'model_id = "{model_id}"', text)
    training, reports = read_record(folder, TRAINING_FILE), list(read_record(folder, SCORES_FILE).values())
    figures = ["## Scores", *map(format_report, reports)] if reports else ["These weights have not been scored."]
    if training:
        figures += ["## Training", _describe_training(training)]
    block = "\n\n".join([_START, *figures, _END])
    before, _, rest = text.partition(_START)
    after = rest.partition(_END)[2] if rest else "\n"
    card = ModelCard(f"{before.rstrip()}\n\n{block}{after}", ignore_metadata_errors=True)
    if model_id or not card.data.get("model_name"):
        card.data["model_name"] = name.split("/")[-1]
    if not card.data.get("license") and (folder / LICENCE_FILES[0]).is_file():
        card.data["license"] = "apache-2.0"
    card.data["eval_results"] = [result for report in reports for result in _eval_results(report)] or None
    return card.content


def write_card(folder: Path) -> None:
    if has_other_readme(folder):
        print(f"{card_path(folder)} is not a model card, so it is left as it is.", file=sys.stderr)
        return
    text = render_card(folder)
    card_path(folder).write_text(text, encoding="utf-8")


def _eval_results(report: dict[str, Any]) -> list[EvalResult]:
    if report["data"].startswith(LOCAL_PREFIX) or "F1" not in report["measures"]:
        return []  # the index is of ROUGE, on data that others can name
    return [
        EvalResult(
            task_type="summarization",
            dataset_type=report["data"],
            dataset_name=report["data"],
            dataset_split=report["split"],
            metric_type=name,
            metric_value=score["mean"],
        )
        for name, score in report["measures"]["F1"][MODEL].items()
    ]


def _describe_training(training: dict[str, Any]) -> str:
    options, best = training["options"], training["best_validation"]
    data = _shown(options["dataset_name"] or options["train_file"], "local data")
    rows = {
        "Started from": _shown(options["model_name_or_path"], "a local model"),
        "Data": f"{data}, {training['documents']:,} documents",
        "Labels": "the data's own" if options["label_column"] else f"{options['labels']}, from the reference summaries",
        "Updates": f"{training['steps']:,} of {training['documents_per_update']} documents",
        "Learning rates": f"{options['learning_rate']:g} for the encoder, {options['head_learning_rate']:g} above it",
        "Kept": f"update {best['step']:,}: validation loss {best['loss']:.3f} on {best['documents']:,} documents",
        "Parameters": f"{training['parameters'] / 1e6:.1f} million",
        "Hardware and time": f"{training['hardware']}; {training['seconds'] / 60:.0f} minutes",
    }
    if options.get("query_column") or options.get("questions_column"):
        rows["Labels"] = "the sentences that answer each query"
        rows["Learning rates"] = f"{options['head_learning_rate']:g} for the search's head; the rest is frozen"
    if options.get("picks"):
        rows["Labels"] = "a reader's picks, or else " + rows["Labels"]
    if share := options.get("undo_share"):
        rows["Kept"] += f"; then moved {share:.0%} of the way back to the starting weights"
    table = "\n".join(f"| {name} | {value} |" for name, value in rows.items())
    return f"| | |\n|---|---|\n{table}\n\n`{TRAINING_FILE}` has every option."


def _shown(name: str, if_local: str) -> str:
    return if_local if name.startswith(LOCAL_PREFIX) else f"`{name}`"

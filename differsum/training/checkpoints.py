"""What a run keeps under `output_dir/checkpoints`: the state to resume from, and the three best models.

A folder gets its name only once it is complete, and older ones are deleted only after that,
so a kill at any moment leaves a good state.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from accelerate import Accelerator
from datasets import Dataset

from .batches import UpdatePlan
from .initial_model import starting_digest
from .options import TrainingOptions
from .output_folder import MARKER_FILE, PROGRESS_FILE, own_folders

KEPT_MODELS = 3
_DIGESTED_COLUMNS = ["document", "queries", "labels", "reference", "weight"]
_FIXED_OPTIONS = (
    "config_overrides",
    "encoder_layers",
    "encoder_dropout",
    "frozen_parameters",
    "labels",
    "label_column",
    "weight_column",
    "embedding_teacher",
    "query_column",
    "questions_column",
    "search_encoder",
    "learning_rate",
    "head_learning_rate",
    "weight_decay",
    "lr_scheduler_type",
    "num_warmup_steps",
    "max_grad_norm",
    "seed",
)


@dataclass
class Progress:
    settings: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    validations: list[dict[str, Any]] = field(default_factory=list)

    def best_steps(self) -> list[int]:
        ranked = sorted(self.validations, key=lambda validation: validation["loss"])
        return [validation["step"] for validation in ranked[:KEPT_MODELS]]


def run_settings(
    options: TrainingOptions, plan: UpdatePlan, validation_set: Dataset, total_steps: int
) -> dict[str, Any]:
    """What must not change for a resumed run to equal an unbroken one."""
    return {
        **{name: getattr(options, name) for name in _FIXED_OPTIONS},
        "starting_model": starting_digest(options),
        "total_steps": total_steps,
        "processes": plan.world_size,
        "documents_per_update": plan.documents_per_update,
        "documents": len(plan.examples),
        "training_data": _digest(plan.examples),
        "validation_data": _digest(validation_set),
    }


def _digest(examples: Dataset) -> str:
    digest = hashlib.sha256()
    for batch in examples.select_columns(_DIGESTED_COLUMNS).iter(1000):
        digest.update(json.dumps([batch[name] for name in _DIGESTED_COLUMNS]).encode())
    return digest.hexdigest()[:12]


class Checkpoints:
    def __init__(self, accelerator: Accelerator, output_dir: Path) -> None:
        self.accelerator = accelerator
        self.folder = output_dir / "checkpoints"

    def model_folder(self, step: int) -> Path:
        return self.folder / f"model-{step}"

    def start(self, settings: dict[str, Any], state: Path | None) -> Progress:
        """Loads a state into what the accelerator prepared, or clears the way for a new run."""
        progress = Progress(settings)
        if state is not None:
            progress = Progress(**json.loads((state / PROGRESS_FILE).read_bytes()))
            changed = [
                f"{name} was {progress.settings.get(name)!r} and is now {value!r}"
                for name, value in settings.items()
                if progress.settings.get(name) != value
            ]
            if changed:
                raise ValueError(f"Cannot resume with other settings: {'; '.join(changed)}.")
            self.accelerator.load_state(str(state))
        if self.accelerator.is_main_process:
            if state is None:
                self._delete_all_but(set())
            elif state.parent.resolve() != self.folder.resolve():
                for best in map(self.model_folder, progress.best_steps()):
                    shutil.copytree(state.parent / best.name, best)
        self.accelerator.wait_for_everyone()
        return progress

    @contextmanager
    def writing(self, target: Path) -> Iterator[Path]:
        """A folder to fill, which becomes `target` once every process is done."""
        partial = self.folder / f"partial-{target.name}"
        partial.mkdir(parents=True, exist_ok=True)
        (partial / MARKER_FILE).touch()
        yield partial
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            if target in own_folders(self.folder):  # left by a killed run that had passed this step
                shutil.rmtree(target)
            partial.rename(target)
        self.accelerator.wait_for_everyone()

    def save_state(self, progress: Progress) -> None:
        state = self.folder / f"state-{progress.step}"
        with self.writing(state) as folder:
            self.accelerator.save_state(str(folder))
            if self.accelerator.is_main_process:
                (folder / PROGRESS_FILE).write_text(json.dumps(asdict(progress), indent=2))
        if self.accelerator.is_main_process:
            self._delete_all_but({state, *map(self.model_folder, progress.best_steps())})
        self.accelerator.wait_for_everyone()

    def _delete_all_but(self, kept: set[Path]) -> None:
        for folder in own_folders(self.folder) - kept:
            shutil.rmtree(folder)

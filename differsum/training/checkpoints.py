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
from .options import TrainingOptions

KEPT_MODELS = 3
_PROGRESS_FILE = "progress.json"
_FIXED_OPTIONS = (
    "config_overrides",
    "encoder_layers",
    "encoder_dropout",
    "frozen_parameters",
    "labels",
    "label_column",
    "weight_column",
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
        "total_steps": total_steps,
        "processes": plan.world_size,
        "documents_per_update": plan.documents_per_update,
        "documents": len(plan.examples),
        "training_data": _digest(plan.examples),
        "validation_data": _digest(validation_set),
    }


def _digest(examples: Dataset) -> str:
    digest = hashlib.sha256()
    for batch in examples.iter(1000):
        digest.update(json.dumps([batch["sentences"], batch["reference"]]).encode())
        if set(batch["weight"]) != {1.0}:
            digest.update(json.dumps(batch["weight"]).encode())
    return digest.hexdigest()[:12]


def _latest_state(output_dir: Path) -> Path | None:
    states = (output_dir / "checkpoints").glob("state-[0-9]*")
    return max(states, key=lambda state: int(state.name.removeprefix("state-")), default=None)


def find_state(output_dir: Path, resume: str | None, overwrite: bool) -> Path | None:
    """The state to resume from, if any. Refuses an output folder that holds something else."""
    state = None
    if resume is not None:
        folder = output_dir if resume == "latest" else Path(resume)
        state = folder if (folder / _PROGRESS_FILE).is_file() else _latest_state(folder)
        if state is None and resume != "latest":
            raise ValueError(f"--resume_from_checkpoint: {resume} holds no saved state.")
        if state is not None and state.resolve().is_relative_to(output_dir.resolve()):
            return state
    if output_dir.is_file():
        raise ValueError(f"--output_dir {output_dir} is a file.")
    # A run killed before its first save leaves only these, and 'latest' may start it again.
    harmless = {"checkpoints", "logs"} if resume == "latest" else set()
    if not overwrite and {path.name for path in output_dir.glob("*")} - harmless:
        raise ValueError(
            f"{output_dir} is not empty. Choose another --output_dir, continue its run with "
            "--resume_from_checkpoint latest, or replace it with --overwrite_output_dir."
        )
    return state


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
            progress = Progress(**json.loads((state / _PROGRESS_FILE).read_bytes()))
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
        yield partial
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            shutil.rmtree(target, ignore_errors=True)  # left by a killed run that had passed this step
            partial.rename(target)
        self.accelerator.wait_for_everyone()

    def save_state(self, progress: Progress) -> None:
        state = self.folder / f"state-{progress.step}"
        with self.writing(state) as folder:
            self.accelerator.save_state(str(folder))
            if self.accelerator.is_main_process:
                (folder / _PROGRESS_FILE).write_text(json.dumps(asdict(progress), indent=2))
        if self.accelerator.is_main_process:
            self._delete_all_but({state, *map(self.model_folder, progress.best_steps())})
        self.accelerator.wait_for_everyone()

    def _delete_all_but(self, kept: set[Path]) -> None:
        for pattern in ("state-[0-9]*", "model-[0-9]*", "partial-*-[0-9]*"):
            for folder in set(self.folder.glob(pattern)) - kept:
                shutil.rmtree(folder)

"""What a run may do to its output folder. It removes only what a run of ours wrote, and never its own input."""

import re
import tempfile
from pathlib import Path

from differsum_core.network.processing import DifferSumProcessor
from differsum_core.remote_code import ENDPOINT_FILES
from differsum_core.settings import WEIGHTS_FILE

from ..records import SCORES_FILE, TRAINING_FILE, read_record
from .options import TrainingOptions

PROGRESS_FILE = "progress.json"
MARKER_FILE = ".written-by-differsum"
_OUR_NAMES = re.compile(r"(?:partial-)?(?:state|model)-\d+")


def own_folders(checkpoints: Path) -> set[Path]:
    """A copy under another name is the user's, as is a folder of such a name without our marker."""
    return {
        folder for folder in _named_as_ours(checkpoints) if (folder / MARKER_FILE).is_file() and not folder.is_symlink()
    }


def _named_as_ours(checkpoints: Path) -> set[Path]:
    return {path for path in checkpoints.glob("*") if _OUR_NAMES.fullmatch(path.name)}


def find_state(options: TrainingOptions) -> Path | None:
    """The state to resume from, if any."""
    resume = options.resume_from_checkpoint
    if resume is None:
        return None
    folder = Path(options.output_dir if resume == "latest" else resume)
    if (folder / PROGRESS_FILE).is_file():
        return folder
    states = [path for path in own_folders(folder / "checkpoints") if path.name.startswith("state-")]
    if not states and resume != "latest":
        raise ValueError(f"--resume_from_checkpoint: {resume} holds no saved state.")
    return max(states, key=lambda state: int(state.name.removeprefix("state-")), default=None)


def check_output_folder(options: TrainingOptions, state: Path | None, processor: DifferSumProcessor) -> None:
    folder = Path(options.output_dir)
    checkpoints = folder / "checkpoints"
    if folder.is_file():
        raise ValueError(f"--output_dir {folder} is a file.")
    start = Path(options.start).resolve()
    if start == folder.resolve() or any(start.is_relative_to(own.resolve()) for own in own_folders(checkpoints)):
        raise ValueError(
            f"The run would replace the model that it starts from, {options.start}. Choose another --output_dir."
        )

    in_the_way = sorted(
        path
        for path in _named_as_ours(checkpoints) - own_folders(checkpoints)
        if not path.name.startswith("partial-") or any(path.iterdir())
    )
    if not read_record(folder, TRAINING_FILE):
        in_the_way += [folder / name for name in _final_files(processor) if (folder / name).exists()]
    if in_the_way:
        raise ValueError(
            f"{in_the_way[0]} is not known to be this trainer's, and a run could replace it. "
            "Move it, or choose another --output_dir."
        )

    resumes_here = state is not None and state.resolve().is_relative_to(folder.resolve())
    contents = {*folder.glob("*"), *checkpoints.glob("*")}
    if options.resume_from_checkpoint == "latest":  # a run killed before its first save leaves only these
        contents -= {checkpoints, folder / "logs", *checkpoints.glob("partial-*")}
    if contents and not resumes_here and not options.overwrite_output_dir:
        raise ValueError(
            f"{folder} is not empty. Choose another --output_dir, continue a run that has a saved state with "
            "--resume_from_checkpoint latest, or replace its run with --overwrite_output_dir."
        )


def _final_files(processor: DifferSumProcessor) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        processor.save_pretrained(scratch)
        saved = {path.name for path in Path(scratch).iterdir()} - set(ENDPOINT_FILES)  # those are never replaced
    return sorted(["config.json", WEIGHTS_FILE, TRAINING_FILE, SCORES_FILE, *saved])

"""Uploads a model folder to the Hub."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi

from configuration_differsum import DifferSumConfig
from differsum_core.graphs.manifest import GRAPHS_FOLDER, Manifest
from differsum_core.remote_code import ENDPOINT_FILES, LICENCE_FILES, write_code
from differsum_core.settings import WEIGHTS_FILE

from .card import CARD_FILE, render_card
from .records import SCORES_FILE, TRAINING_FILE, read_record, write_record

# Only these leave the machine: a run's folder may also hold states, logs and the user's data.
_REQUIRED_FILES = ("config.json", WEIGHTS_FILE, "tokenizer.json", "tokenizer_config.json")
_OPTIONAL_FILES = ("processor_config.json", "special_tokens_map.json", "added_tokens.json", "LICENSE", *LICENCE_FILES)


@contextmanager
def _hub_errors(repo_id: str) -> Iterator[None]:
    try:
        yield
    except ValueError:
        raise
    except Exception as error:  # the HTTP library's errors are of no built-in kind
        status = getattr(getattr(error, "response", None), "status_code", None)
        advice = (
            "Log in with a token that may write to it." if status in (401, 403) else "Run `differsum publish` again."
        )
        raise OSError(
            f"Could not publish to {repo_id}: {str(error).strip() or type(error).__name__}\n{advice}"
        ) from error


def prepare_repository(repo_id: str, public: bool) -> str:
    """Makes the repository if it is new, checks its visibility and that we may write to it, and returns its full id."""
    api = HfApi()
    with _hub_errors(repo_id):
        repo_id = api.create_repo(repo_id, private=not public, exist_ok=True).repo_id
        api.auth_check(repo_id, write=True)  # `create_repo` passes over a refusal if the repository exists
        is_public = not api.model_info(repo_id).private
    if is_public and not public:
        raise ValueError(f"{repo_id} is public. To publish there, pass --public (to the trainer, --hub_public).")
    if public and not is_public:  # making it public would also show all that it has ever held
        raise ValueError(f"{repo_id} is private. Make it public in its settings on the Hub, or leave out the flag.")
    return repo_id


def publish(folder: Path, repo_id: str, public: bool = False) -> str:
    """Uploads weights, tokenizer, this release's code and the card in one commit. Returns the repository's id."""
    if missing := [name for name in _REQUIRED_FILES if not (folder / name).is_file()]:
        raise ValueError(
            f"{folder} lacks {', '.join(missing)}. Give a folder from the trainer or pipeline.save_pretrained."
        )
    if DifferSumConfig.get_config_dict(folder)[0].get("model_type") != DifferSumConfig.model_type:
        raise ValueError(f"{folder} is not a DifferSum checkpoint.")
    files = [folder / name for name in (*_REQUIRED_FILES, *_OPTIONAL_FILES) if (folder / name).is_file()]
    repo_id = prepare_repository(repo_id, public)
    with tempfile.TemporaryDirectory() as staging:
        for file in files:
            shutil.copyfile(file, Path(staging, file.name))
        for name in (TRAINING_FILE, SCORES_FILE):
            if record := read_record(folder, name):
                write_record(Path(staging), name, record)
        write_code(Path(staging))
        _copy_graphs(folder, Path(staging))
        Path(staging, CARD_FILE).write_text(render_card(folder, repo_id), encoding="utf-8")
        with _hub_errors(repo_id):
            api = HfApi()
            owners = [name for name in ENDPOINT_FILES if api.file_exists(repo_id, name)]  # they may have been edited
            api.upload_folder(
                repo_id=repo_id, folder_path=staging, ignore_patterns=owners, commit_message="Upload DifferSum model"
            )
    return repo_id


def _copy_graphs(folder: Path, staging: Path) -> None:
    if manifest := Manifest.read(folder):
        (staging / GRAPHS_FOLDER).mkdir()
        for name in manifest.files:
            shutil.copyfile(folder / GRAPHS_FOLDER / name, staging / GRAPHS_FOLDER / name)

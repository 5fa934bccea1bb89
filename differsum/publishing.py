"""Uploads a model folder to the Hub."""

import shutil
import tempfile
from pathlib import Path

from huggingface_hub import HfApi

from configuration_differsum import DifferSumConfig
from differsum_core.remote_code import write_code

from .card import CARD_FILE, render_card
from .records import SCORES_FILE, TRAINING_FILE, WEIGHTS_FILE, read_record

# Only these leave the machine: a run's folder may also hold states, logs and the user's data.
_REQUIRED_FILES = ("config.json", WEIGHTS_FILE, "tokenizer.json", "tokenizer_config.json")
_OPTIONAL_FILES = ("processor_config.json", "special_tokens_map.json", "added_tokens.json", "LICENSE")


def create_repository(repo_id: str, public: bool) -> str:
    """Makes the repository if it is new, and returns its full id."""
    return HfApi().create_repo(repo_id, private=not public, exist_ok=True).repo_id


def publish(folder: Path, repo_id: str, public: bool = False) -> str:
    """Uploads weights, tokenizer, this release's code and the card in one commit. Returns the repository's id."""
    if missing := [name for name in _REQUIRED_FILES if not (folder / name).is_file()]:
        raise ValueError(
            f"{folder} lacks {', '.join(missing)}. Give a folder from the trainer or pipeline.save_pretrained."
        )
    if DifferSumConfig.get_config_dict(folder)[0].get("model_type") != DifferSumConfig.model_type:
        raise ValueError(f"{folder} is not a DifferSum checkpoint.")
    files = [folder / name for name in (*_REQUIRED_FILES, *_OPTIONAL_FILES) if (folder / name).is_file()]
    files += [folder / name for name in (TRAINING_FILE, SCORES_FILE) if read_record(folder, name)]
    repo_id = create_repository(repo_id, public)
    with tempfile.TemporaryDirectory() as staging:
        for file in files:
            shutil.copyfile(file, Path(staging, file.name))
        write_code(Path(staging))
        Path(staging, CARD_FILE).write_text(render_card(folder, repo_id), encoding="utf-8")
        HfApi().upload_folder(repo_id=repo_id, folder_path=staging, commit_message="Upload DifferSum model")
    return repo_id

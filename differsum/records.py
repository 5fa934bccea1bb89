"""What a model folder records of its weights: how they were trained, and what they scored.

Each record names the weights' digest, so figures never outlive the weights that earned them.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import torch

from differsum_core.settings import LENGTH_OPTIONS, WEIGHTS_FILE

from .public_names import without_file_names

TRAINING_FILE, SCORES_FILE = "training.json", "scores.json"
_DISTINCT_SETTINGS = (*LENGTH_OPTIONS, "selection", "queries")


def file_digest(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_record(folder: Path, name: str) -> dict[str, Any]:
    """A record, or nothing if it is missing or is about other weights."""
    try:
        record = json.loads((folder / name).read_bytes())
        is_current = record.pop("weights_sha256") == file_digest(folder / WEIGHTS_FILE)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):  # a user's file may have the name
        return {}
    return without_file_names(record) if is_current else {}


def write_record(folder: Path, name: str, record: dict[str, Any]) -> None:
    stamped = {**record, "weights_sha256": file_digest(folder / WEIGHTS_FILE)}
    (folder / name).write_text(json.dumps(stamped, indent=2) + "\n")


def add_scores(folder: Path, report: dict[str, Any]) -> None:
    """Keeps an evaluation, in place of an earlier one with the same data, length and selection."""
    settings = (f"{name}={report['settings'][name]}" for name in _DISTINCT_SETTINGS if name in report["settings"])
    key = " ".join([report["data"], report["split"], *settings])
    write_record(folder, SCORES_FILE, {**read_record(folder, SCORES_FILE), key: report})


def describe_hardware(device: torch.device) -> str:
    return (
        torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{device.type.upper()}, {os.cpu_count()} cores"
    )

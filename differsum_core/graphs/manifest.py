"""What a checkpoint's graphs need at run time, and which config they were made for.

The graphs hold no weights. They name them, and get them from `model.safetensors` as they load.
"""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from differsum_core.settings import WEIGHTS_FILE

GRAPHS_FOLDER, _MANIFEST_FILE = "graphs", "manifest.json"
_VERSION = 1  # raise it when a graph's inputs or outputs change, so that older graphs are passed over


@dataclass(frozen=True)
class Manifest:
    """
    Attributes:
        weights: For each graph, the names of its weights.
        word_embeddings: The name of that table. Graphs take its rows, so that they can share it.
        width: The encoder's.
        settings: The config's values, with the defaults of its format filled in.
        special_ids: The fields of `SpecialIds`.
    """

    weights: dict[str, list[str]]
    word_embeddings: str
    width: int
    settings: dict[str, Any]
    special_ids: dict[str, Any]

    @classmethod
    def read(cls, checkpoint: Path) -> "Manifest | None":
        """None if the folder has no graphs, or has changed in a way that they do not follow."""
        try:
            values = json.loads((checkpoint / GRAPHS_FOLDER / _MANIFEST_FILE).read_bytes())
            is_current = values.pop("made_for") == _digest(checkpoint) and (checkpoint / WEIGHTS_FILE).is_file()
        except (OSError, ValueError, KeyError):
            return None
        return cls(**values) if is_current else None

    @property
    def files(self) -> list[str]:
        return [_MANIFEST_FILE, *(f"{graph}.onnx" for graph in self.weights)]

    def write(self, checkpoint: Path, folder: Path) -> None:
        values = asdict(self) | {"made_for": _digest(checkpoint)}
        (folder / _MANIFEST_FILE).write_text(json.dumps(values, indent=2) + "\n")


def is_graphs_folder(folder: Path) -> bool:
    """Whether it holds only what an export writes."""
    names = {path.name for path in folder.iterdir()}
    return _MANIFEST_FILE in names and all(name.endswith(".onnx") for name in names - {_MANIFEST_FILE})


def _digest(checkpoint: Path) -> str:
    configs = [json.loads((checkpoint / name).read_bytes()) for name in ("config.json", "tokenizer_config.json")]
    return hashlib.sha256(json.dumps([_VERSION, *configs], sort_keys=True).encode()).hexdigest()

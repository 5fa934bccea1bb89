"""Makes the top-level `*_differsum` modules resolve to the installed ones.

A saved model folder has files of the same names, which would win when Python starts in that folder.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

SOURCE_FOLDER = Path(__file__).parents[1]


class _InstalledFirst:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_ours = path is None and name.endswith("_differsum")
        return PathFinder.find_spec(name, [str(SOURCE_FOLDER)]) if is_ours else None


sys.meta_path.insert(0, _InstalledFirst)

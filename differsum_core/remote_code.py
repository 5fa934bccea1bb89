"""Writes what travels with saved weights: their notice, and the code to load and serve them without this package.

transformers imports remote code only from flat siblings, so each module that the model and the pipeline reach is
written as `NAME_differsum.py`, with its imports rewritten. `setup.py` uses this too, so it imports nothing else.
"""

import re
from pathlib import Path

LICENCE_FILES = ("LICENSE-APACHE", "NOTICE")
ENDPOINT_FILES = ("handler.py", "requirements.txt")
_REQUIREMENTS = ("pystemmer>=2.2", "sentencex>=1.0.32", "torch>=2.9", "transformers>=5.17,<6")
_HERE = Path(__file__)
_ENTRY_MODULES = ("modeling_differsum", "pipeline_differsum", "differsum_core.endpoint")
_OWN_IMPORT = re.compile(r"(?m)^( *)from (differsum_core[\w.]+|\w+_differsum) import")


def flat_code() -> dict[str, str]:
    """Each travelling file's name and text."""
    if _HERE.stem.endswith("_differsum"):  # running as remote code, which is flat already
        return {file.name: file.read_text(encoding="utf-8") for file in _HERE.parent.glob("*_differsum.py")}
    sources: dict[str, str] = {}
    pending = list(_ENTRY_MODULES)
    while pending:
        module = pending.pop()
        if _flat_name(module) not in sources:
            source = _HERE.parents[1].joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
            sources[_flat_name(module)] = _OWN_IMPORT.sub(
                lambda line: f"{line[1]}from .{_flat_name(line[2])} import", source
            )
            pending += [imported for _, imported in _OWN_IMPORT.findall(source)]
    # transformers fetches only files that it sees imported, and a model that is saved again needs them all.
    sources[_flat_name(_HERE.stem)] += "\n\nif False:  # makes transformers fetch these files too\n" + "".join(
        f"    from .{_flat_name(module)} import __doc__\n" for module in _ENTRY_MODULES
    )
    return {f"{name}.py": source for name, source in sources.items()}


def write_code(folder: Path) -> None:
    if folder.resolve() == _HERE.resolve().parents[1]:
        raise ValueError(f"{folder} holds DifferSum's own source, which saving would replace. Give another folder.")
    code = flat_code()
    for name, source in code.items():
        (folder / name).write_text(source, encoding="utf-8")
    for name, text in zip(
        ENDPOINT_FILES, (code["endpoint_differsum.py"], "\n".join(_REQUIREMENTS) + "\n"), strict=True
    ):
        if not (folder / name).exists():  # a file of so common a name may be the user's own
            (folder / name).write_text(text, encoding="utf-8")


def copy_licence(source: str | None, folder: Path) -> None:
    """Weights that derive from a folder's keep its notice. A file that is already there stays."""
    for name in LICENCE_FILES:
        if source and Path(source, name).is_file() and not (folder / name).exists():
            (folder / name).write_bytes(Path(source, name).read_bytes())


def _flat_name(module: str) -> str:
    return module.rpartition(".")[2].removesuffix("_differsum") + "_differsum"

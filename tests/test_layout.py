"""What may import what, and what a saved folder and a wheel must hold."""

import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import differsum
from differsum.own_modules import SOURCE_FOLDER
from differsum_core.bundled import CARDS
from differsum_core.remote_code import flat_code, write_code

CORE = [path for path in (SOURCE_FOLDER / "differsum_core").rglob("*.py") if path.stem != "__init__"]
NEED_TORCH = {
    "centrality",
    "endpoint",
    "losses",
    "packing",
    "precision",
    "processing",
    "search",
    "token_states",
    "torch_engine",
}


def test_the_core_imports_neither_torch_nor_transformers():
    names = [
        ".".join(path.relative_to(SOURCE_FOLDER).with_suffix("").parts) for path in CORE if path.stem not in NEED_TORCH
    ]
    script = f"import sys, {', '.join(names)}; print(sorted({{'torch', 'transformers'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_no_two_core_modules_would_share_a_flat_name():
    assert len({path.stem for path in CORE}) == len(CORE)


def test_flat_code_imports_only_its_siblings():
    assert [name for name, source in flat_code().items() if "from differsum_core" in source] == []


def test_saving_never_replaces_the_source():
    with pytest.raises(ValueError, match="own source"):
        write_code(SOURCE_FOLDER)


def test_the_version_is_the_installed_one():
    assert differsum.__version__ == version("differsum")


@pytest.mark.skipif((SOURCE_FOLDER / "setup.py").exists(), reason="this is a source tree; .ci/run tests a wheel")
@pytest.mark.parametrize("checkpoint", CARDS, ids=CARDS.values())
def test_a_wheels_checkpoint_has_its_code_and_card(checkpoint):
    folder = Path(checkpoint)
    assert {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*_differsum.py")} == flat_code()
    assert (folder / "README.md").read_bytes() == (Path(__file__).parents[1] / CARDS[checkpoint]).read_bytes()

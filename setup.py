import runpy
import shutil
from pathlib import Path
from typing import Any

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


def names_in(module: str) -> dict[str, Any]:
    """A core module's names, without the package's dependencies."""
    return runpy.run_path(str(ROOT / "differsum_core" / f"{module}.py"))


class BuildWithWholeCheckpoints(build_py):
    """Gives each bundled checkpoint its code and its card, as any saved folder has them."""

    def run(self) -> None:
        super().run()
        for source, card in {} if self.editable_mode else names_in("bundled")["CARDS"].items():
            checkpoint = Path(self.build_lib, "differsum", Path(source).name)
            names_in("remote_code")["write_code"](checkpoint)
            shutil.copyfile(ROOT / card, checkpoint / "README.md")


TRAIN = ["accelerate>=1.12", "datasets>=4.7", "evaluate>=0.4.6", "rouge-score-rs>=0.2.1", "pyyaml>=6", "sumy>=0.11"]
DOCUMENTS = [
    "firecrawl-anydoc>=0.2.5,<0.3",
    "lxml>=5",
    "markdown-it-py>=3",
    "mdit-py-plugins>=0.4.1",
    "olefile>=0.47",
    "openpyxl>=3.1",
    "pyarrow>=15",
    "pypdfium2>=5.8",
    "python-pptx>=1.0",
    "selectolax>=1.0",
    "trafilatura>=2.3",
    "webvtt-py>=0.5.1",
]
EXPORT = ["onnx>=1.18", "onnx-ir>=1.0", "onnxscript>=0.7"]
LANGCHAIN, LLAMA_INDEX = ["langchain-core>=1.0"], ["llama-index-core>=0.14"]
TEST = ["fpdf2", "hypothesis", "peft", "pytest", "python-docx", "rouge-score", "tensorboard"]
LINT = ["mypy", "ruff", "types-PyYAML", "types-regex", "types-setuptools", "types-tqdm"]
BENCHMARKS = ["fpdf2", "matplotlib", "python-docx", "rouge-metric", "rouge-score"]

setup(
    name="differsum",
    version=names_in("settings")["VERSION"],
    description="Extractive summarization for Hugging Face: verbatim sentences with offsets, at any length",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT AND Apache-2.0",
    python_requires=">=3.11",
    py_modules=["configuration_differsum", "modeling_differsum", "pipeline_differsum", "train_accelerate"],
    packages=find_packages(include=["differsum*"]),
    package_data={
        "differsum": ["py.typed", "sample.txt", "card_template.md", "*checkpoint/*", "*checkpoint/graphs/*"],
        "differsum_core": ["py.typed"],
        "differsum_cli": ["page.html"],
    },
    install_requires=[
        "chardet>=7.7",
        "jinja2>=3.1",
        "numpy>=1.26",
        "onnxruntime>=1.24",
        "pystemmer>=2.2",
        "regex",
        "safetensors",
        "sentencex>=1.0.32",
        "tokenizers",
        "torch>=2.9",
        "tqdm",
        "transformers>=5.17,<6",
    ],
    extras_require={
        "train": TRAIN,
        "documents": DOCUMENTS,
        "export": EXPORT,
        "langchain": LANGCHAIN,
        "llama-index": LLAMA_INDEX,
        "test": TRAIN + DOCUMENTS + EXPORT + LANGCHAIN + LLAMA_INDEX + TEST,
        "lint": LINT,
        "benchmarks": TRAIN + DOCUMENTS + BENCHMARKS,
    },
    entry_points={"console_scripts": ["differsum = differsum_cli.__main__:main"]},
    cmdclass={"build_py": BuildWithWholeCheckpoints},
)

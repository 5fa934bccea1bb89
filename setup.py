from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithRealFiles(build_py):
    """The package links to the top-level files. Git on Windows checks links out as text, so copy the targets."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        package = Path(self.build_lib, "differsum")
        for source in ROOT.glob("*_differsum.py"):
            for folder in (package, package / "checkpoint"):
                (folder / source.name).write_bytes(source.read_bytes())
        (package / "train.py").write_bytes((ROOT / "train_accelerate.py").read_bytes())
        (package / "checkpoint" / "README.md").write_bytes((ROOT / "model_card.md").read_bytes())


TRAIN = ["accelerate>=1.12", "datasets>=4.7", "evaluate>=0.4.6", "rouge-score-rs>=0.2.1", "pyyaml>=6", "sumy>=0.11"]
DOCUMENTS = [
    "lxml>=5",
    "mammoth>=1.11",
    "markdown-it-py>=3",
    "mdit-py-plugins>=0.4",
    "pyarrow>=15",
    "pypdfium2>=5.8",
    "trafilatura>=2.3",
]
TEST = ["fpdf2", "hypothesis", "pytest", "python-docx", "rouge-score", "tensorboard"]
LINT = ["mypy", "ruff", "types-PyYAML", "types-regex", "types-setuptools", "types-tqdm"]
BENCHMARKS = ["matplotlib", "rouge-metric", "rouge-score"]

setup(
    name="differsum",
    version="0.2.0",
    description="Extractive summarization for Hugging Face: verbatim sentences with offsets, at any length",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=["differsum", "differsum.files", "differsum.training", "differsum_cli"],
    package_data={
        "differsum": ["py.typed", "sample.txt", "card_template.md", "checkpoint/*"],
        "differsum_cli": ["page.html"],
    },
    install_requires=[
        "chardet>=7.7",
        "jinja2>=3.1",
        "numpy>=1.26",
        "pystemmer>=2.2",
        "regex",
        "sentencex>=1.0.32",
        "torch>=2.9",
        "tqdm",
        "transformers>=5.17,<6",
    ],
    extras_require={
        "train": TRAIN,
        "documents": DOCUMENTS,
        "test": TRAIN + DOCUMENTS + TEST,
        "lint": LINT,
        "benchmarks": TRAIN + BENCHMARKS,
    },
    entry_points={"console_scripts": ["differsum = differsum_cli.__main__:main"]},
    cmdclass={"build_py": BuildWithRealFiles},
)

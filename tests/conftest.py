import io
import os
import sys
import tempfile

# Before the libraries read them: no network, and no trace in the user's caches.
_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    HF_HOME=_HOME.name, XDG_CACHE_HOME=_HOME.name, HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1", ACCELERATE_USE_CPU="true"
)

import pytest  # noqa: E402
import transformers  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from tiny import tiny_encoder, tiny_model, write_corpus  # noqa: E402

from differsum_cli.__main__ import main  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    model, processor = tiny_model()
    transformers.pipeline("extractive-summarization", model=model, tokenizer=processor.tokenizer).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def summarize(checkpoint):
    return transformers.pipeline("extractive-summarization", model=str(checkpoint), device="cpu")


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    for part in tiny_encoder("bert"):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder / "train.jsonl", 13, seed=0)
    write_corpus(folder / "validation.jsonl", 5, seed=1)
    return folder


@pytest.fixture
def flags(encoder_folder, corpus, tmp_path):
    """A quick run's flags. Later flags override earlier ones."""
    return [
        *("--model_name_or_path", str(encoder_folder), "--dataset_name", str(corpus)),
        *("--output_dir", str(tmp_path / "out"), "--num_train_epochs", "1", "--per_device_train_batch_size", "4"),
    ]


@pytest.fixture
def run(checkpoint, tmp_path, monkeypatch, capsys):
    """Runs `differsum summarize`, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main(["summarize", "--model", str(checkpoint), "--device", "cpu", *arguments])
        return status, *capsys.readouterr()

    return run

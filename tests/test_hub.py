"""Saving, pushing, and loading as remote code in a process that cannot import the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hub_stand_in import running_hub
from huggingface_hub import ModelCard
from tiny import ARTICLE, texts
from transformers import pipeline

from differsum import DEFAULT_CHECKPOINT
from differsum.card import render_card
from differsum_cli.__main__ import main

OLDEST = os.environ.get("OLDEST_TRANSFORMERS")
HIDE_THE_PACKAGE = """
import sys
for name in ("differsum", "differsum_core", "configuration_differsum", "modeling_differsum", "pipeline_differsum"):
    sys.modules[name] = None
"""
WITHOUT_THE_PACKAGE = (
    HIDE_THE_PACKAGE
    + """
import json, sys
from transformers import AutoModel, AutoProcessor, pipeline
text, source, copy = sys.stdin.read(), *sys.argv[1:]
model = AutoModel.from_pretrained(source, trust_remote_code=True)
assert type(model).__module__.startswith("transformers_modules")
processor = AutoProcessor.from_pretrained(source, trust_remote_code=True)
logits = model(**processor(text)).logits
processor.tokenizer.save_pretrained(copy + "-model")
model.save_pretrained(copy + "-model")  # it must bring along the pipeline, which it has not loaded
summarize = pipeline("extractive-summarization", model=copy + "-model", trust_remote_code=True, device="cpu")
summarize.save_pretrained(copy)
again = pipeline(model=copy, trust_remote_code=True, device="cpu")
direct = pipeline("extractive-summarization", model=source, trust_remote_code=True, device="cpu")
print(json.dumps([logits[0].sigmoid().tolist(), direct(text), again(text)]))
"""
)
TRAIN_AND_PUBLISH = """
import sys
from train_accelerate import parse_options, train
from differsum_cli.__main__ import main
train(parse_options(sys.argv[2:]))
open(sys.argv[1] + "/secrets.json", "w").write("{}")
sys.exit(main(["publish", sys.argv[1], "team/second", "--public"]))
"""


def run_python(script, *args, cwd, **environment):
    environment = {**os.environ, "HF_HOME": str(cwd / "home"), **environment}
    command = [sys.executable, "-c", script, *map(str, args)]
    done = subprocess.run(command, input=ARTICLE, capture_output=True, text=True, cwd=cwd, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_remote_code_agrees(source, folder, tmp_path, **environment):
    output = run_python(WITHOUT_THE_PACKAGE, source, tmp_path / "copy", cwd=tmp_path, **environment)
    scores, (result,), (from_copy,) = json.loads(output)
    (expected,) = pipeline("extractive-summarization", model=str(folder), device="cpu")(
        ARTICLE, return_all_sentences=True
    )
    assert texts(result) == texts(from_copy) == texts(expected)
    assert scores == pytest.approx([sentence["score"] for sentence in expected["all_sentences"]], abs=1e-5)


def test_a_saved_folder_works_without_the_package(checkpoint, tmp_path):
    assert_remote_code_agrees(checkpoint, checkpoint, tmp_path)


def test_the_cards_example_needs_only_a_saved_folder(tmp_path):
    pipeline("extractive-summarization", device="cpu").save_pretrained(tmp_path / "saved")
    (snippet,) = re.findall(r"(?s)```python\n(.*?)```", render_card(Path(DEFAULT_CHECKPOINT), str(tmp_path / "saved")))
    assert run_python(HIDE_THE_PACKAGE + snippet, cwd=tmp_path).startswith("Your document goes here.")


def test_the_package_imports_inside_a_saved_folder(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    script = "import differsum; print(differsum.DifferSumModel.from_pretrained('.').config.window_size)"
    assert run_python(script, cwd=folder) == "48\n"


@pytest.mark.skipif(not OLDEST, reason="OLDEST_TRANSFORMERS names no folder; .ci/run installs one")
def test_checkpoints_cross_between_the_oldest_transformers_and_the_newest(checkpoint, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder in (old, new):
        folder.mkdir()
    assert_remote_code_agrees(checkpoint, checkpoint, old, PYTHONPATH=OLDEST)
    saved_by = json.loads((old / "copy/config.json").read_bytes())["transformers_version"]
    assert f'"transformers>={saved_by.removesuffix(".0")},' in (Path(__file__).parents[1] / "setup.py").read_text()
    assert_remote_code_agrees(old / "copy", checkpoint, new)
    by_the_package = [pipeline(model=str(folder), device="cpu")(ARTICLE) for folder in (checkpoint, old / "copy")]
    assert by_the_package[0] == by_the_package[1]


def test_push_then_load_by_repo_id(flags, tmp_path):
    with running_hub() as hub:
        environment = {"HF_ENDPOINT": hub.url, "HF_TOKEN": "dummy", "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1"}
        run_python(TRAIN_AND_PUBLISH, tmp_path / "out", *flags, "--push_to_hub", cwd=tmp_path, **environment)
        assert_remote_code_agrees("me/out", tmp_path / "out", tmp_path, **environment)

    assert {name: repo["private"] for name, repo in hub.repos.items()} == {"me/out": True, "team/second": False}
    files = hub.repos["team/second"]["files"]
    assert {name for name in files if not name.endswith("_differsum.py")} == {
        *("README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"),
        *("processor_config.json", "training.json", "scores.json", "handler.py", "requirements.txt"),
    }
    card = ModelCard(files["README.md"].decode())
    assert 'model_id = "team/second"' in card.text
    (report,) = (value for value in json.loads(files["scores.json"]).values() if isinstance(value, dict))
    assert f"{report['measures']['F1']['DifferSum']['rouge1']['mean']:.2f} (" in card.text


def test_only_a_whole_checkpoint_is_published(encoder_folder, tmp_path, capsys):
    assert main(["publish", str(tmp_path), "me/model"]) == 2
    assert "lacks config.json" in capsys.readouterr().err
    assert main(["publish", str(encoder_folder), "me/model"]) == 2
    assert "not a DifferSum checkpoint" in capsys.readouterr().err

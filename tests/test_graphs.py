"""`differsum export`, and the command without torch."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import awkward_text
from tiny import ARTICLE, made_up_rows, texts, tiny_model, write_rows
from transformers import pipeline

from differsum import DEFAULT_CHECKPOINT, FAST_CHECKPOINT
from differsum_cli.__main__ import main
from differsum_core.graphs.manifest import Manifest
from differsum_core.graphs.onnx_summarizer import OnnxSummarizer

# The third has more sentences than the document Transformer takes at once.
DOCUMENTS = [ARTICLE, "", " ".join(f"Storm {number} came." for number in range(300)), "One", "? !", "winter " * 200]


@pytest.fixture(scope="module")
def exported(checkpoint, tmp_path_factory):
    folder = shutil.copytree(checkpoint, tmp_path_factory.mktemp("exported") / "model")
    assert main(["export", str(folder)]) == 0
    return folder


def on_graphs(folder, precision="fp32", for_books=pytest.fail):
    return OnnxSummarizer(Path(folder), Manifest.read(Path(folder)), precision, 1, for_books)


def scores(results):
    return [sentence["score"] for result in results for sentence in result["all_sentences"]]


def assert_engines_agree(folder, inputs, **options):
    options["return_all_sentences"] = True
    expected = pipeline("extractive-summarization", model=str(folder), precision="fp32")(inputs, **options)
    results = on_graphs(folder)(inputs, **options)
    assert scores(results) == pytest.approx(scores(expected), abs=1e-4)
    assert list(map(texts, results)) == list(map(texts, expected))
    return expected


@pytest.mark.parametrize("query", [None, "When do the ferries start?"])
@pytest.mark.parametrize("folder", [DEFAULT_CHECKPOINT, FAST_CHECKPOINT], ids=["default", "fast"])
def test_the_bundled_graphs_choose_what_torch_does(folder, query):
    paragraphs = ARTICLE.split("\n\n")
    inputs = [*DOCUMENTS[:2], *paragraphs, {"documents": paragraphs}, *DOCUMENTS[3:]]
    expected = assert_engines_agree(folder, inputs, query=query)
    rounded = on_graphs(folder, "int8")(inputs, query=query, return_all_sentences=True)
    assert scores(rounded) == pytest.approx(scores(expected), abs=0.08)
    best = [
        max(results[0]["sentences"], key=lambda sentence: sentence["score"])["text"] for results in (rounded, expected)
    ]
    assert best[0] == best[1] and (query or texts(rounded[0]) == texts(expected[0]))


@pytest.mark.parametrize("query", [None, "storm"])
def test_an_exported_checkpoint_chooses_what_torch_does(exported, query):
    assert_engines_agree(exported, DOCUMENTS, query=query, num_sentences=3)


def test_a_checkpoint_with_no_heads_and_another_encoder_exports(tmp_path):
    bare = {"coverage_head": False, "reads_structure": False, "search_layers": 0, "document_layers": 0}
    for part in tiny_model("modernbert", pooling="marker", **bare):
        part.save_pretrained(tmp_path)
    assert main(["export", str(tmp_path)]) == 0
    assert_engines_agree(tmp_path, [ARTICLE, "", "One"])


@settings(max_examples=25)
@given(st.lists(awkward_text, min_size=2, max_size=4))
def test_in_int8_a_document_scores_the_same_alone_and_in_a_batch(exported, documents):
    summarize = on_graphs(exported, "int8")
    alone = [summarize(document, return_all_sentences=True)[0] for document in documents]
    assert scores(summarize(documents, return_all_sentences=True)) == pytest.approx(scores(alone), abs=1e-5)


def test_graphs_hold_no_weights_and_no_local_paths():
    graphs = [path.read_bytes() for own in (DEFAULT_CHECKPOINT, FAST_CHECKPOINT) for path in Path(own).glob("graphs/*")]
    assert 0 < sum(map(len, graphs)) < 1e6
    assert not any(b".py" in graph for graph in graphs)


def test_graphs_follow_new_weights_and_are_passed_over_for_a_new_config(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    model = pipeline("extractive-summarization", model=str(exported)).model
    with torch.no_grad():
        model.classifier.weight.neg_()
    model.save_pretrained(tmp_path / "changed")
    shutil.copy(tmp_path / "changed/model.safetensors", folder)
    assert_engines_agree(folder, ARTICLE)
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"num_iterations": 1}))
    assert Manifest.read(folder) is None


def test_a_book_goes_to_torch(exported, summarize, monkeypatch):
    monkeypatch.setattr("differsum_core.graphs.onnx_engine.MOST_STATE_VALUES", 1000)
    assert on_graphs(exported, for_books=summarize.engine)(ARTICLE) == summarize(ARTICLE)


def test_export_leaves_a_users_folder_alone_and_names_a_missing_file(checkpoint, tmp_path, capsys):
    assert main(["export", str(tmp_path)]) == 2
    assert "has no model.safetensors" in capsys.readouterr().err
    mine = shutil.copytree(checkpoint, tmp_path / "model") / "graphs/loss.png"
    mine.parent.mkdir()
    mine.touch()
    assert main(["export", str(tmp_path / "model")]) == 2
    assert "Move it away" in capsys.readouterr().err and mine.exists()


def test_graphs_that_give_other_scores_are_not_left_behind(exported, tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(exported, tmp_path / "model")
    graphs = {path.stem: onnx.load(path, load_external_data=False) for path in folder.glob("graphs/*.onnx")}
    graphs["encoder_fp32"] = graphs["search_encoder_fp32"]
    monkeypatch.setattr("differsum.exporting.graphs._graphs_of", lambda *_: graphs.items())
    assert main(["export", str(folder)]) == 2
    assert "other scores" in capsys.readouterr().err and not (folder / "graphs").exists()


@pytest.mark.parametrize("flags", [[], ["--model", "fast", "--query", "ferries"]])
def test_the_command_runs_the_bundled_checkpoints_without_torch(flags):
    command = [sys.executable, "-X", "importtime", "-m", "differsum_cli", "summarize", "--sample", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ferries" in done.stdout and "onnxruntime" in imported and not imported & {"torch", "transformers"}


def test_workers_write_what_one_process_does(exported, run, tmp_path, monkeypatch):
    rows = made_up_rows(150)
    rows[70]["article"] = 7
    write_rows(tmp_path / "rows.jsonl", rows)
    flags = ["rows.jsonl", "missing.txt", "--sample", "--model", str(exported), "--format", "jsonl", "--quiet"]
    expected = run(*flags, "--workers", "1")
    monkeypatch.setattr("differsum_cli.workers._WORTH_STARTING", 0)
    assert run(*flags, "--workers", "2") == expected
    assert expected[0] == 1 and "row 71" in expected[2] and len(expected[1].splitlines()) == 150

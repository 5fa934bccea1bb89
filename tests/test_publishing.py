"""What leaves the machine, and where it may go."""

import json
import shutil
from functools import partial

import huggingface_hub
import pytest
from hub_stand_in import running_hub
from huggingface_hub import HfApi, ModelCard
from tiny import run_trainer, write_corpus

from differsum import FAST_CHECKPOINT
from differsum.records import TRAINING_FILE, read_record, write_record
from differsum_cli.__main__ import main


@pytest.fixture
def hub(monkeypatch):
    with running_hub() as server:
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr("differsum.publishing.HfApi", partial(HfApi, endpoint=server.url))
        monkeypatch.setenv("HF_TOKEN", "dummy")
        yield server


def test_nothing_private_is_uploaded(hub, flags, tmp_path):
    data, out = write_corpus(tmp_path / "secret merger (v2).jsonl", 13), tmp_path / "out"
    out.mkdir()
    (out / "README.md").write_text("The password is secret.")
    run_trainer(*flags, "--dataset_name", "", "--train_file", data, "--overwrite_output_dir")
    record = read_record(out, TRAINING_FILE)
    record["options"]["train_file"] = data.name  # as release 0.2.0 wrote it
    write_record(out, TRAINING_FILE, record)
    assert main(["publish", str(out), "me/model"]) == 0
    files = hub.repos["me/model"]["files"]
    assert [name for name, content in files.items() if b"secret" in content] == []
    assert json.loads(files[TRAINING_FILE])["steps"] == 3
    assert (out / "README.md").read_text() == "The password is secret."


def test_named_data_enters_the_index_and_the_stand_in_checks_it(hub, checkpoint, corpus, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    assert main(f"evaluate --model {folder} --dataset_name {corpus} --save --data_name me/storms".split()) == 0
    assert main(["publish", str(folder), "me/model"]) == 0
    card = hub.repos["me/model"]["files"]["README.md"].decode()
    assert ModelCard(card).data.eval_results[0].dataset_type == "me/storms"
    with pytest.raises(ValueError, match="bad dataset id"):
        HfApi(hub.url).upload_file(
            path_or_fileobj=card.replace("me/storms", "a b").encode(), path_in_repo="README.md", repo_id="me/model"
        )


@pytest.mark.parametrize(
    ("private", "flags", "message"), [(False, [], "is public"), (True, ["--public"], "is private")]
)
def test_a_repository_of_the_other_visibility_is_refused(hub, checkpoint, private, flags, message, capsys):
    hub.repos["me/model"] = {"private": private, "files": {}}
    assert main(["publish", str(checkpoint), "me/model", *flags]) == 2
    assert message in capsys.readouterr().err and hub.repos["me/model"] == {"private": private, "files": {}}


def test_a_read_only_token_fails_before_training(hub, flags, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "read-only")
    with pytest.raises(OSError, match="a token that may write"):
        run_trainer(*flags, "--push_to_hub")
    assert not (tmp_path / "out/checkpoints").exists()


def test_a_dropped_connection_is_a_message(hub, checkpoint, capsys, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    hub.drops_uploads = True
    assert main(["publish", str(checkpoint), "me/model"]) == 2
    assert "Could not publish to me/model" in capsys.readouterr().err


def test_graphs_travel_and_a_handler_that_is_on_the_hub_stays(hub):
    assert main(["publish", FAST_CHECKPOINT, "me/model"]) == 0
    files = hub.repos["me/model"]["files"]
    assert b"class EndpointHandler" in files["handler.py"] and "graphs/summarizer.onnx" in files
    files["handler.py"] = b"# edited"
    assert main(["publish", FAST_CHECKPOINT, "me/model"]) == 0
    assert hub.repos["me/model"]["files"]["handler.py"] == b"# edited"

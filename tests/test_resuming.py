import signal
import subprocess
import sys

import pytest
import torch
from accelerate import Accelerator
from safetensors.torch import load_file
from tiny import made_up_rows, run_trainer, write_corpus, write_rows

import train_accelerate as train

SCHEDULE = ["--num_train_epochs", "3", "--checkpointing_steps", "3", "--eval_steps", "2"]
KILLED_WHILE_SAVING = """
import os, signal, torch
from train_accelerate import main
save = torch.save
def save_or_die(value, path, *args, **kwargs):
    if "state-8" in str(path):
        open(path, "w").write("half a file")
        os.kill(os.getpid(), signal.SIGKILL)
    save(value, path, *args, **kwargs)
torch.save = save_or_die
main()
"""


def assert_equals_an_unbroken_run(flags, resumed):
    unbroken = resumed.parent / "unbroken"
    run_trainer(*flags, *SCHEDULE, "--output_dir", unbroken)
    for weights in ("model.safetensors", "checkpoints/state-12/model.safetensors"):
        torch.testing.assert_close(load_file(resumed / weights), load_file(unbroken / weights), atol=0, rtol=0)
    assert {path.name for path in resumed.glob("checkpoints/*")} == {
        path.name for path in unbroken.glob("checkpoints/*")
    }


def test_a_kill_during_a_save_leaves_the_last_good_state(flags, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *flags, *SCHEDULE], capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert [path.name for path in tmp_path.glob("out/checkpoints/state-*")] == ["state-6"]
    run_trainer(*flags, *SCHEDULE, "--resume_from_checkpoint", "latest")
    assert_equals_an_unbroken_run(flags, tmp_path / "out")


@pytest.fixture
def interrupted(flags, monkeypatch):
    updates, apply_update = iter(range(9)), train.apply_update
    with monkeypatch.context() as patch:
        patch.setattr(train, "apply_update", lambda *args: (next(updates), apply_update(*args))[1])
        with pytest.raises(StopIteration):
            run_trainer(*flags, *SCHEDULE)


def test_a_run_resumes_into_another_folder(flags, interrupted, tmp_path):
    run_trainer(*flags, *SCHEDULE, "--resume_from_checkpoint", tmp_path / "out", "--output_dir", tmp_path / "moved")
    assert_equals_an_unbroken_run(flags, tmp_path / "moved")


def test_resuming_with_other_settings_or_data_is_refused(flags, interrupted, tmp_path, monkeypatch):
    monkeypatch.setattr(Accelerator, "load_state", pytest.fail)
    resume = [*flags, *SCHEDULE, "--resume_from_checkpoint", "latest"]
    with pytest.raises(ValueError, match="seed was 0 and is now 1"):
        run_trainer(*resume, "--seed", 1)
    with pytest.raises(ValueError, match="validation_data was"):
        run_trainer(*resume, "--validation_file", write_corpus(tmp_path / "other.jsonl", 5, seed=7))
    assert (tmp_path / "out/checkpoints/state-9").is_dir()


def test_resuming_with_other_row_weights_is_refused(flags, tmp_path):
    def weighted(weight):
        path = write_rows(tmp_path / f"{weight}.jsonl", [row | {"weight": weight} for row in made_up_rows(8)])
        return [*flags, "--dataset_name", "", "--train_file", path, "--weight_column", "weight"]

    run_trainer(*weighted(1))
    with pytest.raises(ValueError, match="training_data was"):
        run_trainer(*weighted(2), "--resume_from_checkpoint", "latest")

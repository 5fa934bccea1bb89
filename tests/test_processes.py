"""Two real CPU ranks under `accelerate launch`."""

import json
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from tiny import made_up_rows, run_trainer, write_rows

from differsum_cli.__main__ import main


def launch_two(*command):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # `--cpu` would start one process. With ACCELERATE_USE_CPU set, `--multi_gpu` starts two gloo ranks.
    launcher = f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}".split()
    done = subprocess.run([sys.executable, *launcher, *map(str, command)], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


def test_two_ranks_update_as_one_process_with_twice_the_batch(flags, tmp_path):
    # 13 documents in updates of 4 leave the second rank nothing at the end; 5 to validate split 3 and 2.
    flags += ["--encoder_dropout", "0", "--config_overrides", "dropout=0", "--num_warmup_steps", "0"]
    launch_two("-m", "differsum.train", *flags, "--per_device_train_batch_size", 1, "--gradient_accumulation_steps", 2)
    run_trainer(*flags, "--per_device_train_batch_size", 4, "--output_dir", tmp_path / "one")

    states = [tmp_path / name / "checkpoints/state-4" for name in ("out", "one")]
    two, one = (json.loads((state / "progress.json").read_text()) for state in states)
    assert (two["settings"]["processes"], one["settings"]["processes"]) == (2, 1)
    assert two["validations"] == [
        {"step": 4, "documents": 5, "loss": pytest.approx(one["validations"][0]["loss"], rel=1e-5)}
    ]
    # Adam's moments hold the gradients themselves, whose scale the weights would hide.
    torch.testing.assert_close(
        *(torch.load(state / "optimizer.bin")["state"] for state in states), atol=1e-6, rtol=1e-3
    )
    torch.testing.assert_close(*(load_file(state / "model.safetensors") for state in states), atol=1e-4, rtol=0)


def test_two_ranks_write_each_summary_once_in_order(checkpoint, tmp_path):
    rows = made_up_rows(71)
    rows[3]["article"] = ""
    command = [
        "summarize",
        str(write_rows(tmp_path / "rows.jsonl", rows)),
        "--model",
        str(checkpoint),
        "--device",
        "cpu",
    ]
    launch_two("-m", "differsum_cli", *command, "-o", tmp_path / "two.jsonl")
    assert main([*command, "-o", str(tmp_path / "one.jsonl")]) == 0

    def summaries(name):
        lines = (tmp_path / name).read_text()
        return [(record["row"], record["summary_text"]) for record in map(json.loads, lines.splitlines())]

    assert summaries("two.jsonl") == summaries("one.jsonl")
    assert [row for row, _ in summaries("two.jsonl")] == list(range(1, 72))

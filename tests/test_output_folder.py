"""What the trainer may delete or replace."""

import shutil

import pytest
from tiny import run_trainer

OVERWRITE, RESUME = ["--overwrite_output_dir"], ["--resume_from_checkpoint", "latest"]


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_overwriting_keeps_all_that_no_run_wrote(flags, tmp_path):
    names = ["notes.txt", "README.md", "checkpoints/model-7b/w.bin", "model-00001-of-00002.safetensors"]
    mine = [put(tmp_path / "out" / name) for name in names]
    for extra in ([], RESUME):
        with pytest.raises(ValueError, match="--overwrite_output_dir"):
            run_trainer(*flags, *extra)
    run_trainer(*flags, *OVERWRITE)
    kept = shutil.copytree(tmp_path / "out/checkpoints/model-4", tmp_path / "out/checkpoints/model-4-best")
    run_trainer(*flags, *OVERWRITE, "--max_train_steps", 1)
    assert {path.read_text() for path in mine} == {"mine"}
    assert {path.name for path in kept.parent.iterdir()} == {"model-7b", "model-4-best", "model-1", "state-1"}


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "training.json", "checkpoints/model-1000/w.bin"])
@pytest.mark.parametrize("extra", [OVERWRITE, RESUME], ids=["overwrite", "resume"])
def test_what_a_run_could_replace_is_refused(flags, name, extra, tmp_path):
    mine = put(tmp_path / "out" / name)
    with pytest.raises(ValueError, match="not known to be this trainer's"):
        run_trainer(*flags, *extra)
    assert contents(tmp_path / "out") == {mine: b"mine"}


def test_an_earlier_runs_models_outlive_its_state_and_a_run_that_starts_from_them(flags, tmp_path):
    out = tmp_path / "out"
    run_trainer(*flags)
    shutil.rmtree(out / "checkpoints/state-4")
    before = contents(out)
    for start in (out, out / "checkpoints/model-4"):
        with pytest.raises(ValueError, match="the model that it starts from"):
            run_trainer(*flags, *OVERWRITE, "--model_name_or_path", start)
    with pytest.raises(ValueError, match="is not empty"):
        run_trainer(*flags, *RESUME)
    assert contents(out) == before


def test_resuming_from_another_starting_model_is_refused(flags, checkpoint):
    run_trainer(*flags)
    with pytest.raises(ValueError, match="starting_model was"):
        run_trainer(*flags, *RESUME, "--model_name_or_path", checkpoint)


def test_a_model_keeps_the_notice_of_its_start(flags, checkpoint, tmp_path):
    start = shutil.copytree(checkpoint, tmp_path / "start")
    for name in ("NOTICE", "LICENSE-APACHE"):
        put(start / name)
    run_trainer(*flags, "--model_name_or_path", start)
    assert (tmp_path / "out/NOTICE").read_text() == "mine"
    assert "license: apache-2.0" in (tmp_path / "out/README.md").read_text()

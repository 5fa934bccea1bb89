import json
from pathlib import Path

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import FAMILIES, made_up_rows, run_trainer, tiny_encoder, tiny_model, write_corpus, write_rows
from transformers import AutoModel, pipeline

from differsum.training.batches import UpdatePlan, make_batch
from differsum.training.examples import document_in, load_examples
from differsum.training.initial_model import load_initial_model
from differsum.training.options import parse_options
from differsum.training.score_teacher import with_teachers_scores

RECIPES = Path(__file__).parents[1] / "recipes"


def record(folder, name="training.json"):
    return json.loads((folder / name).read_text())


def test_training_learns_and_leaves_a_complete_folder(flags, tmp_path):
    out = tmp_path / "out"
    data = write_corpus(tmp_path / "data.jsonl", 80)
    run_trainer(
        *flags,
        *("--dataset_name", "", "--train_file", data, "--max_train_steps", 100, "--eval_steps", 20),
        *("--learning_rate", 0.01, "--head_learning_rate", 0.003, "--report_to", "tensorboard"),
    )
    summarize = pipeline("extractive-summarization", model=str(out), num_sentences=1, selection="top")
    rows = made_up_rows(20, seed=9)
    assert sum(summarize(row["article"])[0]["summary_text"] == row["highlights"] for row in rows) >= 18

    training = record(out)
    assert (training["documents"], training["best_validation"]["documents"]) == (76, 4)
    best = [validation["step"] for validation in sorted(training["validations"], key=lambda v: v["loss"])[:3]]
    assert {path.name for path in (out / "checkpoints").iterdir()} == {"state-100", *(f"model-{step}" for step in best)}
    torch.testing.assert_close(
        *(load_file(f / "model.safetensors") for f in (out, out / f"checkpoints/model-{best[0]}"))
    )

    (report,) = (value for value in record(out, "scores.json").values() if isinstance(value, dict))
    assert f"{report['measures']['F1']['DifferSum']['rouge1']['mean']:.2f} (" in (out / "README.md").read_text()
    for file in [*out.glob("*.json"), out / "README.md"]:
        assert str(tmp_path.parent) not in file.read_text() and data.name not in file.read_text()
    events = EventAccumulator(str(out / "logs" / "differsum")).Reload()
    assert [event.step for event in events.Scalars("validation/loss")] == [20, 40, 60, 80, 100]
    rates = [event.value for event in events.Scalars("train/learning_rate")]
    assert rates == sorted(rates, reverse=True) and rates[-1] == 0


def test_fine_tuning_starts_from_the_checkpoint_and_frozen_parts_stay(flags, checkpoint, tmp_path):
    run_trainer(*flags, "--model_name_or_path", checkpoint, "--frozen_parameters", "encoder.*")
    before, after = (load_file(folder / "model.safetensors") for folder in (checkpoint, tmp_path / "out"))
    assert {name.startswith("encoder.") for name in before if not torch.equal(before[name], after[name])} == {False}
    torch.testing.assert_close(before, after, atol=0.01, rtol=0)
    assert record(tmp_path / "out", "config.json")["window_size"] == 48


def test_a_finished_run_can_be_partly_undone(flags, checkpoint, tmp_path):
    fine_tune = [*flags, "--model_name_or_path", checkpoint, "--learning_rate", 0.01]
    run_trainer(*fine_tune)
    start, trained = (load_file(folder / "model.safetensors") for folder in (checkpoint, tmp_path / "out"))
    trained = {name: weight.clone() for name, weight in trained.items()}
    run_trainer(*fine_tune, "--undo_share", 0.25, "--resume_from_checkpoint", "latest")
    expected = {name: 0.25 * start[name] + 0.75 * trained[name] for name in start}
    torch.testing.assert_close(load_file(tmp_path / "out/model.safetensors"), expected)
    assert "moved 25% of the way back" in (tmp_path / "out/README.md").read_text()


def test_half_precision_is_only_for_storage(flags, tmp_path):
    run_trainer(*flags, "--save_dtype", "float16")
    assert {tensor.dtype for tensor in load_file(tmp_path / "out/model.safetensors").values()} == {torch.float16}
    model = pipeline("extractive-summarization", model=str(tmp_path / "out")).model
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float32}


def test_mixed_precision_is_close_to_full(flags, tmp_path):
    losses = []
    for precision in ("bf16", "no"):
        AcceleratorState._reset_state(reset_partial_state=True)
        run_trainer(*flags, "--mixed_precision", precision, "--overwrite_output_dir")
        losses.append(record(tmp_path / "out")["best_validation"]["loss"])
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.02)


@pytest.mark.parametrize("steps", [1, 4])
def test_a_diverging_run_stops_and_saves_no_model(flags, steps, tmp_path):
    with pytest.raises(ValueError, match="Lower the learning rates"):
        run_trainer(*flags, "--head_learning_rate", 1e30, "--num_warmup_steps", 0, "--max_train_steps", steps)
    assert list(tmp_path.rglob("*.safetensors")) == []


def test_each_part_learns_at_its_own_rate_and_gradients_are_clipped(flags, checkpoint, tmp_path):
    rates = ("--learning_rate", 0, "--head_learning_rate", 0.01, "--num_warmup_steps", 0, "--max_grad_norm", 0.001)
    run_trainer(*flags, "--model_name_or_path", checkpoint, "--max_train_steps", 1, *rates)
    before, after = (load_file(folder / "model.safetensors") for folder in (checkpoint, tmp_path / "out"))
    assert {name.startswith("encoder.") for name in before if not torch.equal(before[name], after[name])} == {False}
    moments = torch.load(tmp_path / "out/checkpoints/state-1/optimizer.bin")["state"].values()
    # After one step, Adam's mean is a tenth of the gradient.
    assert torch.cat([moment["exp_avg"].flatten() for moment in moments]).norm() == pytest.approx(1e-4, rel=0.01)


def test_each_epoch_has_every_document_in_a_new_order(flags):
    processor = tiny_model()[1]
    plan = UpdatePlan(load_examples(parse_options(flags), processor, quiet=True)[0], processor, 13, 1, 0, 0, 1)
    first, second = (plan[step].batches[0][0]["document_lengths"].tolist() for step in (0, 1))
    assert first != second and sorted(first) == sorted(second)


def test_a_teacher_shapes_the_sentence_embedding(flags, encoder_folder, tmp_path):
    rates = ("--head_learning_rate", 0.01, "--max_train_steps", 30)
    run_trainer(*flags, "--embedding_teacher", encoder_folder, *rates)
    sentence, teacher = "River storm bridge market.", AutoModel.from_pretrained(encoder_folder)
    summarize = pipeline("extractive-summarization", model=str(tmp_path / "out"))
    own = summarize.model(**summarize.document_processor(sentence)).sentence_embeddings
    theirs = teacher(**summarize.tokenizer(sentence, return_tensors="pt")).last_hidden_state.mean(1)
    assert torch.cosine_similarity(own, theirs) > 0.9


@pytest.mark.parametrize("family", FAMILIES)
def test_the_encoder_keeps_its_weights_when_cut_and_grown(family, flags, tmp_path):
    encoder, tokenizer = tiny_encoder(family)
    for part in (encoder, tokenizer):
        part.save_pretrained(tmp_path / family)
    extra = ["--model_name_or_path", str(tmp_path / family), "--config_overrides", "window_size=300"]
    model, processor = load_initial_model(parse_options([*flags, *extra, "--encoder_layers", "1"]))
    pretrained = encoder.state_dict()
    for name, weight in model.encoder.state_dict().items():
        assert torch.equal(weight[: len(pretrained[name])], pretrained[name])
    batch = processor({"sentences": ["storm " * 400]})
    assert batch["window_lengths"].max() == 300
    assert model(**batch).logits.isfinite().all()


@pytest.mark.parametrize("name", ["paper_cnndm", "paper_nyt"])
def test_the_papers_recipes_run(name, flags, tmp_path):
    run_trainer(
        "--recipe",
        RECIPES / f"{name}.yaml",
        *flags,
        "--dataset_config_name",
        "",
        "--max_train_steps",
        2,
        "--mixed_precision",
        "no",
    )
    config = record(tmp_path / "out", "config.json")
    assert (config["class_weighted"], config["coverage_head"], config["selection"]) == (True, False, "trigram")
    assert config["encoder_config"]["max_position_embeddings"] == 800


def test_flags_override_a_recipe(tmp_path):
    (tmp_path / "r.yaml").write_text(
        "train_file: a.csv\nlearning_rate: 1e-5\nseed: 4\nconfig_overrides: {gain: linear}"
    )
    options = parse_options(
        f"--recipe {tmp_path}/r.yaml --output_dir o --seed 0 --config_overrides dropout=0.5".split()
    )
    assert (options.learning_rate, options.seed) == (1e-5, 0)
    assert options.config_values() == {"gain": "linear", "dropout": 0.5}
    (tmp_path / "r.yaml").write_text("learning_rat: 1")
    with pytest.raises(ValueError, match="unknown options: learning_rat"):
        parse_options(["--recipe", str(tmp_path / "r.yaml")])


def test_a_recipe_extends_another(tmp_path):
    (tmp_path / "base.yaml").write_text("train_file: a.csv\nseed: 4\nconfig_overrides: {gain: linear, dropout: 0.5}")
    (tmp_path / "r.yaml").write_text("extends: base.yaml\nseed: 5\nconfig_overrides: [dropout=0.2]")
    flags = f"--recipe {tmp_path}/r.yaml --output_dir o".split()
    options = parse_options(flags)
    assert (options.train_file, options.seed) == ("a.csv", 5)
    assert options.config_values() == {"gain": "linear", "dropout": 0.2}
    (tmp_path / "base.yaml").write_text("extends: r.yaml")
    with pytest.raises(ValueError, match="extends itself"):
        parse_options(flags)


@pytest.mark.parametrize("recipe", sorted(RECIPES.glob("study/*.yaml")), ids=lambda path: path.stem)
def test_a_study_recipe_differs_from_its_base_in_one_value(recipe):
    def values(path):
        options = parse_options(["--recipe", str(path), "--output_dir", "o", "--dataset_name", "d"])
        return vars(options) | options.config_values() | {"recipe": None, "config_overrides": None}

    own, base = values(recipe), values(recipe.with_stem("default" if "default" in recipe.stem else "paper"))
    assert sum(base.get(name) != value for name, value in own.items()) == (recipe.stem not in ("paper", "default"))


def test_a_rows_weight_multiplies_its_loss(flags, tmp_path):
    rows = [row | {"weight": weight} for row, weight in zip(made_up_rows(2), (1, "2.5"), strict=True)]
    path = str(write_rows(tmp_path / "a.jsonl", rows))
    flags += ["--dataset_name", "", "--train_file", path, "--validation_file", path]
    model, processor = tiny_model()

    def losses(*extra):
        examples, _ = load_examples(parse_options([*flags, *extra]), processor, quiet=True)
        return model(**make_batch(examples, [0, 1], processor)).document_losses

    torch.testing.assert_close(losses("--weight_column", "weight"), losses() * torch.tensor([1, 2.5]))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("--config_overrides gains=mlp", "unknown names"),
        ("--frozen_parameters nothing.*", "matches no parameter"),
        ("--encoder_layers 9", "the encoder has 2"),
        ("--per_device_train_batch_size 0", "at least 1"),
        ("--undo_share 1", "below 1"),
        ("--train_file a.csv", "either --dataset_name or --train_file"),
        ("--resume_from_checkpoint nowhere", "no saved state"),
        ("--report_to tensorbored", "tensorbored"),
    ],
)
def test_a_wrong_flag_names_its_cause(flags, extra, message):
    with pytest.raises(ValueError, match=message):
        run_trainer(*flags, *extra.split())


def test_a_score_teacher_moves_labels_halfway_to_its_scores(checkpoint, summarize, flags):
    options = parse_options(flags)
    examples, _ = load_examples(options, summarize.document_processor, quiet=True)
    taught = with_teachers_scores(examples, str(checkpoint), torch.device("cpu"))
    (result,) = summarize(document_in(examples[0]), return_all_sentences=True)
    pairs = zip(examples[0]["labels"], result["all_sentences"], strict=True)
    assert taught[0]["labels"] == pytest.approx([(label + own["score"]) / 2 for label, own in pairs], abs=1e-5)
    with pytest.raises(ValueError, match="not a DifferSum checkpoint"):
        run_trainer(*flags, "--score_teacher", options.start)

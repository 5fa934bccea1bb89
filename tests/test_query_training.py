"""Training and scoring the search."""

import json

import pytest
import torch
from datasets import Dataset
from tiny import WORDS, made_up_rows, run_trainer, texts, tiny_encoder, tiny_model, write_rows
from transformers import AutoModel, pipeline

from differsum.training.matches import _foreign_queries
from differsum_cli.__main__ import main


def asked_rows(count, seed=0):
    """Each query is a sentence's words, backwards."""
    rows = []
    for row in made_up_rows(count, seed):
        sentences = [sentence + "." for sentence in row["article"][:-1].split(". ")]
        query = " ".join(row["highlights"][:-1].split()[::-1])
        labels = [int(sentence == row["highlights"]) for sentence in sentences]
        questions = [{"query": query, "answers": [row["highlights"]]}]
        rows.append(row | {"article": sentences, "query": query, "labels": labels, "questions": questions})
    return rows


@pytest.fixture
def flags(checkpoint, tmp_path):
    files = [write_rows(tmp_path / f"{seed}.jsonl", asked_rows(count, seed)) for seed, count in enumerate((40, 10))]
    return [
        "--model_name_or_path",
        checkpoint,
        "--train_file",
        files[0],
        "--validation_file",
        files[1],
        "--output_dir",
        tmp_path / "out",
    ]


@pytest.mark.parametrize(
    "columns",
    [
        ["--query_column", "query"],
        ["--query_column", "query", "--label_column", "labels"],
        ["--questions_column", "questions"],
    ],
)
def test_only_the_head_learns_and_it_then_finds_answers(flags, columns, checkpoint, tmp_path):
    run_trainer(*flags, *columns, "--num_train_epochs", 15, "--head_learning_rate", 3e-3)
    before, after = (AutoModel.from_pretrained(path).state_dict() for path in (checkpoint, tmp_path / "out"))
    assert all(torch.equal(before[name], after[name]) != name.startswith("search.head.") for name in before)
    summarize, rows = pipeline("extractive-summarization", model=str(tmp_path / "out")), asked_rows(10, seed=2)
    results = summarize([{"sentences": row["article"], "query": row["query"]} for row in rows])
    assert sum(texts(result) == [row["highlights"]] for result, row in zip(results, rows, strict=True)) >= 8
    assert texts(summarize({"sentences": rows[0]["article"], "query": " ".join(WORDS[:3]) + " x"})[0]) == []
    assert "DifferSum minus BM25" in (tmp_path / "out/README.md").read_text()


def test_a_model_gains_a_search_from_a_sentence_encoder(flags, tmp_path, encoder_folder):
    model, processor = tiny_model(search_layers=0)
    encoder = AutoModel.from_pretrained(encoder_folder)
    model.set_input_embeddings(encoder.get_input_embeddings())
    for part in (model, processor):
        part.save_pretrained(tmp_path / "plain")
    flags += ["--model_name_or_path", tmp_path / "plain", "--questions_column", "questions"]
    with pytest.raises(ValueError, match="Add one with --search_encoder"):
        run_trainer(*flags)
    tiny_encoder("albert")[0].save_pretrained(tmp_path / "other")
    with pytest.raises(ValueError, match="other word embeddings"):
        run_trainer(*flags, "--search_encoder", tmp_path / "other")
    run_trainer(*flags, "--search_encoder", encoder_folder)
    gained = AutoModel.from_pretrained(tmp_path / "out").search.encoder.state_dict()
    torch.testing.assert_close(gained, {name: encoder.state_dict()[name] for name in gained})


def test_fine_tuning_summaries_leaves_the_search_as_it_was(flags, checkpoint, tmp_path):
    run_trainer(*flags, "--num_train_epochs", 1)
    before, after = (AutoModel.from_pretrained(path).search.state_dict() for path in (checkpoint, tmp_path / "out"))
    torch.testing.assert_close(before, after, atol=0, rtol=0)


def test_a_foreign_query_is_neither_about_the_same_text_nor_a_general_one():
    examples = Dataset.from_dict({"document": list("aabcde"), "queries": [["one"], ["two"], *[["any"]] * 4]})
    foreign = _foreign_queries(examples)
    assert foreign[:2] == [[], []] and all(own in (["one"], ["two"]) for own in foreign[2:])


@pytest.mark.parametrize(
    ("columns", "measure", "name"),
    [
        (["--query_column", "query"], "F1", "rouge1"),
        (["--query_column", "query", "--label_column", "labels"], "Percent", "Has an answer"),
        (["--questions_column", "questions"], "Percent", "Has an answer"),
    ],
)
def test_evaluation_scores_queries_beside_bm25(columns, measure, name, checkpoint, tmp_path, capsys):
    file = write_rows(tmp_path / "asked.jsonl", asked_rows(6))
    assert (
        main(["evaluate", "--model", str(checkpoint), "--file", str(file), "--num_sentences", "1", "--json", *columns])
        == 0
    )
    scores = json.loads(capsys.readouterr().out)["measures"][measure]
    assert scores["BM25"][name]["mean"] == 100
    assert scores["DifferSum minus BM25"][name]["mean"] == pytest.approx(scores["DifferSum"][name]["mean"] - 100)

"""Text that is not English, and the checkpoint that it gets."""

import json
import warnings

import pytest
from tiny import ARTICLE, run_trainer, texts, write_rows
from transformers import AutoConfig, pipeline

from differsum import FAST_CHECKPOINT, Document
from differsum_cli.__main__ import main

GERMAN = (
    "Die Stadt kauft für die Fahrt zur Insel zwei elektrische Fähren. Das hat der Rat am Dienstag beschlossen. "
    "Eine Fahrkarte kostet dann zwölf Euro. Die alten Schiffe werden im Herbst verschrottet."
)
OTHERS = [
    GERMAN,
    "El ayuntamiento compra dos barcos eléctricos para la isla, que es la más grande del país.",
    "市议会周二批准购买两艘电动渡轮。",
    "시의회는 전기 여객선 두 척을 사기로 했다.",
    "מועצת העיר אישרה רכישת שתי מעבורות.",
    "Hội đồng thành phố quyết định mua hai chiếc phà điện.",
    "Dewan kota membeli dua kapal feri listrik untuk pulau itu pada hari Selasa. " * 6,
]
ENGLISH = [
    ARTICLE,
    "",
    "Budget 2024",
    "The café in São Paulo belongs to Zoë, who has painted the word 渡轮 on a wall.",
    "It prints a table.\n\n```\n" + "de la x = y en\n" * 80 + "```",
]


@pytest.mark.parametrize("text", ENGLISH + OTHERS, ids=range(len(ENGLISH + OTHERS)))
def test_english_is_told_from_other_languages(text):
    assert Document.of(text).is_english == (text in ENGLISH)


def test_the_command_picks_a_checkpoint_for_each_text_and_names_it(tmp_path, capsys):
    table = str(write_rows(tmp_path / "t.jsonl", [{"article": text} for text in (ARTICLE, GERMAN, ARTICLE)]))

    def records(*flags):
        assert main(["summarize", table, "--format", "jsonl", *flags]) == 0
        return list(map(json.loads, capsys.readouterr().out.splitlines()))

    chosen = records()
    assert [record["model"] for record in chosen] == ["default", "fast", "default"]
    assert chosen[1] == records("--model", "fast")[1]
    assert [record["model"] for record in records("--together")] == ["fast"]
    assert {record["model"] for record in records("--query", "渡轮的票价")} == {"fast"}


def test_only_the_english_checkpoint_warns_and_only_of_another_language():
    default = pipeline("extractive-summarization")
    with pytest.warns(UserWarning, match="differsum.FAST_CHECKPOINT"):
        assert texts(default(GERMAN)[0])
    with warnings.catch_warnings(action="error"):
        default(ARTICLE)
        pipeline("extractive-summarization", model=FAST_CHECKPOINT)(GERMAN)


def test_the_fast_checkpoint_answers_across_languages():
    summarize = pipeline("extractive-summarization", model=FAST_CHECKPOINT)
    (result,) = summarize(GERMAN, query="What happens to the old ships?", num_sentences=1)
    assert texts(result) == ["Die alten Schiffe werden im Herbst verschrottet."]


@pytest.mark.parametrize(("text", "stays"), [(ARTICLE, True), (GERMAN, False)], ids=["english", "german"])
def test_a_model_that_is_tuned_on_another_language_stops_warning(checkpoint, text, stays, tmp_path):
    summarize = pipeline("extractive-summarization", model=str(checkpoint))
    summarize.model.config.english_only = True
    summarize.save_pretrained(tmp_path / "start")
    rows = write_rows(tmp_path / "rows.jsonl", [{"article": text, "highlights": text[:60]}] * 2)
    run_trainer("--model_name_or_path", tmp_path / "start", "--train_file", rows, "--output_dir", tmp_path / "out")
    assert AutoConfig.from_pretrained(tmp_path / "out").english_only == stays

import json
import shutil
import unicodedata

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from tiny import ARTICLE, made_up_rows, tiny_model, write_rows

from differsum.card import render_card
from differsum.evaluation import bootstrap, compare, rouge_scores
from differsum.pick_evaluation import pick_scores
from differsum.picks import Picks
from differsum.rouge import ROUGE_TYPES
from differsum_cli.__main__ import main
from differsum_core.text.document import Document


def test_rouge_agrees_with_rouge_score():
    sentences = [*Document.of(ARTICLE).sentences, "A café’s naïve résumé cost £5.", ""]
    chance = np.random.default_rng(0)
    pairs = [(list(chance.choice(sentences, 3)), "\n".join(chance.choice(sentences, 3))) for _ in range(40)]
    scorer = RougeScorer(ROUGE_TYPES, use_stemmer=True)
    expected = [[100 * s.fmeasure for s in scorer.score(ref, "\n".join(summary)).values()] for summary, ref in pairs]
    np.testing.assert_allclose(rouge_scores(*zip(*pairs, strict=True)), expected)


@pytest.mark.parametrize(
    ("summary", "reference", "expected"),
    [
        ("今天下雨", "今天下雪", 75),
        ("Идёт дождь", "идёт снег", 50),
        ("mèo đã về", "mão đá vì", 0),
        ("Über größere Häuser", "über kleinere Häuser", 200 / 3),
        ("날씨가 좋다", unicodedata.normalize("NFD", "날씨가 좋다"), 100),
        (unicodedata.normalize("NFD", "trời mưa"), "trời mưa", 100),
        ("यह किताब", "यह कुतुब", 50),
    ],
)
def test_other_scripts_are_scored(summary, reference, expected):
    assert rouge_scores([[summary]], [reference])[0, 0] == pytest.approx(expected)


def test_limited_length_recall_cuts_the_summary_to_the_reference():
    assert rouge_scores([["a b x", "y c d"]], ["a b c d"], limited_length=True)[0].tolist() == pytest.approx(
        [50, 100 / 3, 50]
    )


def test_the_bootstrap_repeats_and_has_the_width_that_theory_gives():
    scores = np.random.default_rng(1).normal(40, 10, (400, 3))
    interval = bootstrap(scores)["rouge1"]
    assert bootstrap(scores)["rouge1"] == interval
    assert interval["high"] - interval["low"] == pytest.approx(2 * 1.96 * scores[:, 0].std() / 20, rel=0.1)


def test_several_models_are_averaged_beside_the_baselines():
    report = compare([Document.of("It rained. We left.")], ["we left"], [[["We left."]], [["It rained."]]], lead=1)
    means = {name: scores["rouge1"]["mean"] for name, scores in report["measures"]["F1"].items()}
    assert means == {"Lead-1": 0, "DifferSum": 50, "Oracle": 100, "DifferSum minus Lead-1": 50}


def test_lexrank_takes_the_sentence_most_like_the_others():
    sentences = ["Ferries crossed.", "Storms closed.", "Storms closed bridges, ferries crossed.", "Cats nap.", "1984."]
    report = compare([Document.of({"sentences": sentences})], [sentences[2]], [[["x"]]], 1, with_lexrank=True)
    scores = report["measures"]["F1"]
    assert (scores["LexRank-1"]["rouge1"]["mean"], scores["DifferSum minus LexRank-1"]["rouge1"]["mean"]) == (100, -100)


def test_the_command_scores_the_pipelines_own_summaries(checkpoint, summarize, tmp_path, capsys):
    rows = made_up_rows(6)
    path = write_rows(tmp_path / "a.jsonl", [*rows, {"article": "", "highlights": "x"}])
    assert main(f"evaluate --model {checkpoint} --file {path} --num_sentences 2 --limited_length --json".split()) == 0
    output = capsys.readouterr()
    report = json.loads(output.out)
    summaries = [[result["summary_text"]] for result in summarize([row["article"] for row in rows], num_sentences=2)]
    expected = rouge_scores(summaries, [row["highlights"] for row in rows])[:, 0].mean()
    assert report["measures"]["F1"]["DifferSum"]["rouge1"]["mean"] == pytest.approx(expected, abs=0.005)
    assert report["measures"]["limited-length recall"]["Oracle"]["rouge1"]["mean"] == 100
    assert report["documents"] == 6 and "Skipped 1 rows" in output.err


def test_saved_scores_join_the_owners_prose_and_leave_with_the_weights(checkpoint, corpus, tmp_path, capsys):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    (folder / "README.md").write_text("---\nlicense: mit\n---\n# Mine\n\nMy own words.\n")
    for _ in range(2):
        assert main(f"evaluate --model {folder} --dataset_name {corpus} --save --data_name storms".split()) == 0
    card = (folder / "README.md").read_text()
    assert "license: mit" in card and "My own words." in card and "model-index" in card
    assert card.count(capsys.readouterr().out.splitlines()[5]) == 1

    tiny_model("roberta")[0].save_pretrained(folder)
    assert "Oracle" not in render_card(folder) and "model-index" not in render_card(folder)


def test_a_missing_split_is_named(corpus, capsys):
    assert main(f"evaluate --baselines_only --dataset_name {corpus} --split test".split()) == 2
    assert "no split 'test'" in capsys.readouterr().err


def test_a_summary_passes_with_the_gist_and_at_most_one_wrong_pick():
    picks = Picks(["The mill will close in May.[1]"], ["Ten jobs will go."], ["The owner is sorry."])
    gist, key, wrong = "The mill will close in May.", "Ten jobs will go.", "Lunch was late."
    summaries = [[gist, wrong], [gist, key, wrong, "It rained hard."], [key, "The owner is sorry."]]
    assert pick_scores(summaries, [picks] * 3).tolist() == [[100, 100, 50], [0, 100, 50], [0, 0, 100]]


def test_the_command_judges_by_picks_and_by_group(checkpoint, tmp_path, capsys):
    gist = "The board voted on Tuesday to close the old mill in May."
    rows = [
        {"article": f"Short one. {gist}", "gist": [own], "key": [], "good": [], "kind": own[:3]}
        for own in (gist, "Not here.")
    ]
    flags = f"--file {write_rows(tmp_path / 'a.jsonl', rows)} --picks --group_column kind --num_sentences 2 --json"
    assert main(f"evaluate --model {checkpoint} {flags}".split()) == 0
    measures = json.loads(capsys.readouterr().out)["measures"]
    assert [measures["Percent"][name]["Right picks"]["mean"] for name in ("First 2", "DifferSum")] == [50, 25]
    assert [measures["By group"][f"{kind} (1): DifferSum"]["Pass"]["mean"] for kind in ("The", "Not")] == [100, 0]

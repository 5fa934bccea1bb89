"""The checkpoints that ship in the package."""

import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tiny import ARTICLE, texts
from transformers import AutoModel, pipeline

from differsum.card import render_card
from differsum_cli.__main__ import main
from differsum_core.bundled import CARDS, checkpoint_of

ROOT = Path(__file__).parents[1]
# Exact agreement in int8 rests on the CPU's kernels, and has been checked on these only.
IS_AVX2 = torch.backends.cpu.get_cpu_capability() == "AVX2"


@pytest.fixture(scope="module", params=["default", "fast"])
def folder(request):
    return Path(checkpoint_of(request.param))


@pytest.fixture(scope="module")
def bundled(folder):
    return pipeline("extractive-summarization", model=str(folder), device="cpu", return_all_sentences=True)


def scores(result):
    return [sentence["score"] for sentence in result["all_sentences"]]


def test_the_readme_shows_what_its_first_command_prints(capsys):
    readme = (ROOT / "README.md").read_text()
    path, *flags = re.search(r"differsum summarize (.*)", readme)[1].split()
    assert main(["summarize", str(ROOT / path), *flags]) == 0
    assert f"```text\n{capsys.readouterr().out}```" in readme


def test_the_weights_are_small_and_load_whole_as_float32(folder):
    weights = folder / "model.safetensors"
    assert weights.stat().st_size < 70e6
    assert {tensor.dtype for tensor in load_file(weights).values()} == {torch.float16}
    model, report = AutoModel.from_pretrained(folder, trust_remote_code=True, output_loading_info=True)
    assert model.dtype == torch.float32 and not any(report.values())


def test_the_default_precision_is_close_to_fp32_and_ignores_the_batch(bundled):
    paragraphs = ARTICLE.split("\n\n")
    documents = [ARTICLE, "", *(" ".join(paragraphs[start : start + 2]) for start in range(6))]
    for document, batched in zip(documents, bundled(documents), strict=True):
        (alone,), (exact,) = bundled(document), bundled(document, precision="fp32")
        assert texts(batched) == texts(alone)
        assert scores(batched) == pytest.approx(scores(exact), abs=0.03)
        assert scores(batched) == pytest.approx(scores(alone), abs=1e-5 if IS_AVX2 else 0.01)


def test_case_and_spacing_do_not_move_the_scores(bundled):
    # Most training stories are lower case and re-joined from tokens, and raw text is neither.
    raw = [sentence["text"] for sentence in bundled(ARTICLE)[0]["all_sentences"]]
    rejoined = [re.sub(r"[^\w\s]", r" \g<0> ", sentence.lower()) for sentence in raw]
    one, other = bundled([{"sentences": raw}, {"sentences": rejoined}], precision="fp32")
    assert scores(one) == pytest.approx(scores(other), abs=1e-5)


def test_a_long_document_gets_a_longer_summary_than_a_story(bundled):
    report = "\n\n".join(ARTICLE.replace(".", f" in ward {number}.") for number in range(20))
    story, long = (len(result["sentences"]) for result in bundled([ARTICLE, report]))
    assert story <= 4 < long


def test_the_card_holds_the_figures_of_these_weights(folder):
    card = (ROOT / CARDS[str(folder)]).read_text()
    assert "DifferSum minus Lead-3" in card
    assert render_card(folder) == card


STORIES = [
    ARTICLE,
    "Astronomers have found water vapour in the atmosphere of a small planet 120 light years away. The team used a "
    "space telescope to watch the planet pass in front of its star. The planet is twice as wide as the Earth. Further "
    "observations are planned for the autumn.",
    "Eastby Rovers won the league on Saturday after beating their rivals by three goals to one. The striker scored "
    "twice in the second half. The coach praised the defence, which has conceded only twelve goals. Fans ran on "
    "to the pitch after the final whistle.",
]


@pytest.mark.parametrize("length", [{}, {"num_sentences": 3}, {"num_sentences": 6}, {"max_words": 120}])
def test_unrelated_stories_are_all_covered(bundled, length):
    (result,) = bundled({"documents": STORIES}, **length)
    assert {(sentence["document"], sentence["index"]) for sentence in result["sentences"]} >= {(n, 0) for n in range(3)}


def test_what_two_stories_say_is_said_once(bundled):
    retold = ARTICLE.replace("will replace its", "is to replace its").replace("will cut the", "are to cut the")
    (result,) = bundled({"documents": [ARTICLE, retold]}, num_sentences=4)
    assert len({sentence["index"] for sentence in result["sentences"]}) == 4


def test_a_question_finds_its_answer_in_other_words_and_a_foreign_one_nothing(bundled, folder):
    query = "When were the ships made?" if "fast" in folder.name else "How old are the current vessels?"
    (best,) = bundled({"documents": STORIES}, query=query, num_sentences=1)
    assert texts(best) == ["The present boats were built in 1987."]
    assert texts(bundled(ARTICLE, query="Which vaccine protects against measles?")[0]) == []

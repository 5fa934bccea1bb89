import math

import pytest
from hypothesis import given
from rouge_score.rouge_scorer import RougeScorer
from strategies import sentence_lists

from differsum_core.network.labels import (
    LABELLERS,
    TEMPERATURE,
    ReferenceOverlap,
    expected_labels,
    hard_labels,
    soft_labels,
)


def test_a_sentences_score_is_its_rouge_1_plus_rouge_2():
    sentences = ["The storms flooded two towns, and the towns closed.", "Nothing here."]
    reference = "A storm flooded the towns on Monday."
    rouge = RougeScorer(["rouge1", "rouge2"], use_stemmer=True).score(reference, sentences[0])
    expected = rouge["rouge1"].fmeasure + rouge["rouge2"].fmeasure
    assert ReferenceOverlap(sentences, reference).scores_with_each([]).tolist() == pytest.approx([expected, 0])


def test_hard_and_soft_rounds():
    overlap = ReferenceOverlap(["a b", "x y", "a b c d", "c d x x x x x x x x x x"], "a b c d")
    assert hard_labels(overlap).tolist() == [0, 0, 1, 0]
    assert soft_labels(overlap).tolist() == [0.8, 0, 1, 0.6]


def test_expected_labels_are_marginals_of_a_softmax_over_sets():
    # Alone, each scores F1 2/3 on unigrams and 1/2 on bigrams. Together, 1 and 2/3.
    single, both = (math.exp(score / TEMPERATURE) for score in (2 / 3 + 1 / 2, 1 + 2 / 3))
    labels = expected_labels(ReferenceOverlap(["a b", "c d"], "a b c d"))
    assert labels.tolist() == pytest.approx([(single + both) / (2 * single + both)] * 2)
    assert expected_labels(ReferenceOverlap(["a b", "a b"], "a b")).tolist() == pytest.approx([0.5, 0.5], abs=1e-3)


def test_expected_labels_for_a_long_reference():
    facts = [f"a{number} b{number} c{number}" for number in range(10)]
    labels = expected_labels(ReferenceOverlap([*facts, facts[0], "x y z"], " ".join(facts)))
    assert labels.tolist() == pytest.approx([0.5, *[1] * 9, 0.5, 0], abs=0.01)


@pytest.mark.parametrize("kind", LABELLERS)
@pytest.mark.parametrize(
    ("sentences", "reference"),
    [
        (["猫在睡觉。", "今天下大雨。"], "下大雨"),
        (["Кот спит.", "Идёт дождь."], "идёт ДОЖДЬ"),
        (["बिल्ली सोती", "बारिश हुई"], "बारिश हुई"),
    ],
)
def test_other_scripts_are_labelled(kind, sentences, reference):
    assert LABELLERS[kind](ReferenceOverlap(sentences, reference)).round().tolist() == [0, 1]


@given(sentence_lists, sentence_lists)
def test_labels_lie_between_zero_and_one(sentences, reference):
    for labeller in LABELLERS.values():
        labels = labeller(ReferenceOverlap(sentences, " ".join(reference)))
        assert len(labels) == len(sentences) and 0 <= labels.min() <= labels.max() <= 1

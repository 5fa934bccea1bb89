from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import sentence_lists
from tiny import scored, select

from differsum import DifferSumConfig
from differsum_core.arrays import subsets
from differsum_core.choosing.coverage import SCORE_WEIGHT, ExpectedRouge
from differsum_core.choosing.options import Length
from differsum_core.choosing.scores import ReferenceForecast
from differsum_core.text.words import Ngrams, stems

CONFIG = DifferSumConfig()


@pytest.mark.parametrize(("selection", "expected"), [("top", [0, 1]), ("trigram", [0, 2]), ("coverage", [0, 3])])
def test_each_selection_follows_its_own_rule(selection, expected):
    sentences = ["The storm hit the town.", "The storm hit hard.", "Cats sleep.", "Schools will close."]
    document = scored(sentences, "The storm hit the town. Schools will close.")
    assert select(document, Length(num_sentences=2), selection, CONFIG) == expected


def test_trigram_blocking_fills_up_from_the_blocked():
    document = scored(["a b c one", "a b c two", "a b c three", "other words"], "a")
    assert select(document, Length(num_sentences=3), "trigram", CONFIG) == [0, 1, 3]


@given(sentence_lists.map(lambda sentences: sentences[:6]), st.randoms(use_true_random=False))
def test_enumeration_finds_the_best_expected_rouge(sentences, chance):
    reference = " ".join(chance.sample(["river", "bridge", "market", "doctor", "river"], 4))
    document = scored(sentences, reference, [chance.random() for _ in sentences])
    wanted = document.ngrams.counts_in(stems(reference))

    def value(chosen):
        words = np.isin(document.ngrams.word_sentences, chosen)
        hits = sum(
            np.minimum(np.bincount(numbers[words], minlength=len(counts)), counts).sum()
            for numbers, counts in zip([document.ngrams.unigrams, document.ngrams.bigrams], wanted, strict=True)
        )
        return 2 * hits / (words.sum() + 4) + SCORE_WEIGHT * document.logits[list(chosen)].mean()

    places = range(len(sentences))
    search = ExpectedRouge(document.ngrams, document.forecast, places, document.logits, 0)
    best = max(value(chosen) for size in (1, 2, 3) for chosen in combinations(places, size))
    assert value(search.best_of(subsets(len(sentences), 1, 3))) == pytest.approx(best)


@pytest.mark.parametrize("length", [Length(num_sentences=30), Length(max_words=120), Length(ratio=0.25)])
def test_a_long_coverage_summary_takes_each_fact_once(length):
    facts = [f"fact{number} is{number} very{number}" for number in range(30)]
    sentences = [f"{fact} {ending}" for fact in facts for ending in ("true", "right")]
    sentences += [f"filler number {number} here" for number in range(60)]
    chosen = select(scored(sentences, " ".join(facts)), length, "coverage", CONFIG)
    assert [index // 2 for index in chosen] == list(range(30))


@pytest.mark.parametrize("selection", ["reader", "coverage", "trigram", "top"])
def test_a_longer_document_gets_a_longer_summary(selection):
    def size(count):
        sentences = [" ".join(f"w{number}x{place}" for place in range(20)) for number in range(count)]
        return len(select(scored(sentences, " ".join(sentences[:2])), Length(), selection, CONFIG))

    assert 2 <= size(30) <= 4 < size(500) < size(3000) < 30


def test_coverage_prefers_full_sentences_to_scraps_that_score_a_little_higher():
    scraps = [f"Yeah, okay, scrap{number}." for number in range(30)]
    points = [
        f"We agreed that the remote will have feature{number} when it goes on sale next year." for number in range(5)
    ]
    document = scored(scraps + points, " ".join(points), [0.5] * 30 + [0.0] * 5)
    assert select(document, Length(num_sentences=5), "coverage", CONFIG) == [30, 31, 32, 33, 34]


def test_a_heading_is_passed_over_in_prose_but_not_in_a_list():
    prose = scored(["Storm warning", "A storm is on its way.", "Stay at home."], "storm warning")
    assert select(prose, Length(num_sentences=2), "coverage", CONFIG) == [1, 2]
    assert select(prose, Length(num_sentences=3), "coverage", CONFIG) == [0, 1, 2]
    notes = scored(["storm warning", "stay at home", "Thanks."], "storm warning")
    assert select(notes, Length(num_sentences=1), "coverage", CONFIG) == [0]


def test_a_near_repeat_or_a_rule_is_taken_only_to_make_up_the_number():
    document = scored(["-----", "Buy now!", "BUY NOW.", "Buy  now!", " ", "It rained."], "buy now")
    assert select(document, Length(num_sentences=2), "top", CONFIG) == [1, 5]
    assert select(document, Length(num_sentences=9), "top", CONFIG) == [0, 1, 2, 5]


def test_aiming_at_a_longer_reference_raises_each_words_chance():
    ngrams, forecast = Ngrams.of(["storm"]), ReferenceForecast(np.array([[0.5, 0, 0, 0]]), np.zeros(1), 10)
    assert ExpectedRouge(ngrams, forecast, [0], np.zeros(1), 20).hits[0, 1] == pytest.approx(0.75)


def test_the_greedy_search_charges_for_words_that_gain_nothing():
    document = scored(["storm hit " + "pad " * 30, "storm hit"], "storm hit")
    assert ExpectedRouge(document.ngrams, document.forecast, [0, 1], np.zeros(2), 0).greedy([1, 1], 1, 1) == [1]


FACTS = [f"Crew {number} loaded crate{number} onto barge{number} before dawn{number}." for number in range(40)]


@pytest.mark.parametrize("length", [Length(), Length(num_sentences=2), Length(num_sentences=7), Length(max_words=20)])
def test_a_reader_gets_the_gist_even_where_rouge_would_not(length):
    document = replace(scored(FACTS, " ".join(FACTS[:9])), gist_chances=1.0 * (np.arange(40) == 35))
    assert 35 in select(document, length, "reader", CONFIG)
    assert 35 not in select(document, length, "coverage", CONFIG)


@given(st.lists(st.tuples(st.booleans(), st.floats(-3, 3)), min_size=12, max_size=40), st.integers(1, 6), st.booleans())
def test_a_reader_gets_no_sentence_without_the_one_that_it_needs(rows, count, by_words):
    needs = [dangles and number % 2 for number, (dangles, _) in enumerate(rows)]
    sentences = ["Third, " * needy + fact for needy, fact in zip(needs, FACTS, strict=False)]
    document = scored(sentences, " ".join(sentences[1::2]), [logit for _, logit in rows])
    chosen = select(document, Length(max_words=9 * count) if by_words else Length(count), "reader", CONFIG)
    assert chosen and (by_words or len(chosen) == count)
    assert all(index - 1 in chosen for index in chosen if needs[index])


def test_a_reader_gets_no_rewording_of_a_chosen_sentence():
    sentences = ["The town will buy two electric ferries.", "Two electric ferries the town will now buy.", *FACTS[:3]]
    assert select(scored(sentences, " ".join(sentences[:2]), [3, 2, 0, -1, -1]), Length(2), "reader", CONFIG) == [0, 2]


def test_a_long_summary_skips_a_rewording_that_shares_half_its_words():
    sentences = [f"Word{n}a word{n}b word{n}c word{n}d word{n}e." for n in range(30)]
    sentences[1] = "Word0a word0b word0c word1d word1e."
    embeddings = np.eye(30)
    embeddings[1] = embeddings[0]
    document = replace(scored(sentences, " ".join(sentences[:7])), embeddings=embeddings)
    assert select(document, Length(6), "reader", CONFIG) == [0, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("level", "expected"), [(2, [0]), (-3, [5])])
def test_a_reader_follows_the_scores_where_they_are_high_and_rouge_where_they_are_low(level, expected):
    sentences = [f"Word{n}a word{n}b word{n}c word{n}d word{n}e." for n in range(12)]
    document = scored(sentences, sentences[5], level - 0.6 * np.arange(12).clip(0, 4))
    assert select(document, Length(1), "reader", CONFIG) == expected

"""Queries, groups of documents and token budgets, through the pipeline."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import awkward_text, sentence_lists
from tiny import ARTICLE, FAMILIES, scored, texts, tiny_model
from transformers import pipeline

from differsum import DifferSumConfig
from differsum_core.choosing.answers import answer
from differsum_core.choosing.options import Options
from differsum_core.network.precision import has_fast_int8
from differsum_core.network.search_features import word_matches
from differsum_core.text.words import WORD, Ngrams, count_words

queries = st.one_of(st.none(), awkward_text.filter(WORD.search))
groups = st.lists(st.one_of(awkward_text, sentence_lists.map(" ".join)), max_size=4)
modes = st.fixed_dictionaries(
    {
        "selection": st.sampled_from(["reader", "coverage", "trigram", "top"]),
        "precision": st.sampled_from(["fp32", "bf16", *["int8"] * has_fast_int8()]),
    }
)
lengths = st.sampled_from([{}, {"num_sentences": 2}, {"num_sentences": 7}, {"max_words": 25}, {"max_tokens": 60}])
COUNTERS = [
    len,
    lambda text: len(text.split()) + 2,
    lambda text: len(text.split()) ** 2,  # the whole is more than its parts
    lambda text: len(text) // 4 + 5 * (len(text) % 3),  # and a longer text may count less
]


@given(groups, queries, modes, lengths)
def test_each_sentence_is_verbatim_in_the_document_that_it_names(summarize, documents, query, mode, length):
    (result,) = summarize({"documents": documents}, query=query, return_all_sentences=True, **mode, **length)
    for sentence in result["sentences"] + result["all_sentences"]:
        assert documents[sentence["document"]][sentence["start"] : sentence["end"]] == sentence["text"]
        assert 0 <= sentence["score"] <= 1
    places = [(sentence["document"], sentence["index"]) for sentence in result["sentences"]]
    assert places == sorted(set(places))
    assert result["summary_text"] == " ".join(texts(result))
    assert len({" ".join(text.split()) for text in texts(result)}) == len(places)
    assert count_words(result["summary_text"]) <= length.get("max_words", np.inf)
    if length or not query:
        assert bool(WORD.search(result["summary_text"])) == any(map(WORD.search, documents))


@given(groups, queries, lengths, st.randoms())
def test_the_order_of_documents_does_not_change_the_choice(summarize, documents, query, length, chance):
    shuffled = chance.sample(documents, len(documents))
    one, other = (summarize({"documents": own}, query=query, **length)[0] for own in (documents, shuffled))
    assert sorted(texts(one)) == sorted(texts(other))


@given(st.lists(sentence_lists, min_size=1, max_size=3), queries, st.integers(1, 15), modes)
def test_num_sentences_is_exact(summarize, documents, query, count, mode):
    (result,) = summarize({"documents": list(map(" ".join, documents))}, query=query, num_sentences=count, **mode)
    assert len(result["sentences"]) == min(count, len({sentence for own in documents for sentence in own}))


@given(st.one_of(groups, st.just([ARTICLE])), queries, st.integers(1, 200), st.sampled_from(COUNTERS), modes)
def test_max_tokens_is_never_passed(summarize, documents, query, limit, count, mode):
    (result,) = summarize({"documents": documents}, query=query, max_tokens=limit, count_tokens=count, **mode)
    assert count(result["summary_text"]) <= limit or not result["sentences"]


@pytest.mark.parametrize("query", [None, "ferries"])
def test_a_token_budget_is_used_and_counted_by_the_models_tokenizer(summarize, query):
    (result,) = summarize(ARTICLE, query=query, max_tokens=500)
    assert 400 < len(summarize.tokenizer(result["summary_text"], add_special_tokens=False).input_ids) <= 500


@pytest.mark.parametrize(("limit", "expected"), [(13, "The storm"), (2, "Th"), (16, "The storm came.")])
def test_where_no_sentence_fits_its_opening_does(summarize, limit, expected):
    assert summarize("The storm came.", max_tokens=limit, count_tokens=len)[0]["summary_text"] == expected


@given(st.lists(st.tuples(st.sampled_from([ARTICLE[:400], "", "A storm. A horse."]), queries), max_size=5))
def test_each_input_has_its_own_query_and_result(summarize, pairs):
    inputs = [{"text": text, "query": query} for text, query in pairs]
    for (text, query), result in zip(pairs, summarize(inputs, num_sentences=2), strict=True):
        (alone,) = summarize(text, query=query, num_sentences=2)
        assert result["sentences"] == [
            own | {"score": pytest.approx(own["score"], abs=1e-5)} for own in alone["sentences"]
        ]


def test_an_inputs_query_wins_over_the_calls_and_that_over_the_constructors(summarize, checkpoint):
    asking = pipeline("extractive-summarization", model=str(checkpoint), device="cpu", query="river", num_sentences=1)
    results = [
        *asking(ARTICLE),
        *asking([ARTICLE, {"text": ARTICLE, "query": "boat"}], query="vote"),
        *asking(ARTICLE, query=None),
    ]
    expected = [summarize(ARTICLE, query=query, num_sentences=1)[0] for query in ("river", "vote", "boat", None)]
    assert results == expected and len({result["sentences"][0]["score"] for result in results}) == 4


def test_ten_queries_share_one_reading_of_a_long_document(summarize):
    text, one, ten = ARTICLE * 70, [], []
    summarize(text, query="river", progress=one.append)
    summarize([{"text": text, "query": f"river {number}"} for number in range(10)], progress=ten.append)
    assert sum(one) == sum(ten) > 0


def test_a_list_that_a_stream_changes_is_read_again(summarize):
    def stream():
        sentences = ["One."]
        yield {"sentences": sentences}
        sentences[0] = "Two."
        yield {"sentences": sentences}

    assert [result["summary_text"] for result in summarize(stream())] == ["One.", "Two."]


def test_reading_in_pieces_gives_the_same_scores(summarize, monkeypatch):
    def scores():
        (result,) = summarize(ARTICLE, query="When do the boats come?", return_all_sentences=True)
        return [sentence["score"] for sentence in result["all_sentences"]]

    whole = scores()
    monkeypatch.setattr("differsum_core.network.search_matches._PIECE", 3)
    assert scores() == pytest.approx(whole, abs=1e-5)


def test_threads_can_share_a_pipeline(summarize):
    precisions = ["fp32", "int8" if has_fast_int8() else "fp32"]

    def call(number):
        documents = [ARTICLE[100 * number :], ARTICLE[:300]]
        query = f"ferry {number}" if number % 3 else None
        return summarize(
            {"documents": documents}, query=query, max_tokens=150 + number, precision=precisions[number % 2]
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, range(12))) == list(map(call, range(12)))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_encoder_family_can_search(family):
    model, processor = tiny_model(family)
    summarize = pipeline("extractive-summarization", model=model, tokenizer=processor.tokenizer, device="cpu")
    one, other = summarize([{"text": ARTICLE, "query": query} for query in ("boats", "cost")], num_sentences=1)
    assert one["sentences"][0]["score"] != other["sentences"][0]["score"]


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ("Text.", {"query": " ?"}, "has no words"),
        ("Text.", {"query": ["a", "b"]}, "For several, give a list"),
        ("Text.", {"query": "a" * 2001}, "the limit is 2,000"),
        ([{"text": "Text.", "query": 3}], {}, "Document 0's query must be a string"),
        ({"documents": "Text."}, {}, "must be a list"),
        ({"documents": ["Text.", 3]}, {}, "part 1, must be a string"),
        ({"documents": ["Text."], "text": "More."}, {}, "one of the keys"),
        ({"documents": ["a" * 3_000_000] * 2}, {}, "group of documents has 6,000,000 characters"),
        ("Text.", {"max_tokens": 5, "max_words": 5}, "conflict"),
        ("Text.", {"max_tokens": 5, "count_tokens": str.split}, "must return a whole number, not list"),
        ("Text.", {"max_tokens": 5, "count_tokens": "gpt2"}, "must be a function"),
        ({"text": "Text.", "query": "a"}, {"by_section": True}, "takes no query"),
    ],
)
def test_bad_input_is_named(summarize, inputs, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        summarize(inputs, **options)


def test_a_model_without_a_search_refuses_a_query():
    model, processor = tiny_model(search_layers=0)
    summarize = pipeline("extractive-summarization", model=model, tokenizer=processor.tokenizer, device="cpu")
    with pytest.raises(ValueError, match="cannot answer a query"):
        summarize({"text": "Text.", "query": "a"})


def test_bm25_is_the_textbook_formula():
    found = word_matches(Ngrams.of(["storm storm river", "river", "horse garden"]), ["storm", "river"])
    storm, river = np.log(1 + 2.5 / 1.5), np.log(1 + 1.5 / 2.5)
    first = storm * 2 * 2.2 / (2 + 1.2 * 1.375) + river * 2.2 / (1 + 1.2 * 1.375)
    assert found[:, 0] * (storm + river) == pytest.approx([first, river * 2.2 / (1 + 1.2 * 0.625), 0], abs=1e-5)
    assert found[:, 2].tolist() == [1, 0, 0]


def answered(sentences, logits, owners=None, **options):
    document = replace(scored(sentences, "", logits), owners=None if owners is None else np.array(owners))
    return answer(document, Options.settle(options, {"count_tokens": len}, DifferSumConfig()))


def test_with_no_length_only_what_bears_on_the_query_is_kept():
    sentences = ["The town has a ferry.", "It costs five pounds.", "A horse came by.", "Children pay two pounds."]
    assert answered(sentences, [-6, -6, -6, 1]) == [3]
    assert answered(sentences, [-6, 1, -6, 0]) == [0, 1, 3]  # "It" brings the sentence before
    assert answered(sentences, [-6, 1, -6, 0], owners=[0, 1, 1, 1]) == [1, 3]
    assert answered(sentences, [-6, -5, -6, -4]) == []
    assert answered(sentences, [-6, -5, -6, -4], num_sentences=1) == [3]


def test_what_two_documents_say_is_said_once_unless_their_facts_differ():
    sentences = [
        "The ferry to the island costs 5 pounds.",
        "The ferry to the island now costs 5 pounds.",
        "The ferry to the island costs 7 pounds.",
        "The ferry to the island never costs 5 pounds.",
        "Alba runs the ferry to the island.",
        "Brodie runs the ferry to the island.",
    ]
    assert answered(sentences, [2, 1, 1, 1, 1, 1], owners=range(6)) == [0, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "inputs", ["今天天气很好。" * 2, {"sentences": ["今天天气很好。"] * 2}, {"documents": ["今天天气很好。"] * 2}]
)
def test_words_are_limited_however_they_are_given(summarize, inputs, monkeypatch):
    monkeypatch.setattr("differsum_core.text.document.MAX_WORDS", 11)
    with pytest.raises(ValueError, match="over 11 words"):
        summarize(inputs)


def test_a_budget_takes_the_likely_answer_and_then_new_words_before_a_near_copy():
    sentences = [
        "Tickets cost twelve pounds on weekdays.",
        "Weekday tickets cost just twelve pounds.",
        "Children and dogs always travel free.",
    ]
    options = Options.settle({"max_words": 12}, {"count_tokens": len}, DifferSumConfig())
    assert answer(scored(sentences, "", [2, -3, -3.2]), options) == [0, 2]
    assert answer(scored(sentences, "", [2, 0, -3.2]), options) == [0, 1]
    assert answer(scored(sentences, "", [-2.8, -3, -4]), options) == [0, 1]  # nearly as likely as the best

"""The promises of docs/using.md, under every selection and number format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import awkward_text, sentence_lists
from tiny import ARTICLE, texts

from differsum_core.network.precision import has_fast_int8
from differsum_core.text.document import Document
from differsum_core.text.words import WORD, count_words

modes = st.fixed_dictionaries(
    {
        "selection": st.sampled_from(["reader", "coverage", "trigram", "top"]),
        "precision": st.sampled_from(["fp32", "bf16", *["int8"] * has_fast_int8()]),
    }
)
lengths = st.one_of(
    st.just({}),
    st.fixed_dictionaries({"num_sentences": st.integers(1, 12)}),
    st.fixed_dictionaries({"max_words": st.integers(1, 80)}),
    st.fixed_dictionaries({"ratio": st.floats(0.001, 1)}),
)


@given(awkward_text, modes, lengths)
def test_sentences_are_verbatim_ordered_scored_once_and_never_missing(summarize, text, mode, length):
    (result,) = summarize(text, return_all_sentences=True, **mode, **length)
    for sentence in result["sentences"] + result["all_sentences"]:
        assert text[sentence["start"] : sentence["end"]] == sentence["text"]
        assert 0 <= sentence["score"] <= 1
    assert [(sentence["start"], sentence["end"]) for sentence in result["all_sentences"]] == Document.of(text).spans
    indices = [sentence["index"] for sentence in result["sentences"]]
    assert indices == sorted(set(indices))
    assert result["summary_text"] == " ".join(texts(result))
    assert bool(WORD.search(result["summary_text"])) == bool(WORD.search(text))


@given(sentence_lists, st.integers(1, 15), modes)
def test_num_sentences_is_exact(summarize, sentences, count, mode):
    (result,) = summarize(" ".join(sentences), num_sentences=count, **mode)
    assert len(set(texts(result))) == len(texts(result)) == min(count, len(set(sentences)))


@given(st.lists(awkward_text, max_size=6), st.integers(1, 6), modes)
def test_num_sentences_is_exact_for_given_sentences(summarize, sentences, count, mode):
    distinct = {" ".join(sentence.split()) for sentence in sentences} - {""}
    (result,) = summarize({"sentences": sentences}, num_sentences=count, **mode)
    assert len(result["sentences"]) == min(count, len(distinct))


@given(st.one_of(awkward_text, st.just(ARTICLE)), st.integers(1, 150), modes)
def test_max_words_is_never_passed(summarize, text, max_words, mode):
    (result,) = summarize(text, max_words=max_words, **mode)
    assert len(result["summary_text"].split()) <= count_words(result["summary_text"]) <= max_words


@given(sentence_lists, modes, lengths)
def test_a_repeated_sentence_is_chosen_once(summarize, sentences, mode, length):
    (result,) = summarize(" ".join(sentences * 2), **mode, **length)
    assert len(set(texts(result))) == len(texts(result))


@given(st.lists(st.one_of(awkward_text, st.sampled_from(["", " \n"])), max_size=5), st.sampled_from([None, 1, 2]))
def test_each_input_has_its_own_result_in_order(summarize, documents, batch_size):
    together = summarize(documents, batch_size=batch_size, return_all_sentences=True)
    for document, result in zip(documents, together, strict=True):
        (alone,) = summarize(document, return_all_sentences=True)
        assert texts(result) == texts(alone)
        expected = [own | {"score": pytest.approx(own["score"], abs=1e-5)} for own in alone["all_sentences"]]
        assert result["all_sentences"] == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("- - The storm came over the hill.", "The storm came"), ("今天天气很好。", "今天天")]
)
def test_where_no_sentence_fits_a_verbatim_span_does(summarize, text, expected):
    assert summarize(text, max_words=3)[0]["summary_text"] == expected


def test_the_end_of_a_long_document_is_read(summarize):
    body = "The river rose. " * 600
    one, other = summarize([body + "A horse came.", body + "A storm came."], return_all_sentences=True)
    assert len(one["all_sentences"]) == 601
    assert one["all_sentences"][-1]["score"] != pytest.approx(other["all_sentences"][-1]["score"], abs=1e-6)

import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import awkward_text
from tiny import FAMILIES, WORDS, tiny_model

from differsum_core.network.structure_features import FULL_SENTENCE_FEATURE
from differsum_core.text.document import Document


@cache
def processor_for(family="bert", pooling="weighted", window_size=12):
    return tiny_model(family, pooling=pooling, window_size=window_size)[1]


def tokens_of(processor, ids):
    return processor.tokenizer.convert_ids_to_tokens(ids.tolist())


@given(awkward_text, st.sampled_from(FAMILIES), st.sampled_from(["weighted", "marker"]))
def test_windows_fit_and_each_sentence_is_pooled_once(text, family, pooling):
    document = Document.of(text)
    arrays = processor_for(family, pooling).encoder.encode(document).arrays
    assert arrays["window_lengths"].max(initial=0) <= 12
    assert arrays["window_lengths"].sum() == len(arrays["input_ids"])
    assert len(arrays["pooled_lengths"]) == len(document.spans)
    assert (np.diff(arrays["pooled_tokens"]) > 0).all()
    assert np.isfinite(arrays["sentence_features"]).all() and np.isfinite(arrays["word_features"]).all()
    assert np.isfinite(arrays["structure_features"]).all()


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=40), min_size=1, max_size=5))
def test_a_sentence_longer_than_a_window_is_read_whole(sentences):
    processor = processor_for()
    arrays = processor.encoder.encode(Document.of({"sentences": [" ".join(words) for words in sentences]})).arrays
    ids = arrays["input_ids"]
    assert tokens_of(processor, ids[arrays["pooled_tokens"]]) == [t for words in sentences for t in [*words, "[SEP]"]]
    assert tokens_of(processor, ids[arrays["word_tokens"][:, 0]]) == [word for words in sentences for word in words]
    following = [token for words in sentences if words for token in [*words[1:], "[SEP]"]]
    assert tokens_of(processor, ids[arrays["word_tokens"][:, 1]]) == following


def test_marker_pooling_puts_a_marker_before_each_sentence():
    processor = processor_for(pooling="marker")
    batch = processor({"sentences": ["river storm", "horse"]})
    assert tokens_of(processor, batch["input_ids"]) == ["[CLS]", "river", "storm", "[SEP]", "[CLS]", "horse", "[SEP]"]
    assert batch["pooled_tokens"].tolist() == [0, 4]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_literal_special_token_is_text(family):
    processor = processor_for(family, window_size=64)
    tokens = tokens_of(processor, processor("a [SEP] b [CLS] c <pad> d")["input_ids"])
    assert not {"[SEP]", "[CLS]", "<pad>"} & set(tokens[1:-1])


def test_a_pickled_processor_makes_the_same_batch():
    processor, text = processor_for(), "a [SEP] b"
    assert pickle.loads(pickle.dumps(processor))(text)["input_ids"].tolist() == processor(text)["input_ids"].tolist()


def test_typography_does_not_change_the_input():
    processor = processor_for("roberta")
    assert processor("“It’s\r\n  late”")["input_ids"].tolist() == processor('"It\'s late"')["input_ids"].tolist()


def test_coverage_labels_count_stems_in_the_reference():
    document = Document.of({"sentences": ["Storms hit towns.", "Towns flooded."]})
    arrays = processor_for()(document, "A storm hit; the storm flooded towns", [1, 0])
    assert arrays["reference_unigrams"][arrays["word_unigrams"]].tolist() == [2, 1, 1, 1, 1]
    assert arrays["reference_bigrams"][arrays["word_bigrams"]].tolist() == [1, 0, 0, 0, 0]
    assert arrays["reference_lengths"].tolist() == [7]


def test_a_sentence_knows_its_heading_and_whether_it_is_the_first_full_one():
    full = "The board met on Tuesday to talk about ferries."
    batch = processor_for()([f"Hi.\n\n# Plan\n\n{full} {full}\n\n# Cost\n\nA lot.", f"# Other\n\n{full}"])
    assert batch["sentence_headings"].tolist() == [0, 1, 1, 1, 4, 4, 6, 6]
    is_full, is_first = (batch["structure_features"][:, FULL_SENTENCE_FEATURE + shift] > 0 for shift in (0, 5))
    assert (is_full.nonzero().flatten().tolist(), is_first.nonzero().flatten().tolist()) == ([2, 3, 7], [2, 7])

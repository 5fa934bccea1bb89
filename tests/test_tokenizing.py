"""Remembering words' tokens must not change what a tokenizer gives."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import awkward_text
from tiny import FAMILIES, tiny_tokenizer
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from differsum import DEFAULT_CHECKPOINT, FAST_CHECKPOINT
from differsum_core.network.inputs import plain
from differsum_core.network.tokenizing import SentenceTokenizer, SpecialIds
from differsum_core.text.words import WORD, Ngrams

NO_SPECIALS = SpecialIds(0, 0, 0, ())


@cache
def ours_and_theirs(name, added=None):
    tokenizer = tiny_tokenizer(name) if name in FAMILIES else AutoTokenizer.from_pretrained(name)
    tokenizer.add_tokens([added] if added else [])
    theirs = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    theirs.no_truncation()
    theirs.no_padding()
    theirs.encode_special_tokens = True
    return SentenceTokenizer(theirs.to_str(), NO_SPECIALS), theirs


def assert_same_tokens(ours, theirs, sentences):
    found, expected = ours(sentences), theirs.encode_batch(sentences, add_special_tokens=False)
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in sentences)])
    assert found.counts.tolist() == list(map(len, expected))
    assert found.ids.tolist() == [id_ for own in expected for id_ in own.ids]
    assert found.ends.tolist() == [
        start + end for start, own in zip(starts, expected, strict=False) for _, end in own.offsets
    ]


@pytest.mark.parametrize("name", [*FAMILIES, DEFAULT_CHECKPOINT, FAST_CHECKPOINT], ids=[*FAMILIES, "default", "fast"])
@given(st.lists(awkward_text.map(plain), max_size=4))
def test_tokens_and_their_ends_are_the_tokenizers_own(name, sentences):
    assert_same_tokens(*ours_and_theirs(name), sentences)


def test_an_added_token_may_span_a_space():
    assert_same_tokens(*ours_and_theirs("bert", "new york"), ["a new york storm"])


def test_forgetting_bounds_the_memory_and_changes_nothing(monkeypatch):
    monkeypatch.setattr("differsum_core.network.tokenizing._MOST_REMEMBERED", 10)
    ours, theirs = ours_and_theirs("bert")
    for number in range(20):
        assert_same_tokens(ours, theirs, [f"storm {number} came"])
    assert len(ours._known) < 8


@given(st.lists(awkward_text, max_size=4))
def test_words_start_where_the_pattern_finds_them(sentences):
    assert Ngrams.of(sentences).starts.tolist() == [word.start() for word in WORD.finditer(" ".join(sentences))]

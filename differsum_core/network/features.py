"""Whole-document statistics, which an encoder that reads one window at a time cannot see.

Each one levels off as a document grows, so a book stays near the range seen in training.
Checkpoints depend on these definitions: a change needs a new format version.
"""

import numpy as np
from numpy.typing import ArrayLike

from differsum_core.arrays import Floats, Ints, occurrence_ranks
from differsum_core.text.words import Ngrams

NUM_SENTENCE_FEATURES = 9
NUM_WORD_FEATURES = 13


def saturate(values: Ints | Floats | float, midpoint: float) -> Floats:
    """Maps 0..infinity to -2..2, with `midpoint` at zero."""
    return 4 * np.asarray(values) / (values + midpoint) - 2


def columns(count: int, *values: ArrayLike) -> Floats:
    """`(count, len(values))`. A single number fills its column."""
    table = np.empty((len(values), count), np.float32)
    for row, own in zip(table, values, strict=True):
        row[:] = own
    return np.ascontiguousarray(table.T)


def sentence_features(ngrams: Ngrams) -> Floats:
    """Length, place, centrality and novelty: `(sentences, NUM_SENTENCE_FEATURES)`."""
    lengths, words, owners = ngrams.sentence_lengths, ngrams.unigrams, ngrams.word_sentences
    count, position = len(lengths), np.arange(len(lengths))

    def total(values: Floats) -> Floats:
        return np.bincount(owners, values, minlength=count).astype(np.float64)

    # The document's own sentences stand in for a corpus, so no language needs a stop list.
    once_a_sentence = occurrence_ranks(owners * len(ngrams.stem_numbers) + words) == 0
    spread = np.bincount(words, once_a_sentence)[words]
    rarity = np.log((count + 1) / spread) * once_a_sentence
    topicality = rarity * np.log(spread)
    is_new = ngrams.earlier_uses == 0
    shared_bigram = np.bincount(ngrams.bigrams)[ngrams.bigrams] > 1
    centrality = total(topicality) / np.sqrt(total(rarity**2) + 1)
    introduced = total(topicality * is_new)

    def relative(values: Floats) -> Floats:
        return saturate(values, values.sum() / max(count, 1) + 1e-6)

    return columns(
        count,
        saturate(lengths, 20),
        saturate(position, 3),
        saturate(position[::-1], 3),
        4 * (position + 0.5) / max(count, 1) - 2,
        saturate(count, 30),
        2 * relative(centrality),
        relative(introduced),
        4 * total(rarity * is_new) / (total(rarity) + 1e-6) - 2,
        4 * total(shared_bigram.astype(np.float64)) / (lengths + 1) - 1,
    )


def word_features(ngrams: Ngrams) -> Floats:
    """How often, and how early, each word and its bigram occur: `(words, NUM_WORD_FEATURES)`."""
    owners = ngrams.word_sentences
    counts = np.bincount(ngrams.unigrams)[ngrams.unigrams]
    bigram_counts = np.bincount(ngrams.bigrams)[ngrams.bigrams]
    ends_sentence = ngrams.ends_sentence

    def first_sentence(numbers: Ints) -> Ints:
        firsts = np.full(len(numbers), len(ngrams.sentence_lengths))
        np.minimum.at(firsts, numbers, owners)
        return firsts[numbers]

    return columns(
        len(owners),
        saturate(counts, 2),
        saturate(counts, 10),
        counts > 1,
        saturate(bigram_counts, 2),
        bigram_counts > 1,
        saturate(np.where(ends_sentence, 0, np.roll(counts, -1)), 3),
        saturate(ngrams.earlier_uses, 1),
        saturate(first_sentence(ngrams.unigrams), 4),
        saturate(first_sentence(ngrams.bigrams), 4),
        saturate(owners, 8),
        saturate(occurrence_ranks(owners), 10),
        saturate(len(owners), 600),
        2.0 * ends_sentence,
    )

"""Sorts several documents by topic, and merges the topics' scores.

Documents on one topic are best read end to end, so that the network sees what they agree on. Unrelated ones are best
read apart, or the first would crowd out the rest.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from differsum_core.arrays import Floats, Ints
from differsum_core.choosing.scores import ReferenceForecast, ScoredDocument
from differsum_core.text.groups import Group

# The least cosine of two documents on one topic, at two lengths in words. A short text's embedding is the noisier.
_WORDS, _SAME_TOPIC = (60, 400), (0.35, 0.7)


def find_topics(group: Group, whole: ScoredDocument) -> Ints:
    """A number for each document. Those near the most central one share zero, and so on among the rest."""
    count = len(group.documents)
    if whole.embeddings is None or count == 1:
        return np.arange(count)
    centres = np.zeros((count, whole.embeddings.shape[1]))
    np.add.at(centres, group.owners, whole.embeddings * whole.ngrams.sentence_lengths[:, None])
    sizes = np.linalg.norm(centres, axis=1)
    centres /= sizes[:, None] + 1e-9
    least = np.interp(np.bincount(group.owners, whole.ngrams.sentence_lengths, count), _WORDS, _SAME_TOPIC)
    topics, topic = np.where(sizes > 0, -1, 0), 0  # a blank document is no topic
    for number in np.argsort(-centres @ centres.sum(0), kind="stable"):
        if topics[number] < 0:
            is_near = centres @ centres[number] > np.minimum(least, least[number])
            topics[(topics < 0) & is_near] = topics[number] = topic
            topic += 1
    return topics


def split_by_topic(group: Group, topics: Ints) -> list[Group]:
    """The groups to read again. With one topic there are none."""
    members = (np.flatnonzero(topics == topic).tolist() for topic in range(topics.max() + 1))
    return [Group([group.documents[number] for number in own], own) for own in members] if topics.any() else []


def merged(group: Group, whole: ScoredDocument, topics: Ints, parts: Sequence[ScoredDocument]) -> ScoredDocument:
    """`whole` is the group read end to end, and `parts` are its topics read apart."""
    if len(group.documents) == 1:
        return whole
    if not parts:
        return replace(whole, owners=group.owners)
    sentence_topics = topics[group.owners]

    def in_place(values: list[Floats]) -> Floats:
        return np.concatenate(values)[np.argsort(np.argsort(sentence_topics, kind="stable"))]

    gist_chances = [part.gist_chances for part in parts if part.gist_chances is not None]
    return replace(
        whole,
        logits=in_place([part.logits for part in parts]),
        forecast=_forecast(whole, sentence_topics, parts),
        gist_chances=in_place(gist_chances) if gist_chances else None,
        owners=group.owners,
        topics=sentence_topics,
    )


def _forecast(
    whole: ScoredDocument, sentence_topics: Ints, parts: Sequence[ScoredDocument]
) -> ReferenceForecast | None:
    """The reference is expected to be the topics' references, end to end."""
    if whole.forecast is None:
        return None
    ngrams, length = whole.ngrams, 0.0
    unigrams, bigrams = np.zeros_like(whole.forecast.unigram_chances), np.zeros_like(whole.forecast.bigram_chances)
    words = np.argsort(sentence_topics[ngrams.word_sentences], kind="stable")
    for part, own in zip(
        parts, np.split(words, np.cumsum([len(part.ngrams.unigrams) for part in parts])[:-1]), strict=True
    ):
        if part.forecast is None:  # a blank document
            continue
        np.maximum.at(unigrams, ngrams.unigrams[own], part.forecast.unigram_chances[part.ngrams.unigrams])
        np.maximum.at(bigrams, ngrams.bigrams[own], part.forecast.bigram_chances[part.ngrams.bigrams])
        length += part.forecast.length
    return ReferenceForecast(unigrams, bigrams, length)

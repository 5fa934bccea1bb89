"""How well each sentence, and the text round it, matches a query, as numbers for the search's head.

Checkpoints depend on these definitions: a change needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from differsum_core.arrays import Floats, Ints
from differsum_core.network.features import NUM_SENTENCE_FEATURES, columns, saturate
from differsum_core.network.search_inputs import Query, SearchedText
from differsum_core.network.structure_features import NUM_STRUCTURE_FEATURES
from differsum_core.text.words import Ngrams

NUM_MEANING_MATCHES, _NUM_WORD_MATCHES, _NUM_VIEWS = 6, 3, 10
NUM_SEARCH_FEATURES = (
    (NUM_MEANING_MATCHES + _NUM_WORD_MATCHES) * _NUM_VIEWS + NUM_STRUCTURE_FEATURES + NUM_SENTENCE_FEATURES + 5
)
_K1, _B = 1.2, 0.75  # BM25's usual values
_NEAR, _FAR = 3, 15  # sentences on each side


def rarity(holders: Ints | Floats, count: int) -> Floats:
    """BM25's inverse document frequency, with sentences for documents."""
    return np.log1p((count - holders + 0.5) / (holders + 0.5))


def word_matches(ngrams: Ngrams, query: Sequence[str]) -> Floats:
    """`(sentences, 3)`: BM25, the share of the query's stems that each holds, and the share of its bigrams."""
    lengths, owners = ngrams.sentence_lengths, ngrams.word_sentences
    count, (unigrams, bigrams) = len(lengths), ngrams.counts_in(query)
    is_asked = unigrams[ngrams.unigrams] > 0
    pairs, times = np.unique(ngrams.unigrams[is_asked] * count + owners[is_asked], return_counts=True)
    stems, holders = np.divmod(pairs, count)
    spread = np.bincount(stems, minlength=len(unigrams))
    weights = rarity(spread[stems], count)
    missing = len(set(query)) - np.count_nonzero(unigrams)
    total = rarity(spread[spread > 0], count).sum() + missing * rarity(np.zeros(1), count)[0] + 1e-9
    saturation = times * (_K1 + 1) / (times + _K1 * (1 - _B + _B * lengths[holders] / max(lengths.mean(), 1)))
    return columns(
        count,
        np.bincount(holders, weights * saturation, count) / total,
        np.bincount(holders, weights, count) / total,
        np.minimum(np.bincount(owners, bigrams[ngrams.bigrams] > 0, count) / max(len(query) - 1, 1), 1),
    )


def search_features(text: SearchedText, query: Query, meaning_matches: Floats) -> Floats:
    """`(sentences, NUM_SEARCH_FEATURES)`. Each match is seen alone, against the rest, and in its surroundings."""
    matches = 5 * np.hstack([meaning_matches, word_matches(text.ngrams, query.stems)])
    numbers, mean, best = np.arange(len(matches)), matches.mean(0), matches.max(0)
    above = matches - mean
    totals = np.vstack([np.zeros_like(mean), above.cumsum(0, dtype=np.float64)])
    first, last = (np.searchsorted(text.owners, text.owners, side) for side in ("left", "right"))

    def around(start: Ints, end: Ints) -> Floats:
        """The other sentences in this range of the same document."""
        start, end = np.maximum(start, first), np.minimum(end, last)
        return (totals[end] - totals[start] - above) / np.maximum(end - start - 1, 1)[:, None]

    known = np.mean([stem in text.ngrams.stem_numbers for stem in query.stems])
    views = [
        matches - 1,
        above / (matches.std(0) + 0.2),
        matches - best + 1,
        np.broadcast_to(best - 2, matches.shape),
        around(numbers - 1, numbers + 1),
        around(numbers, numbers + 2),
        around(*(np.searchsorted(text.paragraphs, text.paragraphs, side) for side in ("left", "right"))),
        2 * around(numbers - _NEAR, numbers + _NEAR + 1),
        3 * around(numbers - _FAR, numbers + _FAR + 1),
        above[text.headings] * (text.headings != numbers)[:, None],
    ]
    sizes = columns(
        len(matches),
        np.log(len(matches)) - 4,
        saturate(len(query.stems), 7),
        saturate(len(query.tokens.ids) / (len(query.stems) + 2), 1.5),  # high in a language that the encoder lacks
        4 * known - 2,
        saturate(np.argsort(np.argsort(-matches.sum(1), kind="stable")), 3),
    )
    return np.hstack([*views, text.features, sizes], dtype=np.float32)

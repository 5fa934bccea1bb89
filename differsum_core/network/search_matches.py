"""Matches queries to a text's sentences by meaning. The text is read once for all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from differsum_core.arrays import Floats, Ints, unit_length
from differsum_core.network.engine import Engine, Progress
from differsum_core.network.search_features import NUM_MEANING_MATCHES, rarity, search_features
from differsum_core.network.search_inputs import Query, SearchedText, Tokens

_PIECE = 1024  # sentences at a time, so that a book's token states are never all in memory


@dataclass(frozen=True)
class _Read:
    """Some sentences as the search's encoder sees them. Every vector has unit length."""

    embeddings: Floats  # one for each sentence
    states: Floats  # one for each token
    words: Floats  # the word embedding of each distinct token
    spellings: Ints  # each token's row in `words`
    starts: Ints  # each sentence's first token

    @classmethod
    def of(cls, tokens: Tokens, engine: Engine, progress: Progress = None) -> "_Read":
        states = engine.search_states(tokens.ids, tokens.window_lengths, progress)
        starts = np.flatnonzero(np.diff(tokens.owners, prepend=-1))
        sums = np.stack([own.sum(0) for own in np.split(states, starts[1:])])
        ids, spellings = np.unique(tokens.ids, return_inverse=True)
        return cls(unit_length(sums), unit_length(states), unit_length(engine.word_vectors(ids)), spellings, starts)

    def token_matches(self, query: "_Read", weights: Floats, engine: Engine) -> Floats:
        """`(sentences, 4)`: how near each sentence's nearest tokens are to the query's tokens, and to all of it."""
        in_context = self._best(engine.products(self.states, np.vstack([query.states, query.embeddings])))
        as_words = self._best(engine.products(self.words, query.words[query.spellings])[self.spellings])
        to_tokens, to_whole = in_context[:, :-1], in_context[:, -1]
        return np.stack([to_tokens @ weights, as_words @ weights, to_tokens.mean(1), to_whole], axis=1)

    def _best(self, cosines: Floats) -> Floats:
        return np.maximum.reduceat(cosines, self.starts)


def match(
    text: SearchedText, queries: Sequence[Query], engine: Engine, progress: Progress = None
) -> tuple[Iterator[Floats], Floats]:
    """The search head's input for each query in turn, and the sentences' embeddings."""
    count = len(text.owners)
    asked = [_Read.of(query.tokens, engine) for query in queries]
    weights = list(_token_weights(text, queries))
    matches, pieces = np.zeros((len(queries), count, NUM_MEANING_MATCHES), np.float32), []
    for start, tokens in zip(range(0, count, _PIECE), text.tokens.pieces(_PIECE), strict=True):
        piece = _Read.of(tokens, engine, progress)
        pieces.append(piece.embeddings)
        for found, query, own_weights in zip(matches, asked, weights, strict=True):
            found[start : start + _PIECE, :4] = piece.token_matches(query, own_weights, engine)
    embeddings = np.concatenate(pieces)
    centre = embeddings.sum(0) / (count + 5)  # what the whole text is about tells no sentence from another
    centred = unit_length(embeddings - centre)
    for found, query in zip(matches, asked, strict=True):
        found[:, 4] = engine.products(embeddings, query.embeddings)[:, 0]
        found[:, 5] = engine.products(centred, unit_length(query.embeddings - centre))[:, 0]
    return (search_features(text, query, found) for query, found in zip(queries, matches, strict=True)), embeddings


def _token_weights(text: SearchedText, queries: Sequence[Query]) -> Iterator[Floats]:
    """High for a query's tokens that few sentences hold. Each query's add up to one."""
    count = len(text.owners)
    holders = np.append(np.bincount(np.unique(text.tokens.ids * count + text.tokens.owners) // count), 0)
    for query in queries:
        weights = rarity(holders[np.minimum(query.tokens.ids, len(holders) - 1)], count)
        yield weights / weights.sum()

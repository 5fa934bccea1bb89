"""Finds sentences that say what a better one has said."""

from typing import Literal

import regex

from differsum_core.choosing.scores import ScoredDocument
from differsum_core.text.words import WORD

_REPEATED_SHARE, _REWORDED_SHARE = 0.8, 0.45  # of a sentence's stems
_REWORDED = 0.81  # the cosine of two embeddings
_MOST_COMPARED = 100  # only the best are compared with, which keeps a very long summary's search linear
_NEGATION = regex.compile(r"(?i)\b(?:no|not|never|cannot|without)\b|n['’]t\b")


class Said:
    """The sentences taken so far, best first."""

    def __init__(self, document: ScoredDocument, purpose: Literal["short", "long", "answers"]) -> None:
        """Between documents, rewordings are repeats. Within one, that depends on what is being chosen.

        A long summary reaches the conclusion, which rewords the abstract. A short one keeps to the main point, where
        embeddings are all close, so only shared words count. Two answers, such as prices, may be alike and both count.
        """
        self._document, self._purpose = document, purpose
        self._taken: dict[int, set[int]] = {}  # each one's stems

    def add(self, index: int) -> None:
        if len(self._taken) < _MOST_COMPARED:
            self._taken[index] = self._stems(index)

    def __contains__(self, index: int) -> bool:
        stems = self._stems(index)
        return any(
            self._are_alike(index, other, len(stems & its_stems) / max(len(stems), 1))
            and not self._differ(index, other)
            for other, its_stems in self._taken.items()
        )

    def _stems(self, index: int) -> set[int]:
        return set(self._document.ngrams.stems_of(index).tolist())

    def _are_alike(self, one: int, other: int, share: float) -> bool:
        """`share` is how many of the first one's stems the other has."""
        document, embeddings = self._document, self._document.embeddings
        is_within_one = document.owner_of(one) == document.owner_of(other)
        if is_within_one and self._purpose == "answers":
            return False
        may_be_reworded = not is_within_one or (self._purpose == "long" and share > _REWORDED_SHARE)
        return share > _REPEATED_SHARE or (
            may_be_reworded and embeddings is not None and embeddings[one] @ embeddings[other] > _REWORDED
        )

    def _differ(self, one: int, other: int) -> bool:
        """Sentences that are much alike may still state different facts."""
        first, second = (self._document.sentences[index] for index in (one, other))
        own, others = self._names_and_figures(first), self._names_and_figures(second)
        return bool(own - others and others - own) or bool(_NEGATION.search(first)) != bool(_NEGATION.search(second))

    def _names_and_figures(self, sentence: str) -> set[str]:
        # Any first word has a capital. Losing an answer is worse than repeating one, so there it counts as a name.
        words = WORD.findall(sentence)[0 if self._purpose == "answers" else 1 :]
        return {word for word in words if word[0].isdigit() or word[0].isupper()}

"""Finds sentences that say what a better one has said."""

from dataclasses import dataclass
from typing import Literal

import regex

from differsum_core.choosing.scores import ScoredDocument
from differsum_core.text.words import WORD

_REPEATED_SHARE, _REWORDED_SHARE = 0.8, 0.45  # of a sentence's stems
_REWORDED = 0.81  # the cosine of two embeddings
_MOST_COMPARED = 100  # only the best are compared with, which keeps a very long summary's search linear
_NEGATION = regex.compile(r"(?i)\b(?:no|not|never|cannot|without)\b|n['’]t\b")


@dataclass(frozen=True)
class _Statement:
    index: int
    stems: set[int]
    details: set[str]  # names and figures
    is_negated: bool

    def differs_from(self, other: "_Statement") -> bool:
        """Sentences that are much alike may still state different facts."""
        has_other_details = self.details - other.details and other.details - self.details
        return bool(has_other_details) or self.is_negated != other.is_negated


class Said:
    """The sentences taken so far, best first."""

    def __init__(self, document: ScoredDocument, purpose: Literal["short", "long", "answers"]) -> None:
        """Between documents, rewordings are repeats. Within one, that depends on what is being chosen.

        A long summary reaches the conclusion, which rewords the abstract. A short one keeps to the main point, where
        embeddings are all close, so only shared words count. Two answers, such as prices, may be alike and both count.
        """
        self._document, self._purpose = document, purpose
        self._taken: list[_Statement] = []

    def add(self, index: int) -> None:
        if len(self._taken) < _MOST_COMPARED:
            self._taken.append(self._statement(index))

    def __contains__(self, index: int) -> bool:
        own = self._statement(index)
        return any(self._repeats(own, other) for other in self._taken)

    def _statement(self, index: int) -> _Statement:
        text = self._document.sentences[index]
        words = WORD.findall(text)
        # Any first word has a capital. Losing an answer is worse than repeating one, so there it counts as a name.
        details = {
            word for word in words[0 if self._purpose == "answers" else 1 :] if word[0].isdigit() or word[0].isupper()
        }
        stems = set(self._document.ngrams.stems_of(index).tolist())
        return _Statement(index, stems, details, bool(_NEGATION.search(text)))

    def _repeats(self, own: _Statement, other: _Statement) -> bool:
        document, embeddings = self._document, self._document.embeddings
        is_within_one = document.owner_of(own.index) == document.owner_of(other.index)
        if is_within_one and self._purpose == "answers":
            return False
        share = len(own.stems & other.stems) / max(len(own.stems), 1)
        may_be_reworded = not is_within_one or (self._purpose == "long" and share > _REWORDED_SHARE)
        is_alike = share > _REPEATED_SHARE or (
            may_be_reworded and embeddings is not None and embeddings[own.index] @ embeddings[other.index] > _REWORDED
        )
        return is_alike and not own.differs_from(other)

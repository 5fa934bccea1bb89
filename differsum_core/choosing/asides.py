"""Finds sentences that a reader does not want in a summary: all that is not prose, fragments, captions and notices."""

import re

import numpy as np
import regex
from numpy.typing import NDArray

from differsum_core.arrays import Ints
from differsum_core.text.blocks import HEADINGS, PROSE
from differsum_core.text.document import Document
from differsum_core.text.layout import ends_sentence
from differsum_core.text.turns import find_turn
from differsum_core.text.words import count_letters, count_words

Flags = NDArray[np.bool_]

# In words. A longer lead-in says something of its own before its list.
_LONGEST_LABEL, _LONGEST_FRAGMENT, _LONGEST_LEAD_IN = 10, 2, 19
# ROUGE rewards a news photo's caption, which restates the story, so training on news does not teach this.
_PHOTO_CAPTION = re.compile(
    r"\((?:[a-z]+,? ){0,3}(?:left|right|cent(?:re|er)|inset)(?:[),]| and| with)"
    r"|(?:^|[(,] ?|\b(?:is|are) )(?:pictured|seen here)\b"
)
# A notice often stands where a document's gist does, and real ones are too few in training.
_NOTICE = re.compile(
    r"all rights reserved|permission is (?:hereby )?granted|is permitted to copy|(?:licensed|distributed) under the"
)
_LEADS_IN = regex.compile(r"(?r)(?:[:：,]|--|\b(?:the|a|an|of|and|or))(?<!; (?:and|or))$")


def find_headings(document: Document, lengths: Ints) -> Flags:
    """Headings, and other short lines that end like no sentence."""
    is_open = _if_unusual([not ends_sentence(sentence.rstrip()) for sentence in document.sentences], lengths)
    return _has_kind(document, HEADINGS) | (is_open & (lengths <= _LONGEST_LABEL))


def find_asides(document: Document, lengths: Ints) -> Flags:
    texts = [" ".join(sentence.split()) for sentence in document.sentences]
    sized = list(zip(texts, lengths.tolist(), strict=True))
    is_aside = ~_has_kind(document, PROSE)
    is_aside |= [_is_caption_or_notice(text.lower()) for text in texts]
    for shape in (
        [size - _speaker_words(text) <= _LONGEST_FRAGMENT for text, size in sized],
        [text.isupper() and text.isascii() for text in texts],
        [size <= _LONGEST_LEAD_IN and bool(_LEADS_IN.match(text)) for text, size in sized],
        [text[:1].islower() and not ends_sentence(text) for text in texts],  # cut off at both ends
        [3 * count_letters(text) < len(text) for text in texts],  # formulas and tables
    ):
        is_aside |= _if_unusual(shape, lengths)
    headings = find_headings(document, lengths)
    return is_aside | headings if lengths[~(is_aside | headings)].any() else headings


def _is_caption_or_notice(text: str) -> bool:
    may_be_caption = "(" in text or "pictured" in text or "seen here" in text  # far quicker than the pattern
    return bool((may_be_caption and _PHOTO_CAPTION.search(text)) or _NOTICE.search(text))


def _has_kind(document: Document, kinds: tuple[str, ...]) -> Flags:
    return np.array([block.kind in kinds for block in document.blocks])[document.sentence_blocks]


def _speaker_words(text: str) -> int:
    turn = find_turn(text)
    return count_words(turn[0]) if turn else 0


def _if_unusual(flags: list[bool], lengths: Ints) -> Flags:
    """A shape that most of a document's words have is its style, as in notes or a transcript, and marks nothing."""
    marked = np.array(flags, dtype=bool)
    return marked & (lengths[marked].sum() < lengths[~marked].sum())

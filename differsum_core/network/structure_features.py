"""What a sentence's place in its document says about it, as numbers for the network.

They ignore case and spacing. Checkpoints depend on these definitions: a change needs a new format version.
"""

import numpy as np
from numpy.typing import NDArray

from differsum_core.arrays import Floats, Ints
from differsum_core.network.features import columns, saturate
from differsum_core.text.blocks import HEADINGS, KINDS, PROSE
from differsum_core.text.document import Document
from differsum_core.text.layout import ends_sentence
from differsum_core.text.words import Ngrams, count_letters

NUM_STRUCTURE_FEATURES = len(KINDS) + 27
FULL_SENTENCE_FEATURE = len(KINDS)  # the column that is above zero for a full sentence of prose


def _flags(*kinds: str) -> NDArray[np.bool_]:
    """Indexed by a kind's number, where -1 stands for no block."""
    return np.array([kind in kinds for kind in (*KINDS, None)])


_IS_PROSE, _IS_HEADING = _flags(*PROSE), _flags(*HEADINGS)
_IS_ITEM, _IS_CODE_OR_ROW = _flags("list_item"), _flags("code", "table_row")
_FULL_SENTENCE = 8  # words


def structure_inputs(document: Document, sentences: list[str], ngrams: Ngrams) -> tuple[Floats, Ints]:
    """`(sentences, NUM_STRUCTURE_FEATURES)`, and the sentence that is each one's heading, or itself if it has none."""
    count, lengths = len(sentences), ngrams.sentence_lengths
    if not count:
        return np.zeros((0, NUM_STRUCTURE_FEATURES), np.float32), np.zeros(0, np.int64)
    numbers, blocks = np.arange(count), document.sentence_blocks
    kinds = np.array([KINDS.index(block.kind) for block in document.blocks])[blocks]
    depths = np.array([len(block.section) for block in document.blocks])[blocks]
    paragraphs = np.cumsum([not block.continues for block in document.blocks])[blocks]
    opens_paragraph = np.diff(paragraphs, prepend=-1) != 0
    is_heading = _IS_HEADING[kinds]
    sections = np.cumsum(is_heading & opens_paragraph)
    last_marks = [sentence.rstrip("\"')] ")[-1:] for sentence in sentences]
    is_closed = np.array([ends_sentence(mark) for mark in last_marks])
    is_full = is_closed & _IS_PROSE[kinds] & (lengths >= _FULL_SENTENCE)
    full_before = np.cumsum(is_full) - is_full

    paragraph_start, paragraph_end = (np.searchsorted(paragraphs, paragraphs, side) for side in ("left", "right"))
    section_start, section_end = (np.searchsorted(sections, sections, side) for side in ("left", "right"))
    full_up_to = np.append(full_before, is_full.sum())
    previous_kinds, next_kinds = np.append(-1, kinds)[paragraph_start], np.append(kinds, -1)[paragraph_end]
    sizes = np.array([len(sentence) - sentence.count(" ") + 1 for sentence in sentences])
    features = columns(
        count,
        *2.0 * (np.arange(len(KINDS))[:, None] == kinds),
        2.0 * is_full - 1,
        2.0 * is_closed - 1,
        2.0 * np.array([mark in (":", "：") for mark in last_marks]),
        2.0 * np.array([mark in ("?", "？") for mark in last_marks]),
        4 * np.array(list(map(count_letters, sentences))) / sizes - 3,
        2.0 * (is_full & (full_before == 0)),
        saturate(full_before, 2),
        saturate(full_before, 15),
        4 * full_before / max(is_full.sum(), 1) - 2,
        saturate(is_full.sum() - full_before, 4),
        4 * is_full.mean() - 2,
        1.0 * opens_paragraph,
        1.0 * (numbers + 1 == paragraph_end),
        saturate(numbers - paragraph_start, 2),
        saturate(paragraph_end - paragraph_start, 3),
        saturate(full_up_to[paragraph_end] - full_up_to[paragraph_start], 1),
        saturate(full_before - full_before[section_start], 2),
        saturate(full_up_to[section_end] - full_before[section_start], 8),
        saturate(paragraphs - paragraphs[section_start], 2),
        saturate(sections, 3),
        saturate(sections[-1] - sections, 2),
        saturate(depths, 2),
        2.0 * _IS_HEADING[previous_kinds],
        2.0 * _IS_HEADING[next_kinds],
        2.0 * _IS_ITEM[next_kinds],
        2.0 * _IS_CODE_OR_ROW[next_kinds],
        4 * _share_of_words(ngrams, int(is_heading.argmax())) if is_heading.any() else 0,
    )
    return features, np.where(sections > 0, section_start, numbers)


def _share_of_words(ngrams: Ngrams, title: int) -> Floats:
    """How much of the title each sentence repeats. Rare words count for more."""
    owners, count = ngrams.word_sentences, len(ngrams.sentence_lengths)
    in_title = np.isin(ngrams.unigrams, ngrams.unigrams[owners == title])
    words, holders = np.divmod(np.unique(ngrams.unigrams[in_title] * count + owners[in_title]), count)
    shared = np.bincount(holders, np.log((count + 1) / np.bincount(words)[words]), minlength=count)
    return shared / (shared[title] + 1e-6)

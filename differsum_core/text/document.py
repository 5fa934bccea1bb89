"""A text with its blocks and sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from os import PathLike
from typing import Any, TypeVar

import numpy as np

from differsum_core.arrays import Ints
from differsum_core.text.blocks import PROSE, Block
from differsum_core.text.language import is_english, language_of
from differsum_core.text.layout import find_blocks
from differsum_core.text.sentences import split_sentences
from differsum_core.text.structure import complete, read_plain_marks
from differsum_core.text.words import WORD, Span

# Together, these keep a document under 4 GB of memory.
MAX_CHARACTERS, MAX_WORDS, MAX_LINES, MAX_SENTENCES = 5_000_000, 1_500_000, 600_000, 100_000
_UNNAMED = "The document"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Document:
    """A text and its structure. `differsum.read` makes one from a file, and `Document.of` from a string.

    Attributes:
        text: What every offset points into.
        blocks: Its paragraphs, headings and other blocks, in order.
        spans: The start and end of each sentence.
    """

    text: str
    blocks: list[Block]
    spans: list[Span]

    def __repr__(self) -> str:
        return f"<Document {self.text[:40]!r}: {len(self.blocks):,} blocks, {len(self.spans):,} sentences>"

    @cached_property
    def sentences(self) -> list[str]:
        """The text of each sentence."""
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def sentence_blocks(self) -> Ints:
        """The number of the block in which each sentence starts."""
        starts = [block.start for block in self.blocks]
        return np.searchsorted(starts, [start for start, _ in self.spans], side="right") - 1

    @cached_property
    def is_english(self) -> bool:
        """Whether it seems to be in English. Its prose decides, since code and tables say little of a language."""
        prose = " ".join(self.text[block.start : block.end] for block in self.blocks if block.kind in PROSE)
        return is_english(prose or self.text)

    def block_of(self, sentence: int) -> Block:
        """The block in which the sentence with this index starts."""
        return self.blocks[self.sentence_blocks[sentence]]

    def place_of(self, sentence: int) -> dict[str, Any]:
        """Whichever of a sentence's `page`, `section`, `time` and `speaker` are known."""
        block = self.block_of(sentence)
        place = {
            "page": block.page,
            "section": list(block.section) or None,
            "time": block.time,
            "speaker": block.speaker,
        }
        return {name: value for name, value in place.items() if value is not None}

    def opening(self, sentences: int) -> "Document":
        """The document with only its first sentences."""
        return Document(self.text, self.blocks, self.spans[:sentences])

    @classmethod
    def of(cls, document: Any, name: str = _UNNAMED) -> "Document":
        """Finds a text's blocks and sentences.

        Args:
            document: A string, or `{"sentences": [...]}`. A `Document` is returned as it is.
            name: What error messages call it.

        Returns:
            The document. Given sentences, its `text` is those joined by single spaces.

        Raises:
            TypeError: It is none of those kinds.
            ValueError: It has too many characters, words, lines or sentences.
        """
        if isinstance(document, Document):
            return document
        if isinstance(document, str):
            return cls.of_blocks(document, plain_blocks(document, name), name)
        if isinstance(document, Mapping) and "sentences" in document:
            return cls._of_sentences(document["sentences"], name)
        if all(hasattr(document, field) for field in ("text", "blocks", "spans")):  # remote code has its own class
            return cls(document.text, document.blocks, document.spans)
        found = f"a mapping of {list(document)}" if isinstance(document, Mapping) else type(document).__name__
        raise TypeError(f'{name} must be a string, a Path, a Document or {{"sentences": [...]}}, not {found}.')

    @classmethod
    def of_blocks(cls, text: str, blocks: list[Block], name: str = _UNNAMED) -> "Document":
        """Completes the blocks' structure, and splits them into sentences."""
        check_words([text], name)
        language = language_of(text)
        spans = (span for passage in _passages(blocks) for span in split_sentences(text, *passage, language))
        document = cls(text, blocks, within_limit(spans, name))
        complete(text, blocks)
        return document

    @classmethod
    def _of_sentences(cls, sentences: Any, name: str) -> "Document":
        is_list = hasattr(sentences, "__len__") and not isinstance(sentences, str | Mapping | set)
        if not is_list or not all(isinstance(sentence, str) for sentence in sentences):
            raise TypeError(f'{name}\'s "sentences" must be a list of strings.')
        check_size(sum(map(len, sentences)) + len(sentences) - 1, name)
        check_words(sentences, name)
        starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
        spans = within_limit(((start, start + len(own)) for own, start in zip(sentences, starts, strict=False)), name)
        text, blocks = " ".join(sentences), [Block(*span) for span in spans]
        read_plain_marks(text, blocks)
        complete(text, blocks)
        return cls(text, blocks, spans)


DocumentInput = str | PathLike[str] | Mapping[str, Sequence[str]] | Document


def plain_blocks(text: str, name: str = _UNNAMED) -> list[Block]:
    check_size(len(text), name)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise ValueError(f"{name} has over {MAX_LINES:,} lines, which is the limit. Summarize it in parts.")
    blocks = within_limit((Block(*span) for span in find_blocks(text)), name)
    read_plain_marks(text, blocks)
    return blocks


def check_size(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise ValueError(
            f"{name} has {characters:,} characters, and the limit is {MAX_CHARACTERS:,}. Summarize it in parts."
        )


def check_words(texts: Sequence[str], name: str) -> None:
    """Memory goes by words, and in an unspaced script every letter is one."""
    words = (word for text in texts for word in WORD.finditer(text))
    if sum(map(len, texts)) > MAX_WORDS and next(islice(words, MAX_WORDS, None), None):
        raise ValueError(f"{name} has over {MAX_WORDS:,} words, which is the limit. Summarize it in parts.")


def within_limit(sentences: Iterable[Item], name: str) -> list[Item]:
    """Lists sentences, or blocks that hold at least one each, and stops as soon as there are too many."""
    taken = list(islice(sentences, MAX_SENTENCES + 1))
    if len(taken) > MAX_SENTENCES:
        raise ValueError(f"{name} has over {MAX_SENTENCES:,} sentences, which is the limit. Summarize it in parts.")
    return taken


def _passages(blocks: Sequence[Block]) -> Iterator[Span]:
    """Each block, with those that continue it."""
    start = 0
    for number, block in enumerate(blocks, 1):
        start = start if block.continues else block.start
        if number == len(blocks) or not blocks[number].continues:
            yield start, block.end

"""A text with its sentences, from whatever a user may pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from differsum_core.text.sentences import Span, split_sentences

MAX_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Document:
    """A text and its sentences."""

    text: str
    spans: list[Span]

    @cached_property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @classmethod
    def of(cls, document: Any, name: str = "The document") -> "Document":
        """Checks and splits a user's input. Errors call it by `name`."""
        if isinstance(document, Document):
            return document
        if isinstance(document, str):
            _check_size(len(document), name)
            return cls(document, split_sentences(document))
        if not (isinstance(document, Mapping) and "sentences" in document):
            found = f"a mapping of {list(document)}" if isinstance(document, Mapping) else type(document).__name__
            raise TypeError(f'{name} must be a string or {{"sentences": [...]}}, not {found}.')
        sentences = document["sentences"]
        is_list = hasattr(sentences, "__len__") and not isinstance(sentences, str | Mapping | set)
        if not is_list or not all(isinstance(sentence, str) for sentence in sentences):
            raise TypeError(f'{name}\'s "sentences" must be a list of strings.')
        _check_size(sum(map(len, sentences)) + len(sentences) - 1, name)
        starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
        spans = [(start, start + len(sentence)) for sentence, start in zip(sentences, starts, strict=False)]
        return cls(" ".join(sentences), spans)


DocumentInput = str | Mapping[str, Sequence[str]] | Document


def _check_size(size: int, name: str) -> None:
    if size > MAX_CHARACTERS:
        raise ValueError(f"{name} has {size:,} characters, and the limit is {MAX_CHARACTERS:,}. Summarize it in parts.")

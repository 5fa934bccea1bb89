"""Several documents laid end to end, so that one summary can be chosen from all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from differsum_core.arrays import Ints, occurrence_ranks
from differsum_core.text.document import Document, check_size, check_words, within_limit

GROUP_NAME, _GAP = "The group of documents", "\n\n"


@dataclass(frozen=True, eq=False)
class Group:
    """
    Attributes:
        documents: In an order that depends on their text alone, so the order given never changes a choice.
        numbers: Each one's place in the order given.
    """

    documents: Sequence[Document]
    numbers: Sequence[int]

    @classmethod
    def of(cls, given: Iterable[Document]) -> "Group":
        """Stops reading as soon as the documents pass a limit together."""
        documents, characters = [], 0
        for document in given:
            documents.append(document)
            check_size(characters := characters + len(document.text), GROUP_NAME)
        check_words([document.text for document in documents] if len(documents) > 1 else [], GROUP_NAME)
        within_limit((span for document in documents for span in document.spans), GROUP_NAME)
        numbers = sorted(range(len(documents)), key=lambda number: (documents[number].text, documents[number].spans))
        return cls([documents[number] for number in numbers] or [Document.of("")], numbers or [0])

    @property
    def characters(self) -> int:
        return sum(len(document.text) for document in self.documents)

    @cached_property
    def joined(self) -> Document:
        if len(self.documents) == 1:
            return self.documents[0]
        blocks, spans, shift = [], [], 0
        for document in self.documents:
            blocks += [replace(block, start=block.start + shift, end=block.end + shift) for block in document.blocks]
            spans += [(start + shift, end + shift) for start, end in document.spans]
            shift += len(document.text) + len(_GAP)
        return Document(_GAP.join(document.text for document in self.documents), blocks, spans)

    @cached_property
    def owners(self) -> Ints:
        """For each sentence of `joined`, its document's place in `documents`."""
        return np.repeat(np.arange(len(self.documents)), [len(document.spans) for document in self.documents])

    @cached_property
    def own_indices(self) -> Ints:
        """For each sentence of `joined`, its index within its own document."""
        return occurrence_ranks(self.owners)

"""A user's inputs as documents, and those as batches."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Set, Sized
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, TypeVar

from differsum_core.text.document import Document

_LONGEST_PATH = 1024

Prepared = TypeVar("Prepared")


def document_of(source: Any, name: str = "The document") -> Document:
    """A path is read. A string is always text."""
    if isinstance(source, os.PathLike):
        try:
            # By name, because the readers and their libraries do not travel with a saved folder.
            files = import_module("differsum_core.reading.files")
        except ModuleNotFoundError as error:
            raise TypeError(
                f"{name} is a path, and reading files needs the differsum package. Give its text."
            ) from error
        source = files.read(source)
    elif isinstance(source, str) and len(source) <= _LONGEST_PATH and os.path.isfile(source):
        warnings.warn(f"A string is summarized as text. To read the file, pass Path({source!r}).", stacklevel=2)
    return Document.of(source, name)


def documents_in(inputs: Any) -> Iterable[Document]:
    """A list for one document or a collection, and an iterator for a stream."""
    is_indexed = hasattr(inputs, "__getitem__") and isinstance(inputs, Sized)  # as a torch dataset is
    if isinstance(inputs, str | bytes | bytearray | Mapping) or not (isinstance(inputs, Iterable) or is_indexed):
        return [document_of(inputs)]
    if isinstance(inputs, Set):
        raise TypeError("A set has no order to return results in. Give a list.")
    if hasattr(inputs, "columns"):
        raise TypeError(f'Give one column of the {type(inputs).__name__}, such as table["text"].')
    items = inputs if isinstance(inputs, Iterable) else (inputs[index] for index in range(len(inputs)))
    documents = (document_of(item, f"Document {number}") for number, item in enumerate(items))
    # A list is read whole, so that a bad last item does not waste the model's work on the rest.
    return list(documents) if isinstance(inputs, Sized) else documents


def batches_of(
    documents: Iterable[Document], most_documents: int, most_characters: int | None
) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    try:
        for document in documents:
            batch.append(document)
            characters += len(document.text)
            if len(batch) == most_documents or (most_characters and characters >= most_characters):
                yield batch
                batch, characters = [], 0
    except Exception:
        if batch:
            yield batch  # a stream cannot be read again, so what came before its fault is delivered first
        raise
    if batch:
        yield batch


def prefetched(prepare: Callable[[list[Document]], Prepared], batches: Iterator[list[Document]]) -> Iterator[Prepared]:
    """`map`, with a thread that works one batch ahead. A cursor may feed `batches`, so this thread reads it."""
    with ThreadPoolExecutor(1) as worker:
        futures = (worker.submit(prepare, batch) for batch in batches)
        current = next(futures, None)
        while current is not None:
            try:
                upcoming = next(futures, None)
            except Exception:
                yield current.result()
                raise
            yield current.result()
            current = upcoming

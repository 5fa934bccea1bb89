"""What one result is made from: a document or several, and perhaps a query."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from differsum_core.text.document import Document, DocumentInput, check_size
from differsum_core.text.groups import GROUP_NAME, Group
from differsum_core.text.words import WORD

MAX_QUERY_CHARACTERS = 2000
_LONGEST_PATH = 1024
_CONTENT_KEYS = ("text", "sentences", "documents")

JobInput = DocumentInput | Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    group: Group
    query: str | None = None
    names_documents: bool = False  # whether the result's sentences say which document they are from


class JobReader:
    """Makes jobs of a user's inputs. Neighbours with the same text or path share a group, which is then read once."""

    def __init__(self, query: str | None, check: Callable[[str | None, bool], None]) -> None:
        """`query` is for inputs with none of their own. `check(query, is_group)` raises if a job cannot be served."""
        self._query, self._check = query, check
        self._latest: tuple[Any, Group] | None = None

    def __call__(self, source: Any, name: str = "The document") -> Job:
        if not isinstance(source, Mapping):
            return Job(self._group([source], [name]), self._query)
        keys = [key for key in _CONTENT_KEYS if key in source]
        if "sentences" in keys:  # a row may hold its text beside its sentences
            keys = [key for key in keys if key != "text"]
        if len(keys) != 1:
            raise TypeError(f"{name} must have one of the keys {_CONTENT_KEYS}, and has {list(source)}.")
        query = checked_query(source.get("query"), f"{name}'s query") or self._query
        self._check(query, keys == ["documents"])
        content = source[keys[0]]
        if keys != ["documents"]:
            return Job(self._group([content if keys == ["text"] else {"sentences": content}], [name]), query)
        if isinstance(content, str | bytes | Mapping | set) or not hasattr(content, "__len__"):
            raise TypeError(f'{name}\'s "documents" must be a list, not {type(content).__name__}.')
        return Job(self._group(list(content), [f"{name}, part {n}," for n in range(len(content))]), query, True)

    def _group(self, sources: list[Any], names: Sequence[str]) -> Group:
        key = list(map(_key_of, sources))
        if self._latest is None or self._latest[0] != key:
            if len(sources) > 1:
                check_size(sum(len(source) for source in sources if isinstance(source, str)), GROUP_NAME)
            self._latest = key, Group.of(map(document_of, sources, names))
        return self._latest[1]


def _key_of(source: Any) -> Any:
    """Equal only for sources that give the same document. A stream may change a list or a file between two items."""
    if isinstance(source, os.PathLike) and os.path.isfile(source):
        return source, os.stat(source).st_mtime_ns, os.stat(source).st_size
    if isinstance(source, Mapping) and isinstance(source.get("sentences"), list | tuple):
        return list(source["sentences"])
    return source if isinstance(source, str) or hasattr(source, "spans") else object()


def checked_query(query: Any, name: str = "query") -> str | None:
    if query is None:
        return None
    if not isinstance(query, str):
        raise TypeError(
            f"{name} must be a string, not {type(query).__name__}. "
            'For several, give a list of {"text": ..., "query": ...}.'
        )
    if len(query) > MAX_QUERY_CHARACTERS:
        raise ValueError(f"{name} has {len(query):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}.")
    if not WORD.search(query):
        raise ValueError(f"{name} has no words. For a plain summary, leave it out.")
    return query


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

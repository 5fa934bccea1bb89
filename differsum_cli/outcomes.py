"""A summary or a failure for each source."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from differsum_core.network.engine import Progress
from differsum_core.reading.tables import query_input
from differsum_core.text.blocks import HEADINGS
from differsum_core.text.document import Document, check_size
from differsum_core.text.groups import GROUP_NAME

from .failures import describe
from .models import Models
from .sources import Source
from .writers import Summarized

Outcome = Summarized | str  # a summary, or what went wrong


@dataclass(frozen=True)
class _Read:
    source: Source
    document: Document
    query: str | None


@dataclass(frozen=True)
class Work:
    args: argparse.Namespace
    models: Models
    progress: Progress = None

    def each(self, sources: list[Source]) -> list[Outcome]:
        """An outcome for each source, in order."""
        read = list(map(self._read, sources))
        outcomes: dict[int, Outcome] = {}
        by_model: dict[str, dict[int, _Read]] = {}
        for place, own in enumerate(read):
            if isinstance(own, str):
                outcomes[place] = own
            else:
                by_model.setdefault(self.models.name_for([own.document], own.query), {})[place] = own
        for model, batch in by_model.items():
            results = self._summarize(model, [{"text": own.document, "query": own.query} for own in batch.values()])
            for (place, own), result in zip(batch.items(), results, strict=True):
                record = {"source": own.source.path, **own.source.place, "model": model}
                outcomes[place] = _summarized(own.source.name, record, result, [own])
        return [outcomes[place] for place in range(len(sources))]

    def together(self, sources: Iterator[Source]) -> Iterator[Outcome]:
        """A failure for each source that cannot be read, and then one summary of the rest."""
        read, characters = [], 0
        for own in map(self._read, sources):
            if isinstance(own, str):
                yield own
            else:
                read.append(own)
                check_size(characters := characters + len(own.document.text), GROUP_NAME)
        if read:
            documents = [own.document for own in read]
            model = self.models.name_for(documents, self.args.query)
            (result,) = self._summarize(model, [{"documents": documents}])
            name = read[0].source.name + f" and {len(read) - 1:,} more" * (len(read) > 1)
            named = [{"source": own.source.path, **own.source.place} for own in read]
            yield _summarized(name, {"source": name, "documents": named, "model": model}, result, read)

    def _read(self, source: Source) -> _Read | str:
        try:
            query = query_input(source.query, "its query") or self.args.query
            return _Read(source, Document.of(source.load(), "it"), query)
        except Exception as error:  # each format's library has errors of its own
            return f"{source.name}: {describe(error, 'documents')}"

    def _summarize(self, model: str, inputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
        wants_all = self.args.all_sentences or self.args.format == "html"
        return self.models.summarizer(model)(inputs, return_all_sentences=wants_all, progress=self.progress)


def _summarized(name: str, record: dict[str, Any], result: dict[str, Any], read: list[_Read]) -> Summarized:
    record = record | ({"query": read[0].query} if read[0].query else {}) | result
    if "all_sentences" in result:
        for entry, own in zip(record.get("documents", [record]), read, strict=True):
            entry["text"] = own.document.text
    headings = [
        [(block.start, block.end, len(block.section)) for block in own.document.blocks if block.kind in HEADINGS]
        for own in read
    ]
    return Summarized(name, record, [own.source.name for own in read], headings)

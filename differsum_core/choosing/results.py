"""A scored job's summary, as the dict that users get."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from differsum_core.choosing.answers import answer
from differsum_core.choosing.budgets import Budget
from differsum_core.choosing.options import Options
from differsum_core.choosing.outline import outline
from differsum_core.choosing.scores import ScoredDocument, sigmoid
from differsum_core.choosing.selection import select
from differsum_core.jobs import Job
from differsum_core.settings import ModelSettings

Result = dict[str, Any]


@dataclass(frozen=True)
class ScoredJob:
    job: Job
    document: ScoredDocument


def build_result(done: ScoredJob, options: Options, config: ModelSettings) -> Result:
    job, scored = done.job, done.document
    group, scores = job.group, sigmoid(scored.logits).tolist()

    def entry(sentence: int) -> Result:
        owner, index = group.owners[sentence], int(group.own_indices[sentence])
        document = group.documents[owner]
        start, end = document.spans[index]
        found = {"index": index, "text": document.text[start:end], "start": start, "end": end}
        found |= {"score": scores[sentence]} | ({"document": group.numbers[owner]} if job.names_documents else {})
        return found | document.place_of(index)

    def entries(chosen: Iterable[int]) -> list[Result]:
        return sorted(map(entry, chosen), key=lambda found: (found.get("document"), found["index"]))

    parts: Iterable[tuple[str | None, list[int]]] = []
    if scores and options.by_section:
        parts = outline(scored, options, config)
    elif scores:
        parts = [(None, answer(scored, options) if job.query else select(scored, options, config))]
    sections: list[Result] = [{"heading": heading, "sentences": entries(chosen)} for heading, chosen in parts]
    sentences = [sentence for section in sections for sentence in section["sentences"]]
    if options.budget:
        sentences = _within(sentences, options.budget)
    result = {"summary_text": " ".join(sentence["text"] for sentence in sentences), "sentences": sentences}
    if options.by_section:
        result["sections"] = sections
    if options.return_all_sentences:
        result["all_sentences"] = entries(range(len(scores)))
    return result


def _within(sentences: list[Result], budget: Budget) -> list[Result]:
    """Drops the weakest sentences until the rest fit when joined, and shortens a last one that does not."""
    while len(sentences) > 1 and not budget.holds([sentence["text"] for sentence in sentences]):
        sentences.remove(min(sentences, key=lambda sentence: sentence["score"]))
    if len(sentences) != 1:
        return sentences
    (only,) = sentences
    if (span := budget.shortened(only["text"])) is None:
        return []
    start, end = span
    return [only | {"text": only["text"][start:end], "start": only["start"] + start, "end": only["start"] + end}]

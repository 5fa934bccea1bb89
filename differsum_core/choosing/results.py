"""A scored document's summary, as the dict that users get."""

from collections.abc import Iterable
from typing import Any

from differsum_core.choosing.options import Options
from differsum_core.choosing.outline import outline
from differsum_core.choosing.scores import ScoredDocument, sigmoid
from differsum_core.choosing.selection import select
from differsum_core.settings import ModelSettings
from differsum_core.text.words import WORD, word_spans

Result = dict[str, Any]


def build_result(scored: ScoredDocument, options: Options, config: ModelSettings) -> Result:
    document, scores = scored.source, sigmoid(scored.logits).tolist()

    def entry(index: int, max_words: int | None = None) -> dict[str, Any]:
        start, end = _shorten(document.text, *document.spans[index], max_words)
        found = {"index": index, "text": document.text[start:end], "start": start, "end": end, "score": scores[index]}
        return found | document.place_of(index)

    parts: Iterable[tuple[str | None, list[int]]] = []
    if document.spans and options.by_section:
        parts = outline(scored, options, config)
    elif document.spans:
        parts = [(None, select(scored, options.length, options.selection, config))]
    sections: list[Result] = [
        {"heading": heading, "sentences": [entry(index, options.length.max_words) for index in chosen]}
        for heading, chosen in parts
    ]
    sentences = [sentence for section in sections for sentence in section["sentences"]]
    result = {"summary_text": " ".join(sentence["text"] for sentence in sentences), "sentences": sentences}
    if options.by_section:
        result["sections"] = sections
    if options.return_all_sentences:
        result["all_sentences"] = [entry(index) for index in range(len(document.spans))]
    return result


def _shorten(text: str, start: int, end: int, max_words: int | None) -> tuple[int, int]:
    """A sentence that does not fit is cut to `max_words`, from its first real word."""
    if max_words is None or len(words := word_spans(text[start:end])) <= max_words:
        return start, end
    first = next((place for place, (a, b) in enumerate(words) if WORD.search(text, start + a, start + b)), 0)
    kept = words[first : first + max_words]
    return start + kept[0][0], start + kept[-1][1]

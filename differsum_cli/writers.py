"""Summaries as plain text, JSON Lines, or one self-contained page."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import jinja2

from differsum_core.reading.decoding import without_control_codes


@dataclass(frozen=True)
class Summarized:
    name: str
    origin: dict[str, Any]
    text: str
    result: dict[str, Any]


def write_text(summaries: Iterable[Summarized], output: IO[str], with_names: bool) -> None:
    for number, summary in enumerate(summaries):
        if with_names:
            print("\n" * bool(number) + f"==> {without_control_codes(summary.name)} <==", file=output)
        for sentence in summary.result["sentences"]:
            print(*without_control_codes(sentence["text"]).split(), file=output)
        output.flush()


def write_json_lines(summaries: Iterable[Summarized], output: IO[str]) -> None:
    for summary in summaries:
        record = summary.origin | summary.result
        if "all_sentences" in record:
            record["text"] = summary.text
        # ASCII, so that no reader mistakes a separator inside the text for the end of a line.
        print(json.dumps(record, default=str), file=output, flush=True)


def write_page(summaries: Iterable[Summarized], output: IO[str]) -> None:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    output.writelines(template.generate(summaries=summaries, pieces=_pieces))


def _pieces(summary: Summarized) -> Iterator[dict[str, Any]]:
    """The whole text in order: gaps, chosen spans, and other sentences shaded against the best score."""
    chosen = {sentence["index"]: sentence for sentence in summary.result["sentences"]}
    best = max((sentence["score"] for sentence in summary.result["all_sentences"]), default=0) or 1
    place = 0
    for sentence in summary.result["all_sentences"]:
        shown = chosen.get(sentence["index"], sentence)
        yield {"text": summary.text[place : shown["start"]]}
        yield {**shown, "is_chosen": shown is not sentence, "shade": sentence["score"] / best}
        place = shown["end"]
    yield {"text": summary.text[place:]}

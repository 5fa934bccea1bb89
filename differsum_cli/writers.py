"""Summaries as plain text, JSON, CSV, or one self-contained page."""

import csv
import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import jinja2

from differsum_core.reading.decoding import without_control_codes

CSV_COLUMNS = ("source", "row", "id", "summary_text")
PAGE_TEMPLATE = Path(__file__).with_name("page.html")
_FORMULA_OPENERS = tuple("=+-@＝＋－＠")


@dataclass(frozen=True)
class Summarized:
    name: str
    record: dict[str, Any]  # the pipeline's result, with where the document came from
    names: list[str]  # of each of its documents
    headings: list[list[tuple[int, int, int]]]  # in each document, every heading's start, end and depth


def one_line(text: str) -> str:
    """Safe to show in a terminal."""
    return " ".join(without_control_codes(text).split())


def citation(summary: Summarized, sentence: dict[str, Any], with_place: bool = True) -> str:
    parts = [summary.names[sentence["document"]]] if "document" in sentence else []
    if not with_place:
        return "".join(parts)
    parts += [f"p. {sentence['page']}"] if "page" in sentence else []
    if "time" in sentence:
        minutes, seconds = divmod(int(sentence["time"]), 60)
        parts.append(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removeprefix("0:"))
    parts += filter(None, [sentence.get("speaker"), " > ".join(sentence.get("section", ()))])
    return ", ".join(parts)


def sections_of(summary: Summarized) -> list[dict[str, Any]]:
    return summary.record.get("sections") or [{"heading": None, "sentences": summary.record["sentences"]}]


def write_text(summaries: Iterable[Summarized], output: IO[str], with_names: bool, with_citations: bool) -> None:
    for number, summary in enumerate(summaries):
        if with_names:
            print("\n" * bool(number) + f"==> {one_line(summary.name)} <==", file=output)
        for place, section in enumerate(sections_of(summary)):
            if section["heading"]:
                print("\n" * bool(place) + f"# {one_line(section['heading'])}", file=output)
            for sentence in section["sentences"]:
                source = citation(summary, sentence, with_citations)
                print(one_line(sentence["text"] + f" [{source}]" * bool(source)), file=output)
        output.flush()


def write_json_lines(summaries: Iterable[Summarized], output: IO[str]) -> None:
    for summary in summaries:
        # ASCII, so that no reader mistakes a separator inside the text for the end of a line.
        print(json.dumps(summary.record, allow_nan=False), file=output, flush=True)


def write_json(summaries: Iterable[Summarized], output: IO[str]) -> None:
    output.write("[")
    for number, summary in enumerate(summaries):
        output.write("," * bool(number) + "\n" + json.dumps(summary.record, allow_nan=False))
    output.write("\n]\n")


def write_csv(summaries: Iterable[Summarized], output: IO[str]) -> None:
    output.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.writer(output, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(CSV_COLUMNS)
    writer.writerows([_inert(summary.record.get(name)) for name in CSV_COLUMNS] for summary in summaries)


def _inert(cell: Any) -> Any:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.startswith(_FORMULA_OPENERS) else text


def write_page(summaries: Iterable[Summarized], output: IO[str]) -> None:
    def finalize(value: Any) -> Any:
        return without_control_codes(value) if isinstance(value, str) else value

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=finalize)
    template = environment.from_string(PAGE_TEMPLATE.read_text(encoding="utf-8"))
    output.writelines(
        template.generate(summaries=summaries, pieces=_pieces, citation=citation, sections_of=sections_of)
    )


def _pieces(summary: Summarized, document: int) -> Iterator[dict[str, Any]]:
    """A document's whole text in order: gaps, chosen spans, and other sentences shaded against the best score."""
    record = summary.record
    text = record.get("documents", [record])[document]["text"]
    sentences, taken = (_of_document(record[name], document) for name in ("all_sentences", "sentences"))
    chosen = {sentence["index"]: sentence for sentence in taken}
    # Where nothing bears on a query, nothing should look as if it did.
    best = (
        max((sentence["score"] for sentence in record["sentences"] + sentences), default=0) * bool(record["sentences"])
        or 1
    )
    headings, place = summary.headings[document][::-1], 0
    for sentence in sentences:
        shown = chosen.get(sentence["index"], sentence)
        while headings and headings[-1][1] <= shown["start"]:
            headings.pop()
        depth = headings[-1][2] if headings and headings[-1][0] <= shown["start"] else 0
        yield {"text": text[place : shown["start"]]}
        yield {**shown, "is_chosen": shown is not sentence, "shade": sentence["score"] / best, "depth": depth}
        place = shown["end"]
    yield {"text": text[place:]}


def _of_document(sentences: list[dict[str, Any]], document: int) -> list[dict[str, Any]]:
    start, end = (
        bisect_left(sentences, own, key=lambda one: one.get("document", 0)) for own in (document, document + 1)
    )
    return sentences[start:end]

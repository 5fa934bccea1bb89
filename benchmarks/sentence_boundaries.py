"""Boundary F1 of our splitter beside plain `sentencex`.

    python benchmarks/sentence_boundaries.py ewt.jsonl gum.jsonl de.jsonl

Each line of a file has `text`, and the gold sentences' `spans`. A document's end is not a boundary.
`sentencex` is told the language: a file's two-letter name, or else English. Ours is not told.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import sentencex

from differsum_core.text.document import Document


def plain_ends(language: str, text: str) -> list[int]:
    found = sentencex.get_sentence_boundaries(language, text)
    return [piece["start_index"] + len(piece["text"].rstrip()) for piece in found if piece["text"].strip()]


def our_ends(text: str) -> list[int]:
    return [end for _, end in Document.of(text).spans]


def boundary_f1(documents: list[dict[str, Any]], find_ends: Callable[[str], list[int]]) -> float:
    hits = total = 0
    for document in documents:
        last = {len(document["text"].rstrip())}
        gold, found = {end for _, end in document["spans"]} - last, set(find_ends(document["text"])) - last
        hits += len(gold & found)
        total += len(gold) + len(found)
    return 2 * hits / total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for path in parser.parse_args().files:
        documents = [json.loads(line) for line in path.read_bytes().splitlines()]
        language = path.stem if len(path.stem) == 2 else "en"
        plain, ours = boundary_f1(documents, partial(plain_ends, language)), boundary_f1(documents, our_ends)
        print(f"{path.name}: {len(documents)} documents, sentencex {plain:.3f}, DifferSum {ours:.3f}")


if __name__ == "__main__":
    main()

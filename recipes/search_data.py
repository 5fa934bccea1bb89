"""Draws the training set of both checkpoints' last stage: documents, each with its questions.

    python recipes/search_data.py CORPORA data

CORPORA holds the folders that model_card.md describes.
"""

import argparse
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bundled_data import Row, save
from datasets import Dataset, Features, Json, List, Value

from differsum.corpora import load_corpus
from differsum.questions import Question
from differsum_core.network.labels import ReferenceOverlap
from differsum_core.reading.files import read_stream
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document

FEATURES = Features(
    article=Json(),
    file=Value("binary"),
    suffix=Value("string"),
    questions=List({"query": Value("string"), "answers": List(Value("string"))}),
    weight=Value("float32"),
)
# The most documents that each split gives, and their weight against a real document's.
CORPORA = {
    "selqa": ({"train": 2000, "validation": 200}, 0.5),
    "squad_sentences": ({"train": 200, "validation": 30}, 3.0),
    "qmsum_query": ({"train": 50, "validation": 6}, 1.5),
    "squality_query": ({"train": 25, "validation": 4}, 1.5),
}
ANSWERS_OF_A_SUMMARY = 12
EXCERPT_SENTENCES, EXCERPT_WEIGHT = [(1, 4), (5, 12)], 0.4


def answers_of(row: Row, sentences: list[str]) -> list[str]:
    """The labelled sentences. Where a summary is the answer, the oracle's, among any that are labelled."""
    places = [place for place, label in enumerate(row.get("labels") or [1] * len(sentences)) if label]
    if row.get("labels") and "title" in row:
        return [sentences[place] for place in places]
    candidates = [sentences[place] for place in places]
    references = row.get("references") or [row["highlights"]]
    oracles = (ReferenceOverlap(candidates, one).greedy(limit=ANSWERS_OF_A_SUMMARY) for one in references)
    return [candidates[place] for place in sorted({place for oracle in oracles for place in oracle})]


def grouped_rows(rows: Dataset, most: int, weight: float) -> Iterator[Row]:
    """A row for each distinct document, so that it is read once for all its questions."""
    asked = defaultdict(list)
    for row in rows:
        asked[json.dumps(row["article"])].append(row)
    articles = list(asked)
    for number in np.sort(np.random.default_rng(0).permutation(len(articles))[:most]):
        own = asked[articles[number]]
        sentences = Document.of(document_input(own[0]["article"], "article")).sentences
        questions = [{"query": row["query"], "answers": answers_of(row, sentences)} for row in own]
        yield {"article": articles[number], "questions": [one for one in questions if one["answers"]], "weight": weight}


def excerpt_rows(rows: list[Row], random: np.random.Generator) -> Iterator[Row]:
    """Short passages round each answer, such as a retriever gives."""
    for row in (row for row in rows if row["questions"]):
        document = read_stream(io.BytesIO(row["file"]), f"file{row['suffix']}")
        for question in row["questions"]:
            answers = np.flatnonzero(Question(**question).labels(document))
            for fewest, most in EXCERPT_SENTENCES if len(answers) else ():
                size = random.integers(fewest, most + 1)
                first = max(0, random.choice(answers) - random.integers(size))
                spans = document.spans[first : first + size]
                text = document.text[spans[0][0] : spans[-1][1]]
                yield {"article": json.dumps(text), "questions": [question], "weight": EXCERPT_WEIGHT}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    def table(split: str) -> Dataset:
        rows = [row | {"weight": 1.0} for row in load_corpus(str(args.corpora / "real_documents"), None, [])[split]]
        rows += list(excerpt_rows(rows, np.random.default_rng(0)))
        for name, (counts, weight) in CORPORA.items():
            rows += grouped_rows(
                load_corpus(str(args.corpora / "query" / name), None, [])[split], counts[split], weight
            )
        return Dataset.from_list([{name: row.get(name) for name in FEATURES} for row in rows], FEATURES)

    save(args.output / "search", table("train"), table("validation"))


if __name__ == "__main__":
    main()

"""Seconds for typical jobs, through the pipeline, remote code and the command, with each bundled checkpoint.

    python benchmarks/interfaces.py CORPUS

The inputs are made from CORPUS's test articles. Each is timed once, in a process that has read none of the others
but the sample. The command's time includes its start-up. Remote code cannot read a PDF, so it gets the text.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from fpdf import FPDF
from transformers import pipeline

import differsum
from differsum.corpora import load_corpus
from differsum_core.bundled import checkpoint_of

QUERY = "What did the police say?"
PAGES, BOOK_WORDS, ROWS, ROW_WORDS = 100, 200_000, 10_000, 50
IN_PYTHON = """
import json, os, sys, time
from pathlib import Path
started = time.perf_counter()
model, is_remote, sample, jobs = json.loads(sys.stdin.read())
if not is_remote:
    import differsum
from transformers import pipeline
summarize = pipeline("extractive-summarization", model=model, trust_remote_code=is_remote, device="cpu")
summarize(sample)
print(time.perf_counter() - started)
for inputs, path in jobs:
    summarize.document_processor = type(summarize.document_processor)(summarize.tokenizer, summarize.model.config)
    summarize(sample)
    started = time.perf_counter()
    summarize(Path(path) if path and not is_remote else inputs)
    print(time.perf_counter() - started)
"""

Job = tuple[Any, list[str]]  # the pipeline's input, and the command's arguments


def write_pdf(articles: list[str], path: Path) -> None:
    pdf = FPDF()
    pdf.set_font("Times", size=11)
    pdf.add_page()
    for article in articles:
        if pdf.page < PAGES:
            pdf.multi_cell(0, 5, article.encode("latin-1", "ignore").decode("latin-1"), new_x="LMARGIN")
            pdf.ln()
    pdf.output(str(path))


def make_jobs(articles: list[str], folder: Path) -> dict[str, Job]:
    def saved(name: str, text: str) -> str:
        (folder / name).write_text(text, encoding="utf-8")
        return str(folder / name)

    words = "\n\n".join(articles).split(" ")
    paragraph, book, stream = " ".join(words[:80]), " ".join(words[:BOOK_WORDS]), cycle(" ".join(words).split())
    rows = [" ".join(islice(stream, ROW_WORDS)) for _ in range(ROWS)]
    write_pdf(articles, folder / "report.pdf")
    ten = [saved(f"{number}.txt", article) for number, article in enumerate(articles[2:12])]
    return {
        "A paragraph": (paragraph, [saved("paragraph.txt", paragraph)]),
        "A news story": (articles[1], [saved("story.txt", articles[1])]),
        "Ten stories, with a query": (
            {"documents": articles[2:12], "query": QUERY},
            [*ten, "--together", "--query", QUERY],
        ),
        f"A {PAGES}-page PDF": (differsum.read(folder / "report.pdf").text, [str(folder / "report.pdf")]),
        f"A book of {BOOK_WORDS:,} words": (book, [saved("book.txt", book)]),
        f"{ROWS:,} rows of {ROW_WORDS} words": (
            rows,
            [saved("rows.jsonl", "".join(json.dumps({"article": row}) + "\n" for row in rows))],
        ),
    }


def in_python(model: str, is_remote: bool, jobs: dict[str, Job]) -> list[float]:
    inputs = [(given, paths[0] if paths[0].endswith(".pdf") else None) for given, paths in jobs.values()]
    request = json.dumps([model, is_remote, Path(differsum.SAMPLE_ARTICLE).read_text(), inputs])
    done = subprocess.run([sys.executable, "-c", IN_PYTHON], input=request, text=True, capture_output=True, check=True)
    return list(map(float, done.stdout.split()))


def by_command(model: str, arguments: list[str]) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "differsum_cli", "summarize", "--model", model, *arguments]
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        jobs = make_jobs(list(load_corpus(args.corpus, None, ["article"])["test"]["article"]), Path(scratch))
        columns = {}
        for name in args.models:
            copy = str(Path(scratch, "model"))
            pipeline("extractive-summarization", model=checkpoint_of(name)).save_pretrained(copy)  # type: ignore[call-overload]
            columns[f"{name}: pipeline"] = in_python(checkpoint_of(name), False, jobs)
            columns[f"{name}: remote code"] = in_python(copy, True, jobs)
            arguments = [["--sample"], *(own for _, own in jobs.values())]
            columns[f"{name}: command"] = [by_command(name, own) for own in arguments]
    print(f"| Seconds | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for row, job in enumerate(["Starting, and the sample", *jobs]):
        cells = (f"{column[row]:.3f}" if column[row] < 0.1 else f"{column[row]:.2f}" for column in columns.values())
        print(f"| {job} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

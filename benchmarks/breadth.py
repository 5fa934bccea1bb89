"""Each model's ROUGE-1 margin over the better baseline, on many kinds of text, under a word budget.

    python benchmarks/breadth.py test breadth/*

Every system gets 1.2 times the corpus's median reference, and at least 40 words. A score is the mean over a
document's references. Where a row has `documents`, the model gets them as a group, and the baselines get them joined.
With --queries, each row's query is asked, and the baseline is BM25. A corpus without the split is passed over.
"""

import argparse
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transformers import pipeline

import differsum  # noqa: F401
from differsum.corpora import load_corpus, sample_rows
from differsum.evaluation import rouge_scores
from differsum.query_evaluation import bm25_summaries
from differsum_core.bundled import checkpoint_of
from differsum_core.choosing.asides import find_headings
from differsum_core.choosing.options import Length
from differsum_core.jobs import JobReader
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams, count_words

DOCUMENTS, FEWER_DOCUMENTS = 100, {"squality_plot": 30}
NOT_COUNTED = ("realsumm",)  # it is CNN/DailyMail again


def centrality_order(ngrams: Ngrams) -> list[int]:
    """LexRank with continuous TF-IDF cosines."""
    counts = np.zeros((len(ngrams.sentence_lengths), len(ngrams.stem_numbers)), dtype=np.float32)
    np.add.at(counts, (ngrams.word_sentences, ngrams.unigrams), 1)
    vectors = counts * np.log((len(counts) + 1) / (counts > 0).sum(0), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    cosines = vectors @ vectors.T
    steps, ranks = cosines / (cosines.sum(1, keepdims=True) + 1e-9), np.ones(len(counts))
    for _ in range(50):
        ranks = 0.15 + 0.85 * ranks @ steps
    return np.argsort(-ranks, kind="stable").tolist()


def baseline(document: Document, budget: int, by_centrality: bool) -> list[str]:
    """Takes each sentence that fits, in the document's order or LexRank's. Headings are passed over."""
    ngrams = Ngrams.of(document.sentences)
    is_heading, chosen = find_headings(document, ngrams.sentence_lengths), []
    order = centrality_order(ngrams) if by_centrality else range(len(document.spans))
    for index in (index for index in order if not is_heading[index]):
        if (size := count_words(document.sentences[index])) <= budget:
            chosen.append(index)
            budget -= size
        elif chosen and not by_centrality:
            break
    return [document.sentences[index] for index in sorted(chosen)]


def rouge_1(summaries: Sequence[Sequence[str]], references: Sequence[Sequence[str]]) -> float:
    pairs = [(summary, one, 1 / len(own)) for summary, own in zip(summaries, references, strict=True) for one in own]
    repeated, flat, weights = zip(*pairs, strict=True)
    return float(np.average(rouge_scores(repeated, flat)[:, 0], weights=weights))


def load(folder: Path, split: str, has_queries: bool) -> list[dict[str, Any]]:
    """Each row, with its `joined` document, its `references`, and the model's `input`."""
    splits = load_corpus(str(folder), None, ["article", "highlights"])
    most = None if has_queries else FEWER_DOCUMENTS.get(folder.name, DOCUMENTS)
    rows = list(sample_rows(splits[split], most)) if split in splits else []
    job_of = JobReader(None, lambda *_: None)  # rows with the same text then share a document
    for row in rows:
        row["joined"] = job_of(row.get("text") or document_input(row["article"], "article")).group.joined
        row["references"] = row.get("references") or [row["highlights"]]
        row["input"] = {"documents": row["documents"]} if "documents" in row else {"text": row["joined"]}
        row["input"]["query"] = row["query"] if has_queries else None
    return rows


def budget_of(rows: Sequence[dict[str, Any]]) -> int:
    return max(40, round(1.2 * float(np.median([count_words(row["references"][0]) for row in rows]))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split")
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--queries", action="store_true")
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    args = parser.parse_args()
    models: list[Any] = [pipeline("extractive-summarization", checkpoint_of(name)) for name in args.models]  # type: ignore[call-overload]
    warnings.filterwarnings("ignore", "This checkpoint understands English only")
    names = [
        "Corpus",
        "Rows",
        "Words",
        *(["BM25"] if args.queries else ["Lead", "LexRank"]),
        *(f"{name} (margin)" for name in args.models),
    ]
    print(f"| {' | '.join(names)} |\n{'|---' * len(names)}|")
    margins = []
    for folder in args.corpora:
        if folder.name in NOT_COUNTED or not (rows := load(folder, args.split, args.queries)):
            continue
        documents, budget = [row["joined"] for row in rows], budget_of(rows)
        if args.queries:
            runs = [bm25_summaries(documents, [row["query"] for row in rows], Length(max_words=budget))]
        else:
            runs = [[baseline(own, budget, by_centrality) for own in documents] for by_centrality in (False, True)]
        for summarize in models:
            results = summarize([row["input"] for row in rows], max_words=budget)
            runs.append([[sentence["text"] for sentence in result["sentences"]] for result in results])
        scores = np.array([rouge_1(run, [row["references"] for row in rows]) for run in runs])
        baselines, ours = np.split(scores, [-len(models)])
        margins.append(ours - baselines.max())
        shown = [*(f"{score:.1f}" for score in baselines), *map("{:.1f} ({:+.1f})".format, ours, margins[-1])]
        print(f"| {folder.name} | {len(rows)} | {budget} | {' | '.join(shown)} |", flush=True)
    print(f"Mean margins over {len(margins)} corpora: {np.mean(margins, axis=0).round(2)}")


if __name__ == "__main__":
    main()

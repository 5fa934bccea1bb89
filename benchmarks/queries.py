"""Answers to questions, beside BM25 and a cross-encoder: how often one is chosen, at what cost, and what is cut.

    python benchmarks/queries.py test CORPORA

The cross-encoder runs in fp32 on the same sentences, sorted by length, and passes over headings.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import differsum  # noqa: F401
from differsum.cases import Case, cases_in
from differsum.columns import Columns
from differsum.corpora import load_corpus
from differsum.evaluation import Summary, summarize_all
from differsum.query_evaluation import answer_scores, best_within, bm25_summaries
from differsum_core.bundled import checkpoint_of
from differsum_core.choosing.asides import find_headings
from differsum_core.choosing.options import Length
from differsum_core.text.words import Ngrams

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
FILES = Columns("article", "highlights", file_column="file", questions_column="questions")
LABELLED = Columns("article", "highlights", label_column="labels", query_column="query")
TIMED_DOCUMENTS = 30


class CrossEncoder:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(CROSS_ENCODER)
        self.model = AutoModelForSequenceClassification.from_pretrained(CROSS_ENCODER).eval()

    @torch.inference_mode()
    def __call__(self, case: Case, count: int) -> Summary:
        sentences = case.document.sentences
        scores = np.zeros(len(sentences))
        for numbers in np.array_split(np.argsort(list(map(len, sentences))), -(-len(sentences) // 16)):
            texts = [sentences[number] for number in numbers]
            inputs = self.tokenizer(
                [case.query] * len(texts), texts, padding=True, truncation=True, return_tensors="pt"
            )
            scores[numbers] = self.model(**inputs).logits[:, 0]
        scores[find_headings(case.document, Ngrams.of(sentences).sentence_lengths)] = -np.inf
        return best_within(sentences, scores, Length(count))


def scores_of(cases: Sequence[Case], summaries: Sequence[Summary]) -> Any:
    return answer_scores([case.document for case in cases], [case.judge for case in cases], summaries).mean(0)


def ask(summarize: Any, cases: Sequence[Case], queries: Sequence[Any] = (), **options: Any) -> list[Summary]:
    documents, queries = [case.document for case in cases], queries or [case.query for case in cases]
    return summarize_all(summarize, documents, queries=queries, **options)


def report_answers(
    models: dict[str, Any], cross_encoder: CrossEncoder, name: str, cases: list[Case], count: int
) -> None:
    runs = [
        bm25_summaries([case.document for case in cases], [str(case.query) for case in cases], Length(count)),
        [cross_encoder(case, count) for case in cases],
        *(ask(summarize, cases, num_sentences=count) for summarize in models.values()),
    ]
    shown = " | ".join(f"{scores_of(cases, run)[0]:.1f}" for run in runs)
    print(f"| {name} | {len(cases)} | {count} | {shown} |", flush=True)


def report_trade_off(summarize: Any, cases: list[Case]) -> None:
    print("\n| Length | Has an answer | Words cut |\n|---|---|---|")
    lengths = [{"num_sentences": 1}, {}, {"max_tokens": 300}, {"ratio": 0.25}]
    for length in lengths:
        answered, kept = scores_of(cases, ask(summarize, cases, **length))  # type: ignore[arg-type]
        print(f"| {length or 'none'} | {answered:.1f} | {100 - kept:.1f} |", flush=True)
    # A case's own questions are next to it, so half the list away is another document.
    foreign = np.roll([str(case.query) for case in cases], len(cases) // 2).tolist()
    for name, queries in (("its own", []), ("another document's", foreign)):
        empty = 100 * np.mean([not summary for summary in ask(summarize, cases, queries)])
        print(f"Empty, with no length and {name} question: {empty:.1f}%")


def report_time(models: dict[str, Any], cross_encoder: CrossEncoder, cases: list[Case]) -> None:
    queries = [case.query for case in cases[:10]]

    def asking(summarize: Any, count: int) -> Callable[[Case], Any]:
        return lambda case: summarize([{"text": case.document, "query": own} for own in [case.query, *queries][:count]])

    systems = {f"{name}, queries: {count}": asking(model, count) for name, model in models.items() for count in (1, 10)}
    systems["The cross-encoder, queries: 1"] = lambda case: cross_encoder(case, 3)
    timed, seconds = cases[:: max(1, len(cases) // TIMED_DOCUMENTS)][:TIMED_DOCUMENTS], dict.fromkeys(systems, 0.0)
    for case in timed:
        for name, system in systems.items():
            started = time.perf_counter()
            system(case)
            seconds[name] += time.perf_counter() - started
    print(f"On {len(timed)} documents of {np.mean([len(case.document.text.split()) for case in timed]):.0f} words:")
    for name, total in seconds.items():
        print(f"{name}: {1000 * total / len(timed):.0f} ms a document")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--models", nargs="+", default=["default", "fast"])
    parser.add_argument("--only_time", action="store_true")
    args = parser.parse_args()
    models = {name: pipeline("extractive-summarization", checkpoint_of(name)) for name in args.models}  # type: ignore[call-overload]
    warnings.filterwarnings("ignore", "This checkpoint understands English only")
    cross_encoder = CrossEncoder()

    def load(name: str, columns: Columns) -> list[Case]:
        return cases_in(load_corpus(str(args.corpora / name), None, [])[args.split], columns)

    real = load("real_documents", FILES)
    report_time(models, cross_encoder, real)
    if args.only_time:
        return
    names = ["Corpus", "Questions", "Sentences", "BM25", "Cross-encoder", *models]
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")
    report_answers(models, cross_encoder, "real_documents", real, 3)
    for name in ("selqa", "squad_sentences", "wikiqa"):
        report_answers(models, cross_encoder, name, load(f"query/{name}", LABELLED), 1)
    for summarize in models.values():
        report_trade_off(summarize, real)


if __name__ == "__main__":
    main()

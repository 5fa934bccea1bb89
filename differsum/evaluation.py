"""Scores models beside baselines and the oracle on the same documents, with bootstrap intervals."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from differsum_core.arrays import Floats
from differsum_core.network.labels import ReferenceOverlap
from differsum_core.text.document import Document, DocumentInput
from differsum_core.text.words import word_spans
from pipeline_differsum import DifferSumPipeline

from .rouge import ROUGE_TYPES, Rouge

MODEL = "DifferSum"
_RESAMPLES = 2000

Summary = Sequence[str]


def rouge_scores(summaries: Iterable[Summary], references: Sequence[str], limited_length: bool = False) -> Floats:
    """`(documents, 3)`: ROUGE-1, -2 and -Lsum in percent.

    They are F1, or with `limited_length`, the recall of a summary cut to its reference's number of words.
    """
    texts = ["\n".join(" ".join(sentence.split()) for sentence in summary) for summary in summaries]
    if limited_length:
        texts = [_cut(text, len(word_spans(reference))) for text, reference in zip(texts, references, strict=True)]
    measure = "recall" if limited_length else "fmeasure"
    scores = Rouge().compute(predictions=texts, references=list(references), measure=measure)
    return 100 * np.array([scores[name] for name in ROUGE_TYPES]).T


def _cut(text: str, words: int) -> str:
    kept = word_spans(text)[:words]
    return text[: kept[-1][1]] if kept else ""


def bootstrap(scores: Floats, names: Sequence[str] = ROUGE_TYPES) -> dict[str, dict[str, float]]:
    """Each column's mean and its 95% interval over documents. It is seeded, so it repeats."""
    random = np.random.default_rng(0)
    means = [scores[random.integers(len(scores), size=len(scores))].mean(0) for _ in range(_RESAMPLES)]
    lows, highs = np.percentile(means, [2.5, 97.5], axis=0)
    return {
        name: {"mean": round(float(mean), 2), "low": round(float(low), 2), "high": round(float(high), 2)}
        for name, mean, low, high in zip(names, scores.mean(0), lows, highs, strict=True)
    }


def summarize_all(
    summarize: DifferSumPipeline,
    documents: Sequence[Document],
    max_source_tokens: int | None = None,
    queries: Sequence[str] = (),
    **options: Any,
) -> list[Summary]:
    def opening(document: Document) -> DocumentInput:
        if max_source_tokens is None:
            return document
        kept = summarize.document_processor.encoder.sentences_within(document.sentences, max_source_tokens)
        return document.opening(kept)

    inputs = ({"text": opening(document), "query": query} for document, query in zip_longest(documents, queries))
    results = tqdm(summarize(inputs, **options), "Summarizing", len(documents), delay=2, mininterval=1)
    return [[sentence["text"] for sentence in result["sentences"]] for result in results]


def compare(
    documents: Sequence[Document],
    references: Sequence[str],
    model_summaries: Sequence[Sequence[Summary]],
    lead: int = 3,
    limited_length: bool = False,
    with_lexrank: bool = False,
    more_baselines: Mapping[str, Sequence[Summary]] | None = None,
) -> dict[str, Any]:
    """A report of every system. Several models' scores are averaged, as the paper's three checkpoints are."""
    sentences = [document.sentences for document in documents]
    oracles = [
        [own[index] for index in sorted(ReferenceOverlap(own, reference).greedy())]
        for own, reference in zip(sentences, references, strict=True)
    ]
    baselines: dict[str, list[Sequence[Summary]]] = {f"Lead-{lead}": [[own[:lead] for own in sentences]]}
    baselines |= {name: [run] for name, run in (more_baselines or {}).items()}
    if with_lexrank:
        from .lexrank import lexrank  # sumy is slow to import

        baselines[f"LexRank-{lead}"] = [[lexrank(own, lead) for own in tqdm(sentences, "LexRank", delay=2)]]
    systems = {**baselines, MODEL: model_summaries, "Oracle": [oracles]}
    measures = {}
    for measure in ("F1", "limited-length recall")[: 1 + limited_length]:
        scores = {
            name: np.mean([rouge_scores(run, references, measure != "F1") for run in runs], axis=0)
            for name, runs in systems.items()
            if runs
        }
        if MODEL in scores:
            scores |= {f"{MODEL} minus {name}": scores[MODEL] - scores[name] for name in baselines}
        measures[measure] = {name: bootstrap(values) for name, values in scores.items()}
    return {"documents": len(documents), "measures": measures}


def format_report(report: dict[str, Any]) -> str:
    """Markdown, which also reads well in a terminal."""
    settings = ", ".join(f"{name}={value}" for name, value in report["settings"].items())
    parts = []
    for measure, systems in report["measures"].items():
        names = list(next(iter(systems.values())))
        rows = [[measure, *(name.replace("rouge", "ROUGE-") for name in names)]]
        for system, scores in systems.items():
            rows.append([system, *("{mean:.2f} ({low:.2f} to {high:.2f})".format(**scores[name]) for name in names)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        parts.append("\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows))
    size = f"{report['documents']:,} {report.get('unit', 'documents')}"
    title = f"`{report['data']}` {report['split']}: {size}, with 95% intervals"
    return "\n\n".join([f"{title} ({settings})." if settings else f"{title}.", *parts])

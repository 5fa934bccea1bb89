"""Speed and ROUGE from raw text to summary, for both bundled checkpoints and other summarizers in one run.

    python benchmarks/speed.py CORPUS --plot docs/speed.png

CORPUS has raw `article` and `highlights` columns. The systems take turns, so that a busy spell slows all alike.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import peers
import torch
from speed_plot import plot
from torch.utils.flop_counter import FlopCounterMode
from transformers import pipeline

import differsum  # noqa: F401
from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum.evaluation import bootstrap, rouge_scores
from differsum_core.bundled import checkpoint_of
from differsum_core.graphs.manifest import Manifest
from differsum_core.graphs.onnx_summarizer import OnnxSummarizer

FAST, DEFAULT, FP32 = "DifferSum, fast", "DifferSum, default", "Default, in fp32"
BERT, BART = "BERT-base, one pass", "bart-large-cnn"
PLOTTED = (FAST, DEFAULT, "Lead-3", "LexRank", BERT, BART)
ROUNDS = 8
# Articles a round for systems that are too slow to read them all. Their ROUGE is not measured.
SAMPLED = {BERT: 6, BART: 1}


@dataclass
class Run:
    summaries: list[Any] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def speed(self) -> float:
        return len(self.summaries) / self.seconds


class Ours:
    """Each system has its own pipeline, since one remembers the words that it has tokenized."""

    def __init__(self, model: str, device: str, precision: str = "auto") -> None:
        self.pipeline: Any = pipeline(
            "extractive-summarization", checkpoint_of(model), device=device, precision=precision
        )  # type: ignore[call-overload]
        self.clock: list[float] = []  # its sum is the time spent in the network
        self.pipeline.model.register_forward_pre_hook(lambda *_: self.clock.append(-time.perf_counter()))
        self.pipeline.model.register_forward_hook(lambda *_: self.clock.append(time.perf_counter()))

    def __call__(self, articles: Sequence[str], **options: Any) -> list[list[str]]:
        return sentences_in(self.pipeline(articles, **options))

    def flops(self, articles: Sequence[str]) -> float:
        """Operations an article in linear layers, padding included."""
        with FlopCounterMode(display=False) as counter:
            self(articles, precision="fp32")
        return counter.get_total_flops() / len(articles)


def on_graphs(model: str) -> peers.Summarizer:
    folder = Path(checkpoint_of(model))
    summarize = OnnxSummarizer(folder, Manifest.read(folder), "auto", 0, None)  # type: ignore[arg-type]
    return lambda articles: sentences_in(summarize(articles))


def sentences_in(results: Any) -> list[list[str]]:
    return [[sentence["text"] for sentence in result["sentences"]] for result in results]


def seconds_of(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def share_equal(some: Sequence[Any], others: Sequence[Any]) -> float:
    return sum(one == other for one, other in zip(some, others, strict=False)) / len(some)


def take_turns(systems: dict[str, peers.Summarizer], articles: list[str]) -> dict[str, Run]:
    runs: dict[str, Run] = defaultdict(Run)
    for share in np.array_split(np.arange(len(articles)), ROUNDS):
        for name, system in systems.items():
            started = time.perf_counter()
            runs[name].summaries += system([articles[index] for index in share[: SAMPLED.get(name)]])
            runs[name].seconds += time.perf_counter() - started
    return runs


def report_table(runs: dict[str, Run], scores: dict[str, Any]) -> None:
    print("| System | Articles | Documents a second | Times BERT-base's speed | ROUGE-1 / -2 / -Lsum |")
    print("|---|---|---|---|---|")
    for name, run in runs.items():
        rouge = " / ".join(f"{mean:.2f}" for mean in scores[name].mean(0)) if name in scores else ""
        print(f"| {name} | {len(run.summaries):,} | {run.speed:.4g} | {run.speed / runs[BERT].speed:.3g} | {rouge} |")
    print(f"ROUGE-1, default minus fp32: {bootstrap(scores[DEFAULT] - scores[FP32])['rouge1']}")
    for name in (DEFAULT, "Default, on ONNX Runtime"):
        print(f"{name}: the same summary as in fp32 for {share_equal(runs[FP32].summaries, runs[name].summaries):.1%}")


def report_details(name: str, ours: Ours, run: Run, articles: list[str], peak: float) -> None:
    print(f"{name}: {1 - sum(ours.clock) / run.seconds:.1%} of the time is outside the network")
    singly: list[Any] = []
    seconds = seconds_of(lambda: singly.extend(ours(articles[:100], batch_size=1)))
    print(f"  One at a time: {len(singly) / seconds:.1f} a second, {share_equal(singly, run.summaries):.0%} the same")
    flops = ours.flops(articles[:50])
    print(f"  {flops / 1e9:.2f} GFLOP an article, which is {flops * run.speed / peak:.0%} of the fp32 peak")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--device", default="cpu", help="for DifferSum's pipelines; the others stay on the CPU")
    parser.add_argument("--max_samples", type=int)
    parser.add_argument("--without_bart", action="store_true")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    rows = sample_rows(
        load_corpus(args.corpus, None, ["article", "highlights"])["validation"], args.max_samples
    ).shuffle(0)
    articles, references = list(rows["article"]), [reference_of(text, "highlights") for text in rows["highlights"]]
    ours = {FAST: Ours("fast", args.device), DEFAULT: Ours("default", args.device)}
    systems: dict[str, peers.Summarizer] = {
        **ours,  # the fast one goes first, so that no other has stemmed its words for it
        FP32: Ours("default", args.device, "fp32"),
        "Fast, on ONNX Runtime": on_graphs("fast"),
        "Default, on ONNX Runtime": on_graphs("default"),
        "Lead-3": peers.lead_3,
        "LexRank": peers.lexrank_3,
        BERT: peers.bert_base_pass(),
        **({} if args.without_bart else {BART: peers.bart_large_cnn()}),
    }
    for system in systems.values():
        system(articles[:1])  # warm-up
    for own in ours.values():
        own.clock.clear()
    runs = take_turns(systems, articles)

    scores = {name: rouge_scores(run.summaries, references) for name, run in runs.items() if name not in SAMPLED}
    matrix, threads = torch.randn(2048, 2048), torch.get_num_threads()
    peak = 2 * 2048**3 / min(seconds_of(lambda: matrix @ matrix) for _ in range(10))
    print(f"{threads} threads, {torch.backends.cpu.get_cpu_capability()}, fp32 peak {peak / 1e9:.0f} GFLOP/s")
    report_table(runs, scores)
    for name, own in ours.items():
        report_details(name, own, runs[name], articles, peak)
    if args.plot:
        speeds = {name: run.speed for name, run in runs.items() if name in PLOTTED}
        plot(speeds, scores, f"{len(articles):,} raw CNN/DailyMail articles, {threads} CPU cores", args.plot)


if __name__ == "__main__":
    main()

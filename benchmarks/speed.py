"""Speed and ROUGE from raw text to summary, beside other summarizers in one run.

    python benchmarks/speed.py CORPUS --plot docs/speed.png

CORPUS has raw `article` and `highlights` columns. The systems take turns, so that a busy spell slows all alike.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import peers
import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import pipeline

import differsum
from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum.evaluation import bootstrap, rouge_scores
from differsum_core.network.precision import resolve_precision

DEFAULT, FP32, BERT, BART = "DifferSum", "DifferSum, fp32", "BERT-base, one pass", "bart-large-cnn"
ROUNDS = 8
# Articles a round for systems that are too slow to read them all. Their ROUGE is not measured.
SAMPLED = {BERT: 6, BART: 1}


def seconds_of(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def share_equal(some: Sequence[Any], others: Sequence[Any]) -> float:
    return sum(one == other for one, other in zip(some, others, strict=False)) / len(some)


def peak_flops() -> float:
    matrix = torch.randn(2048, 2048)
    return 2 * 2048**3 / min(seconds_of(lambda: matrix @ matrix) for _ in range(10))


def network_flops(summarize: Any, articles: Sequence[str]) -> float:
    """Operations an article in linear layers, padding included."""
    with FlopCounterMode(display=False) as counter:
        summarize(articles, precision="fp32")
    return counter.get_total_flops() / len(articles)


def time_network(model: torch.nn.Module, clock: list[float]) -> None:
    """Makes the sum of `clock` the time spent in the model."""
    model.register_forward_pre_hook(lambda *_: clock.append(-time.perf_counter()))
    model.register_forward_hook(lambda *_: clock.append(time.perf_counter()))


def plot(speeds: dict[str, float], scores: dict[str, Any], title: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for name, speed in speeds.items():
        if name in scores:
            rouge = bootstrap(scores[name])["rouge1"]
            errors = [[rouge["mean"] - rouge["low"]], [rouge["high"] - rouge["mean"]]]
            axes.errorbar(speed, rouge["mean"], errors, fmt="o", color="C0" if name in (DEFAULT, FP32) else "0.3")
            side = {"xytext": (-8, -3), "ha": "right"} if name == FP32 else {"xytext": (8, -3)}
            axes.annotate(
                "in fp32" if name == FP32 else name, (speed, rouge["mean"]), textcoords="offset points", **side
            )
        else:
            axes.axvline(speed, color="0.6", linestyle=":")
            axes.text(
                speed * 1.1,
                0.03,
                f"{name} (speed only)",
                rotation=90,
                color="0.4",
                transform=axes.get_xaxis_transform(),
            )
    axes.set(xscale="log", xlabel="Documents a second", ylabel="ROUGE-1, with 95% interval", title=title)
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--model", default=differsum.DEFAULT_CHECKPOINT)
    parser.add_argument("--device", default="cpu", help="for DifferSum; the others stay on the CPU")
    parser.add_argument("--max_samples", type=int)
    parser.add_argument("--without_bart", action="store_true")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    rows = sample_rows(
        load_corpus(args.corpus, None, ["article", "highlights"])["validation"], args.max_samples
    ).shuffle(0)
    articles, references = list(rows["article"]), [reference_of(text, "highlights") for text in rows["highlights"]]
    summarize: Any = pipeline("extractive-summarization", model=args.model, device=args.device)  # type: ignore[call-overload]
    clock: list[float] = []
    time_network(summarize.model, clock)

    def ours(batch: Sequence[str], **options: Any) -> list[list[str]]:
        return [[sentence["text"] for sentence in result["sentences"]] for result in summarize(batch, **options)]

    systems: dict[str, peers.Summarizer] = {
        DEFAULT: ours,
        FP32: partial(ours, precision="fp32"),
        "Lead-3": peers.lead_3,
        "LexRank": peers.lexrank_3,
        BERT: peers.bert_base_pass(),
        **({} if args.without_bart else {BART: peers.bart_large_cnn()}),
    }
    for system in systems.values():
        system(articles[:1])  # warm-up
    summaries: dict[str, list[Any]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    inside: dict[str, float] = defaultdict(float)
    for share in np.array_split(np.arange(len(articles)), ROUNDS):
        for name, system in systems.items():
            clock.clear()
            started = time.perf_counter()
            summaries[name] += system([articles[index] for index in share[: SAMPLED.get(name)]])
            seconds[name] += time.perf_counter() - started
            inside[name] += sum(clock)

    speeds = {name: len(summaries[name]) / seconds[name] for name in systems}
    scores = {name: rouge_scores(summaries[name], references) for name in systems if name not in SAMPLED}
    threads, capability = torch.get_num_threads(), torch.backends.cpu.get_cpu_capability()
    print(f"{args.device}, {threads} threads, {capability}, default {resolve_precision('auto', summarize.model)}")
    print("| System | Articles | Documents a second | DifferSum's ratio | ROUGE-1 / -2 / -Lsum |")
    print("|---|---|---|---|---|")
    for name, speed in speeds.items():
        rouge = " / ".join(f"{mean:.2f}" for mean in scores[name].mean(0)) if name in scores else ""
        print(f"| {name} | {len(summaries[name]):,} | {speed:.4g} | {speeds[DEFAULT] / speed:.3g} | {rouge} |")
    print(f"Outside the network: {1 - inside[DEFAULT] / seconds[DEFAULT]:.1%}")
    print(f"ROUGE-1, default minus fp32: {bootstrap(scores[DEFAULT] - scores[FP32])['rouge1']}")
    print(f"The same summary as fp32: {share_equal(summaries[FP32], summaries[DEFAULT]):.1%}")

    singly: list[Any] = []
    singly_seconds = seconds_of(lambda: singly.extend(ours(articles[:200], batch_size=1)))
    print(f"One article at a time: {len(singly) / singly_seconds:.1f} a second")
    print(f"The same summary alone as in a batch: {share_equal(singly, summaries[DEFAULT]):.1%} of {len(singly)}")
    if args.device == "cpu":
        peak, flops = peak_flops(), network_flops(summarize, articles[:100])
        print(f"{flops / 1e9:.1f} GFLOP an article; the fp32 matrix-multiply peak is {peak / 1e9:.0f} GFLOP/s")
        for name in (FP32, DEFAULT):
            print(f"{name}: {flops * speeds[name] / peak:.0%} of that peak")
    if args.plot:
        plot(
            speeds,
            scores,
            f"{len(articles):,} raw CNN/DailyMail articles, {torch.get_num_threads()} CPU cores",
            args.plot,
        )


if __name__ == "__main__":
    main()

"""The study's tables and plot, from each run's ROUGE on each document."""

from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from differsum.evaluation import bootstrap
from differsum_core.arrays import Floats, Ints

Runs = dict[str, dict[str, Floats]]  # by recipe, then by selection

SEEDS = ("paper", "paper_seed_1", "paper_seed_2")
# Each recipe, and the one that it is compared with.
RUNS = {
    "paper": None,
    "paper_seed_1": "paper",
    "paper_seed_2": "paper",
    "no_amplifier": "paper",
    "linear_gain": "paper",
    "one_iteration": "paper",
    "no_class_weight": "paper",
    "marker_pooling": "paper",
    "hard_labels": "paper",
    "default": "paper",
    "default_no_amplifier": "default",
}
_SELECTIONS = {"trigram": "With trigram blocking", "top": "Without blocking", "coverage": "With coverage selection"}
_BIN_EDGES = (0, 15, 20, 25, 30, 40, 55, np.inf)


def _means(scores: Floats) -> str:
    return " / ".join(f"{mean:.2f}" for mean in scores.mean(0))


def _difference(scores: Floats, others: Floats) -> str:
    return "{mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**bootstrap(scores - others)["rouge1"])


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def tables(runs: Runs, lead: Floats) -> str:
    lines = [f"Lead-3 scores {_means(lead)} on {len(lead):,} documents."]
    for selection, title in _SELECTIONS.items():
        head = [title, "ROUGE-1 / -2 / -Lsum", "ROUGE-1 against its base", "ROUGE-1 against no blocking"]
        head = head[: 3 if selection == "top" else 4]
        lines += ["", _row(*head), "|---" * len(head) + "|"]
        for name, base in RUNS.items():
            if (scores := runs[name].get(selection)) is not None:
                change = _difference(scores, runs[base][selection]) if base and selection in runs[base] else ""
                cells = [f"`{name}`", _means(scores), change, _difference(scores, runs[name]["top"])]
                lines.append(_row(*cells[: len(head)]))
    lines.append("")
    for selection in ("trigram", "top"):
        spread = np.ptp([runs[name][selection][:, 0].mean() for name in SEEDS])
        lines.append(f"{_SELECTIONS[selection]}, the three seeds span {spread:.2f} ROUGE-1.")
    return "\n".join(lines)


def plot(runs: Runs, lead: Floats, sentence_counts: Ints, path: Path) -> None:
    """The paper's Figure 3, and beside it the amplifier's own effect."""
    bins = [(low < sentence_counts) & (sentence_counts <= high) for low, high in pairwise(_BIN_EDGES)]
    bins = [members for members in bins if members.any()]
    places = [np.median(sentence_counts[members]) for members in bins]
    paper, without = runs["paper"]["trigram"], runs["no_amplifier"]["trigram"]
    curves = {
        "default, coverage": runs["default"]["coverage"],
        "paper": paper,
        "no_amplifier": without,
        "no_class_weight": runs["no_class_weight"]["trigram"],
    }
    figure, (levels, effect) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for name, scores in curves.items():
        levels.plot(places, [scores[members, 0].mean() for members in bins], "o-", label=name)
    levels.plot(places, [lead[members, 0].mean() for members in bins], "o:", color="0.4", label="Lead-3")
    levels.legend(frameon=False)
    levels.set(ylabel="ROUGE-1", title=f"{len(lead):,} validation stories")

    intervals = [bootstrap((paper - without)[members])["rouge1"] for members in bins]
    means, lows, highs = (np.array([interval[key] for interval in intervals]) for key in ("mean", "low", "high"))
    effect.errorbar(places, means, [means - lows, highs - means], fmt="o", color="C1")
    effect.axhline(0, color="0.6")
    effect.set(ylabel="ROUGE-1, with 95% interval", title="paper minus no_amplifier")
    for axes in (levels, effect):
        axes.set_xlabel("Sentences in the document (the median of each group)")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)

"""The plot of ROUGE against speed, for speed.py."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from differsum.evaluation import bootstrap


def plot(speeds: dict[str, float], scores: dict[str, Any], title: str, path: Path) -> None:
    """A system with no scores is drawn as a line."""
    figure, axes = plt.subplots(figsize=(8, 4), layout="constrained")
    for name, speed in speeds.items():
        if name not in scores:
            axes.axvline(speed, color="0.6", linestyle=":")
            place = axes.get_xaxis_transform()
            axes.text(speed * 1.1, 0.03, f"{name} (speed only)", rotation=90, color="0.4", transform=place)
            continue
        rouge, is_ours = bootstrap(scores[name])["rouge1"], name.startswith("DifferSum")
        errors = [[rouge["mean"] - rouge["low"]], [rouge["high"] - rouge["mean"]]]
        axes.errorbar(speed, rouge["mean"], errors, fmt="o", color="C0" if is_ours else "0.3")
        axes.annotate(name.replace(", ", ",\n"), (speed, rouge["mean"]), textcoords="offset points", xytext=(8, -6))
    axes.set(xscale="log", xlabel="Documents a second", ylabel="ROUGE-1, with 95% interval", title=title)
    axes.margins(x=0.12)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)

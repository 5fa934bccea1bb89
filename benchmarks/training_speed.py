"""Training throughput on the same documents, as each of the bundled recipe's savings is added.

    python benchmarks/training_speed.py CORPUS

It times batch making, the forward and backward passes and the optimizer. The settings take turns.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from accelerate import Accelerator

from differsum.training.batches import UpdatePlan
from differsum.training.examples import load_examples
from differsum.training.initial_model import load_initial_model
from differsum.training.optimization import apply_update, make_optimizer
from differsum.training.options import parse_options

RECIPE = Path(__file__).parents[1] / "recipes" / "news.yaml"
BATCH_SIZE = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--steps", type=int, default=8)
    args = parser.parse_args()

    bundled = parse_options(["--recipe", str(RECIPE), "--dataset_name", args.corpus, "--output_dir", "unused"])
    bundled = replace(bundled, max_train_samples=BATCH_SIZE * (args.steps + 1), max_eval_samples=1)
    plain = replace(bundled, encoder_layers=None, encoder_dropout=None, frozen_parameters=[])
    settings = {
        "The encoder as published, 256-token windows": replace(plain, config_overrides=["window_size=256"]),
        "No encoder dropout, 128-token windows": replace(plain, encoder_dropout=0.0),
        "Embeddings and lowest layer frozen": replace(bundled, encoder_layers=None),
        "Four layers: the bundled recipe": bundled,
    }
    accelerator, runs = Accelerator(cpu=True), {}
    for name, options in settings.items():
        model, processor = load_initial_model(options)
        examples, _ = load_examples(options, processor, quiet=True)
        plan = UpdatePlan(examples, processor, BATCH_SIZE, accumulation=1, seed=0, rank=0, world_size=1)
        runs[name] = model.train(), make_optimizer(model, options, args.steps + 1)[0], plan
    seconds: dict[str, float] = defaultdict(float)
    for step in range(args.steps + 1):
        for name, (model, optimizer, plan) in runs.items():
            started = time.perf_counter()
            apply_update(accelerator, model, optimizer, plan[step], bundled.max_grad_norm)
            seconds[name] += time.perf_counter() - started if step else 0  # the first is a warm-up
    print("| Settings | Documents a second | Ratio |\n|---|---|---|")
    for name, total in seconds.items():
        print(f"| {name} | {BATCH_SIZE * args.steps / total:.2f} | {next(iter(seconds.values())) / total:.2f} |")


if __name__ == "__main__":
    main()

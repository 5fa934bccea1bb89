"""The pipeline that the command line's flags describe."""

import argparse
from pathlib import Path

import torch
import transformers

from differsum import DEFAULT_CHECKPOINT, DifferSumPipeline
from differsum_core.choosing.options import LENGTH_OPTIONS
from differsum_core.settings import TASK


def summary_options(args: argparse.Namespace) -> dict[str, object]:
    given = {name: getattr(args, name, None) for name in (*LENGTH_OPTIONS, "selection", "query", "by_section")}
    return {name: value for name, value in given.items() if value is not None and value is not False}


def load_pipeline(model: str | None, args: argparse.Namespace) -> DifferSumPipeline:
    transformers.logging.disable_progress_bar()
    if model and model.startswith((".", "/")) and not Path(model).is_dir():
        raise ValueError(f"--model {model} is not a folder.")
    try:
        torch.empty(0, device=args.device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"--device {args.device} cannot be used: {error}") from error
    return transformers.pipeline(  # type: ignore[call-overload]
        TASK,
        model=model or DEFAULT_CHECKPOINT,
        trust_remote_code=False,
        device=args.device,
        precision=args.precision,
        batch_size=args.batch_size,
        **summary_options(args),
    )

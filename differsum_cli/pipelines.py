"""The torch pipeline that the command line's flags describe. Importing this takes seconds."""

import argparse

import torch
import transformers

from differsum import DifferSumPipeline
from differsum_core.settings import TASK

from .arguments import checkpoint_named, summary_options


def load_pipeline(model: str | None, args: argparse.Namespace) -> DifferSumPipeline:
    transformers.logging.disable_progress_bar()
    try:
        torch.empty(0, device=args.device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"--device {args.device} cannot be used: {error}") from error
    return transformers.pipeline(  # type: ignore[call-overload]
        TASK,
        model=checkpoint_named(model),
        trust_remote_code=False,
        device=args.device,
        precision=args.precision,
        batch_size=args.batch_size,
        **summary_options(args),
    )

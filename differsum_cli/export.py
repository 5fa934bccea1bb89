"""`differsum export`."""

import argparse

import transformers

from differsum.exporting.graphs import export_graphs


def run(args: argparse.Namespace) -> int:
    transformers.logging.disable_progress_bar()
    print(f"Wrote {export_graphs(args.folder)}.")
    return 0

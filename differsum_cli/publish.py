"""`differsum publish`."""

import argparse

from differsum.publishing import publish


def run(args: argparse.Namespace) -> int:
    print(f"Published {publish(args.folder, args.repo_id, args.public)}.")
    return 0

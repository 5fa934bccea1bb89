"""`differsum publish`."""

import argparse
import sys

from differsum.card import has_other_readme
from differsum.publishing import publish


def run(args: argparse.Namespace) -> int:
    if has_other_readme(args.folder):
        print("README.md is not a model card, so it stays here, and a new card is uploaded.", file=sys.stderr)
    print(f"Published {publish(args.folder, args.repo_id, args.public)}.")
    return 0

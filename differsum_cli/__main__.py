"""Runs a command, and turns its failures into a message and an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from .arguments import make_parser
from .failures import describe


def _import_quickly(name: str) -> ModuleType:
    """torch and transformers make millions of lasting objects. The collector need not search them, now or at exit."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    try:
        return _import_quickly(f"differsum_cli.{args.command}").run(args)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"differsum: {describe(error, 'train')}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())

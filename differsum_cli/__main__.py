"""Runs a command, and turns its failures into a message and an exit status."""

import os
import sys
from collections.abc import Sequence

from .arguments import make_parser
from .failures import describe
from .imports import import_quickly


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    # NumPy has only small products to make here, and its waiting threads would slow the network.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return import_quickly(f"differsum_cli.{args.command}").run(args)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Without this, Python complains again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"differsum: {describe(error, 'export' if args.command == 'export' else 'train')}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())

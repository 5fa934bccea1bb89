"""A hidden file beside the output that holds a job's outcomes so far, so that a stopped job can go on."""

import argparse
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from differsum_core.settings import VERSION

from .outcomes import Outcome
from .sources import is_pipe
from .writers import Summarized

_CHANGE_NO_RESULT = ("quiet", "overwrite", "batch_size", "device", "workers")


def job_digest(args: argparse.Namespace, paths: list[str]) -> str:
    """The same only for the same options, files and model. A pipe cannot be known again.

    One summary of everything has no part that is done before the rest.
    """
    if args.together or any(map(is_pipe, paths)):
        return os.urandom(16).hex()
    files = [*map(Path, paths), *(sorted(Path(args.model).glob("*.*")) if args.model else [])]
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    options = {name: value for name, value in vars(args).items() if name not in _CHANGE_NO_RESULT}
    return hashlib.sha256(repr((VERSION, options, paths, stamps)).encode(errors="backslashreplace")).hexdigest()


class Journal:
    """Its first line is the job's digest, and each later one an outcome with its number."""

    def __init__(self, output: Path, digest: str) -> None:
        self.path = output.resolve().with_name(f".{output.resolve().name}.journal")
        self._file = open(self.path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600))  # noqa: SIM115
        self._file.seek(0)
        self._header = f"{digest}\n".encode()
        if self._file.readline() != self._header:
            self._file.truncate(0)
            self._file.write(self._header)
        self.done = sum(1 for _ in self.outcomes())
        self._file.write(b"\n")  # ends a line that a kill or a full disk cut short

    def add(self, outcome: Outcome) -> None:
        self._file.write(
            json.dumps([self.done, outcome if isinstance(outcome, str) else vars(outcome)]).encode() + b"\n"
        )
        self._file.flush()
        self.done += 1

    def outcomes(self) -> Iterator[Outcome]:
        self._file.seek(0)
        if self._file.readline() != self._header:
            raise ValueError("Another job is writing the same --output.")
        expected = 0
        for line in self._file:
            try:
                number, outcome = json.loads(line)
            except ValueError:
                continue
            if number == expected:
                expected += 1
                yield outcome if isinstance(outcome, str) else Summarized(**outcome)

    def remove(self) -> None:
        self._file.close()
        self.path.unlink(missing_ok=True)

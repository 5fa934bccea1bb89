"""The file that `--output` names. It replaces only an earlier result, and only once it is whole."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from differsum_core.reading.formats import DOCUMENT_FORMATS, OUTPUT_FORMATS, REFUSED_FORMATS, TABLE_FORMATS

from .writers import CSV_COLUMNS, PAGE_TEMPLATE

_OPENING = 1_000_000  # bytes in which a result shows itself


def format_of(path: Path | None, asked: str | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if (
        suffix
        and suffix not in OUTPUT_FORMATS
        and (not asked or suffix in DOCUMENT_FORMATS | TABLE_FORMATS | REFUSED_FORMATS)
    ):
        raise ValueError(f"--output cannot write {suffix} files. End its name in one of {', '.join(OUTPUT_FORMATS)}.")
    return asked or OUTPUT_FORMATS.get(suffix, "text")


def is_stream(path: Path) -> bool:
    """A device or a pipe, which is written directly."""
    return path.exists() and not path.is_file() or path.absolute().parts[1:2] == ("dev",) and path.is_symlink()


def check_replaceable(path: Path, inputs: list[str], reads_standard_input: bool, overwrite: bool) -> None:
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise ValueError(f"--output {path} must name a file, in a folder that exists.")
    if is_stream(path) or not path.exists():
        return
    sources = [os.stat(name) for name in inputs if os.path.exists(name)]
    if reads_standard_input:
        with suppress(OSError):  # it may be no file at all
            sources.append(os.fstat(sys.stdin.fileno()))
    if any(os.path.samestat(path.stat(), source) for source in sources):
        raise ValueError(f"--output {path} is one of the inputs. Write somewhere else.")
    if not os.access(path, os.W_OK):
        raise ValueError(f"--output {path} is read-only.")
    if not overwrite and not is_earlier_result(path):
        raise ValueError(f"--output {path} exists, and is not an earlier result. Pass --overwrite to replace it.")


def is_earlier_result(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        opening = file.read(_OPENING)
    first_record = opening.removeprefix("[\n").partition("\n")[0]
    return (
        not opening
        or (
            first_record.startswith('{"source": ')
            and '"summary_text": ' in first_record
            and '"sentences": [' in first_record
        )
        or first_record == ",".join(f'"{name}"' for name in CSV_COLUMNS)
        or opening.startswith(PAGE_TEMPLATE.read_text(encoding="utf-8").partition("<style>")[0])
        or _receipt(path).exists()
    )


def _receipt(path: Path) -> Path:
    """Plain text shows no sign of being a result, so an empty file in the user's cache vouches for it."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(path.resolve()))).hexdigest()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "differsum", "results", digest)


@contextmanager
def replacing(path: Path, is_plain_text: bool) -> Iterator[IO[str]]:
    target = path.resolve()
    unfinished = target.with_name(f".{target.name}.{os.getpid()}.unfinished")
    try:
        with unfinished.open("w", encoding="utf-8", errors="replace") as file:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
    if is_plain_text:
        with suppress(OSError, RuntimeError):  # with no cache, the next run asks for --overwrite
            (receipt := _receipt(target)).parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()

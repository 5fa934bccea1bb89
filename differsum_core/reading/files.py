"""A document's file in, a `Document` out."""

import os
from importlib import import_module
from pathlib import Path
from typing import IO

from differsum_core.reading.decoding import decode
from differsum_core.reading.formats import DOCUMENT_FORMATS, REFUSED_FORMATS, TABLE_FORMATS
from differsum_core.reading.parts import assemble
from differsum_core.text.document import MAX_CHARACTERS, Document

# No encoding takes more than four bytes a character. Other formats also hold markup and pictures.
_TEXT, _MARKUP, _WITH_PICTURES = 4 * MAX_CHARACTERS, 50_000_000, 500_000_000
# Each format's size limit, and the module whose `read_FORMAT` gives its parts. They are imported only when needed.
_READERS = {
    "text": (_TEXT, ""),
    "markdown": (_TEXT, "markdown"),
    "html": (_MARKUP, "web_page"),
    "eml": (_MARKUP, "mail"),
    "pdf": (_WITH_PICTURES, "pdf"),
    "pptx": (_WITH_PICTURES, "slides"),
    "epub": (_WITH_PICTURES, "epub"),
    **dict.fromkeys(("docx", "doc", "odt", "rtf"), (_WITH_PICTURES, "office")),
    **dict.fromkeys(("vtt", "srt", "sbv"), (_TEXT, "subtitles")),
}
_TEXT_FORMATS = ("markdown", "html", "vtt", "srt", "sbv")
_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"WEBVTT": "vtt"}
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(path: str | os.PathLike[str], *, format: str | None = None, encoding: str | None = None) -> Document:
    """Reads a document's text and structure.

    Args:
        path: The file.
        format: Such as `"pdf"` or `"text"`. By default the suffix decides, and an unknown one means text.
        encoding: The text encoding. By default it is detected.

    Returns:
        A `Document`. A summary's offsets point into its `text`.

    Raises:
        OSError: The file cannot be opened.
        ValueError: The file is damaged, too large, a table of many documents, or in a format that cannot be read.
        ModuleNotFoundError: The format needs the `documents` extra.
    """
    with open(path, "rb") as file:
        try:
            return read_stream(file, os.fspath(path), format, encoding)
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from error


def read_stream(file: IO[bytes], name: str, format: str | None = None, encoding: str | None = None) -> Document:
    """`read` for an open file. `name` gives the suffix."""
    suffix = Path(name).suffix.lower()
    if format is None and suffix in REFUSED_FORMATS:
        raise ValueError(f"{suffix} files cannot be read; {REFUSED_FORMATS[suffix]}")
    data = file.read(_TEXT + 1)
    format = format or _stated_format(data) or TABLE_FORMATS.get(suffix) or DOCUMENT_FORMATS.get(suffix, "text")
    if format in TABLE_FORMATS.values():
        raise ValueError(f"it is a table ({format}), with a document in each row; summarize one of its columns")
    if format not in _READERS:
        raise ValueError(f"the format must be one of {', '.join(_READERS)}, not {format!r}")
    limit, module = _READERS[format]
    data += file.read(max(0, limit + 1 - len(data)))
    if len(data) > limit:
        raise ValueError(f"it is over the limit of {limit:,} bytes for {format}; summarize it in parts")
    if format == "text":
        return Document.of(decode(data, encoding), "it")
    reader = getattr(import_module(f"differsum_core.reading.{module}"), f"read_{format}")
    try:
        return assemble(reader(decode(data, encoding) if format in _TEXT_FORMATS else data))
    except (ValueError, ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:  # each format's library has errors of its own
        raise ValueError(f"it is damaged, has a password, or is not {format.upper()}: {error}") from error


def _stated_format(data: bytes) -> str | None:
    """What the first bytes say. Standard input has no suffix, and many a ".doc" is RTF or DOCX."""
    if not data.startswith(_CONTAINERS):
        return next((name for signature, name in _SIGNATURES.items() if data.startswith(signature)), None)
    from anydoc import format_from_bytes

    found = format_from_bytes(data)
    if f".{found}" in REFUSED_FORMATS:
        raise ValueError(f"it is {str(found).upper()}, which cannot be read; {REFUSED_FORMATS[f'.{found}']}")
    return found

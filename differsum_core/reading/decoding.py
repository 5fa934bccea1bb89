"""Bytes to text."""

import io
import re

import chardet

_CONTROL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff\ufffe\uffff]")


def without_control_codes(text: str) -> str:
    """Drops what logs and exports leave in text, and a terminal would obey: colour codes, NULs, byte-order marks."""
    return _CONTROL_CODES.sub("", text)


def open_text(data: bytes, encoding: str | None = None) -> io.TextIOWrapper:
    """A text stream with `\\n` for every line ending."""
    encoding = (
        encoding
        or chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
        )["encoding"]
    )
    if encoding is None:
        raise ValueError("this is not text in any known encoding")
    return io.TextIOWrapper(io.BytesIO(data), encoding)

"""Bytes to text."""

import io

import chardet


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

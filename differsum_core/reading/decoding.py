"""Bytes to text."""

import re

import chardet

_ESCAPE_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
_ESCAPE_BYTES = re.compile(_ESCAPE_CODE.encode())
_CONTROL_CODES = re.compile(rf"{_ESCAPE_CODE}|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff\ufffe\uffff]")


def without_control_codes(text: str) -> str:
    """Drops what logs and exports leave in text, and a terminal would obey: colour codes, NULs, byte-order marks."""
    return _CONTROL_CODES.sub("", text)


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with `\\n` for every line ending and no control codes."""
    text = data.decode(encoding) if encoding else _decode_detected(data)
    return without_control_codes(text).replace("\r\n", "\n").replace("\r", "\n")


def _decode_detected(data: bytes) -> str:
    # chardet takes UTF-8 with one stray byte for Windows-1252, and a log with colour codes for binary.
    text = data.decode("utf-8", "replace")
    strays = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) - strays >= max(strays, 1) and "\0" not in text:
        return text
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        _ESCAPE_BYTES.sub(b"", data), encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True
    )
    if found["encoding"] is None:
        raise ValueError("this is not text in any known encoding")
    return data.decode(found["encoding"])

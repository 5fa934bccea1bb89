"""Names as a published folder may hold them. Those of a user's own files and folders are private."""

import hashlib
from pathlib import Path
from typing import Any

from differsum_core.reading.formats import TABLE_FORMATS

from .nyt import NYT_PREFIX

LOCAL_PREFIX = "local-"


def public_name(source: str) -> str:
    """A Hub id as it is. A local path becomes a code, which keeps two of them apart."""
    if source.startswith(NYT_PREFIX):
        return "nyt"
    return _code(Path(source).resolve().name) if Path(source).expanduser().exists() else source


def without_file_names(record: Any) -> Any:
    """Records in folders that are already saved may name a table file."""
    if isinstance(record, dict):
        return {without_file_names(name): without_file_names(value) for name, value in record.items()}
    if not isinstance(record, str):
        return record
    name, _, split = record.rpartition(" ")
    if Path(name).suffix.lower() in TABLE_FORMATS:  # a report's key
        return f"{_code(name)} {split}"
    return _code(record) if Path(record).suffix.lower() in TABLE_FORMATS else record


def _code(name: str) -> str:
    return LOCAL_PREFIX + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]

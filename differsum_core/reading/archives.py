"""The ZIP archives that office files and books are."""

import io
from zipfile import ZipFile

from lxml import etree

from differsum_core.text.document import check_size

MAX_UNPACKED_BYTES = 50_000_000
_MARKUP = (".xml", ".rels", ".html", ".htm", ".xhtml", ".opf", ".css")


def open_archive(data: bytes, limit: int = MAX_UNPACKED_BYTES) -> ZipFile:
    """Refuses a small file that unpacks to a huge one, before anything is unpacked."""
    archive = ZipFile(io.BytesIO(data))
    markup = sum(member.file_size for member in archive.infolist() if is_markup(member.filename))
    total = sum(member.file_size for member in archive.infolist())
    if markup > limit or total > len(data) + 10 * MAX_UNPACKED_BYTES:
        raise ValueError(
            f"it unpacks to {total:,} bytes, and the limit for its text is {limit:,}; summarize it in parts"
        )
    return archive


def is_markup(name: str) -> bool:
    return name.lower().endswith(_MARKUP)


def parse_xml(data: bytes) -> etree._Element:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True, remove_blank_text=False))
    check_size(int(root.xpath("string-length(normalize-space())")), "it")
    return root

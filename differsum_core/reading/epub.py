"""An EPUB's chapters, in reading order."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from differsum_core.reading.archives import open_archive, parse_xml
from differsum_core.reading.decoding import decode
from differsum_core.reading.markup import Markup
from differsum_core.reading.parts import Part

# XHTML may close any element in its own tag. To an HTML parser, `<title/>` would run to the end of the chapter.
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]+)([^<>]*)/>")


def read_epub(data: bytes) -> Iterator[Part]:
    with open_archive(data) as archive:
        names = archive.namelist()
        if "META-INF/rights.xml" in names:
            raise ValueError("the book is locked with DRM")
        package_name = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = parse_xml(archive.read(package_name))
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        stylesheet = "".join(archive.read(name).decode(errors="replace") for name in names if name.endswith(".css"))
        for reference in package.iterfind(".//{*}itemref"):
            item = items[reference.get("idref")]
            if "html" in item.get("media-type") and "nav" not in item.get("properties", "").split():
                name = posixpath.normpath(posixpath.join(posixpath.dirname(package_name), unquote(item.get("href"))))
                yield from Markup(_SELF_CLOSED.sub(r"<\1\2></\1>", decode(archive.read(name))), stylesheet).parts

"""Restyles a word processor's file so that anydoc's three text styles carry what we need.

anydoc reports italic, bold and struck-out text, but not raised, lowered, hidden or deleted text. We have no use for
italics or bold, so they are cleared. Then raised becomes italic, lowered becomes bold, and unseen becomes struck out.
"""

import io
import re
import struct
from collections.abc import Callable
from zipfile import ZipFile

import olefile
from lxml import etree

from differsum_core.reading.archives import is_markup, open_archive, parse_xml

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STYLE, _TEXT, _FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("style", "text", "xsl-fo-compatible")
)
_RTF_WORD = re.compile(rb"\\(?:([a-z]+)(-?\d+)?|.)", re.DOTALL)
_RTF_STYLES = {
    **dict.fromkeys((b"i", b"b"), b"ul"),  # underlining, which nothing reads
    **dict.fromkeys((b"v", b"deleted", b"striked"), b"strike"),
    **{b"super": b"i", b"up": b"i", b"sub": b"b", b"dn": b"b", b"nosupersub": b"i0\\b0"},
}
# Character properties of the binary format, as a two-byte code and a value ([MS-DOC] 2.6.1).
_DOC_STYLES = (
    (rb"[\x35\x36]\x08[\x00\x01\x80\x81]", b"\x3a\x08\x80"),  # bold and italic, to "small capitals as in the style"
    (rb"(?:\x3c\x08|\x00\x08|\x53\x2a)[\x01\x81]", b"\x37\x08\x01"),  # hidden, deleted and double strike
    (rb"\x48\x2a\x01", b"\x36\x08\x01"),
    (rb"\x48\x2a\x02", b"\x35\x08\x01"),
)
_DOC_PAGE = 512


def restyle_docx(data: bytes) -> bytes:
    return _repack(data, _restyle_word_xml)


def restyle_odt(data: bytes) -> bytes:
    return _repack(data, _restyle_open_xml)


def _repack(data: bytes, restyle: Callable[[etree._Element], None]) -> bytes:
    """Pictures are left out."""
    packed = io.BytesIO()
    with open_archive(data) as archive, ZipFile(packed, "w") as copy:
        for name in archive.namelist():
            content = archive.read(name) if is_markup(name) or name == "mimetype" else b""
            if name.endswith(".xml") and content and not name.startswith("customXml"):
                restyle(root := parse_xml(content))
                content = etree.tostring(root, encoding="utf-8", xml_declaration=True)
            copy.writestr(name, content)
    return packed.getvalue()


def _restyle_word_xml(root: etree._Element) -> None:
    etree.strip_elements(root, f"{_WORD}i", f"{_WORD}b", f"{_WORD}iCs", f"{_WORD}bCs")
    for setting in list(root.iter(f"{_WORD}vertAlign", f"{_WORD}vanish")):
        value = setting.attrib.pop(f"{_WORD}val", "true")
        if name := {"superscript": "i", "subscript": "b", "true": "strike", "1": "strike", "on": "strike"}.get(value):
            etree.strip_elements(setting.getparent(), _WORD + name)
            setting.tag = _WORD + name


def _restyle_open_xml(root: etree._Element) -> None:
    for style in root.iter(f"{_STYLE}text-properties"):
        etree.strip_attributes(style, f"{_FO}font-style", f"{_FO}font-weight")
        position = style.get(f"{_STYLE}text-position", "0%").split()[0]
        if position != "0%":
            style.set(
                *(
                    (f"{_FO}font-weight", "bold")
                    if position.startswith(("sub", "-"))
                    else (f"{_FO}font-style", "italic")
                )
            )
        if style.get(f"{_TEXT}display") == "none":
            style.set(f"{_STYLE}text-line-through-style", "solid")
    for section in list(root.iter(f"{_TEXT}section")):
        if section.get(f"{_TEXT}display") == "none":
            section.clear()


def restyle_rtf(data: bytes) -> bytes:
    return _RTF_WORD.sub(
        lambda word: b"\\" + _RTF_STYLES[word[1]] + (word[2] or b"") if word[1] in _RTF_STYLES else word[0], data
    )


def restyle_doc(data: bytes) -> bytes:
    """Rewrites the properties in place, in the style sheet and in the pages that format the text's runs."""
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as container:
        main = bytearray(container.openstream("WordDocument").read())
        if main[0x0B] & 0x01:
            raise ValueError("it has a password; save a copy without one")
        table_name = "1Table" if main[0x0B] & 0x02 else "0Table"
        table = bytearray(container.openstream(table_name).read())
        _restyle_doc_bytes(table, *struct.unpack_from("<II", main, 0xA2))
        start, size = struct.unpack_from("<II", main, 0xFA)
        count = (size - 4) // 8
        for page in struct.unpack_from(f"<{count}I", table, start + 4 * (count + 1)):
            header = 5 * main[(page + 1) * _DOC_PAGE - 1] + 4  # the runs' offsets
            _restyle_doc_bytes(main, page * _DOC_PAGE + header, _DOC_PAGE - header - 1)
        container.write_stream("WordDocument", bytes(main))
        container.write_stream(table_name, bytes(table))
        return file.getvalue()


def _restyle_doc_bytes(stream: bytearray, start: int, size: int) -> None:
    for pattern, replacement in _DOC_STYLES:
        stream[start : start + size] = re.sub(pattern, replacement, bytes(stream[start : start + size]))

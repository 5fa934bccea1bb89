"""PowerPoint's slides, each as a page: its title, its text, its tables and its speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml.ns import qn

from differsum_core.reading.archives import open_archive
from differsum_core.reading.parts import Part, lowered, raised, row_of, single_spaced
from differsum_core.text.blocks import Kind

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)


def read_pptx(data: bytes) -> Iterator[Part]:
    open_archive(data).close()
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        heading = " ".join(part.text for part in _text_parts(title.text_frame)) if title else ""
        parts = [Part(" ".join(heading.split()), "heading", 1)]
        parts += (part for shape in slide.shapes if shape != title for part in _shape_parts(shape))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            parts += _text_parts(notes)
        for part in parts:
            part.page = number
            yield part


def _shape_parts(shape: Any) -> Iterator[Part]:
    if shape.element.xpath("./*/p:cNvPr[@hidden='1']") or (
        shape.is_placeholder and shape.placeholder_format.type in _FURNITURE
    ):
        return
    if shape.has_text_frame:
        yield from _text_parts(shape.text_frame, "list_item" if shape.is_placeholder else "paragraph")
    elif getattr(shape, "has_table", False):
        for row in shape.table.rows:
            yield from row_of([list(_text_parts(cell.text_frame)) for cell in row.cells])
    for member in getattr(shape, "shapes", ()):
        yield from _shape_parts(member)


def _text_parts(frame: Any, kind: Kind = "paragraph") -> Iterator[Part]:
    for paragraph in frame.paragraphs:
        if text := single_spaced("".join(map(_run_text, paragraph._p.content_children))):
            yield Part(text, kind)


def _run_text(run: Any) -> str:
    text, style = run.text.replace("\v", "\n"), run.find(qn("a:rPr"))
    if style is None:
        return text
    if style.get("strike", "noStrike") != "noStrike":
        return ""
    shift = float(style.get("baseline", "0").rstrip("%"))
    return raised(text) if shift > 0 else lowered(text) if shift < 0 else text

"""Word processors' files: DOCX, DOC, ODT and RTF."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import anydoc

from differsum_core.reading.office_styles import restyle_doc, restyle_docx, restyle_odt, restyle_rtf
from differsum_core.reading.parts import Part, lowered, raised, row_of, single_spaced
from differsum_core.text.blocks import Kind


def read_docx(data: bytes) -> Iterator[Part]:
    return _read(restyle_docx(data), "docx")


def read_doc(data: bytes) -> Iterator[Part]:
    return _read(restyle_doc(data), "doc")


def read_odt(data: bytes) -> Iterator[Part]:
    return _read(restyle_odt(data), "odt")


def read_rtf(data: bytes) -> Iterator[Part]:
    return _read(restyle_rtf(data), "rtf")


def _read(restyled: bytes, format: Any) -> Iterator[Part]:
    document = anydoc.to_document(restyled, format)
    yield from _parts(document.blocks, "paragraph")
    for note in document.notes:
        yield from _parts(note.blocks, "note")


def _parts(blocks: Sequence[Any], kind: Kind) -> Iterator[Part]:
    for block in blocks:
        if block.kind == "heading":
            yield Part(" ".join(_text_of(block.content).split()), "heading", block.level)
        elif block.kind == "paragraph" and (text := single_spaced(_text_of(block.content))):
            yield Part(text, kind)
        elif block.kind == "list":
            for item in block.list.items:
                yield from _parts(item.blocks, "list_item" if kind == "paragraph" else kind)
        elif block.kind == "table":
            for row in block.table.grid:
                yield from row_of([list(_parts(slot.cell.blocks, kind)) for slot in row if slot.cell])
        elif block.kind == "block_quote":
            yield from _parts(block.blocks, kind)
        elif block.text:
            yield Part(block.text, "code")


def _text_of(inlines: Sequence[Any]) -> str:
    """`office_styles` says what each style stands for. A note's mark and a picture have no text."""
    pieces = []
    for render, run in groupby(inlines, _renderer):
        texts = (
            _text_of(item.content) if item.content else "\n" if item.kind == "line_break" else item.text for item in run
        )
        pieces.append(render("".join(filter(None, texts))) if render else "")
    return "".join(pieces)


def _renderer(inline: Any) -> Any:
    style = inline.style
    return (
        str if style is None else None if style.strike else raised if style.italic else lowered if style.bold else str
    )

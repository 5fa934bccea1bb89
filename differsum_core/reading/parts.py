"""What every reader gives: the parts of a file, in order, which are then laid end to end as a `Document`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

from differsum_core.reading.decoding import without_control_codes
from differsum_core.text.blocks import HEADINGS, Block, Kind
from differsum_core.text.document import Document, check_size, plain_blocks, within_limit
from differsum_core.text.layout import ends_sentence
from differsum_core.text.words import UNSPACED

_RAISED = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_HAS_RAISED_FORM = regex.compile(r"[-−–+=()ni0-9, ]+")
_NEEDS_NO_RAISING = regex.compile(r"(?i)st|nd|rd|th|[eè]?re?s?|è?m?es?|[oº]s?|tm|sm|\[.*\]|\W*|.{20,}")
_UNSPACED_END = regex.compile(rf"(?r)(?:{UNSPACED}|[，。、；：！？])$", regex.V1)
_LONGEST_HEADING, _LONGEST_STATEMENT = 300, 80  # characters in a heading, and in one that ends as a sentence does
_LONGEST_CELL, _LONGEST_BULLET = 200, 4  # characters


@dataclass
class Part:
    """A block's text, with what the file says of it. `Block` describes the other fields."""

    text: str
    kind: Kind = "paragraph"
    level: int = 0
    page: int | None = None
    time: float | None = None
    speaker: str | None = None
    continues: bool = False


def assemble(parts: Iterable[Part]) -> Document:
    """A blank line parts the blocks. Where a part has line breaks, they are judged as plain text's are."""
    pieces: list[str] = []
    blocks: list[Block] = []
    size = 0
    for part in within_limit((part for part in parts if part.text.strip()), "it"):
        text, continues = without_control_codes(part.text).strip("\n").rstrip(), part.continues and bool(blocks)
        if not text:
            continue
        # Contracts number their clauses with heading styles.
        if part.kind == "heading" and len(text) > (_LONGEST_STATEMENT if text[-1] in ".;:," else _LONGEST_HEADING):
            part = replace(part, kind="paragraph", level=0)
        gap = space_after(pieces[-1]) if continues else "\n\n" if blocks else ""
        start, size = size + len(gap), size + len(gap) + len(text)
        check_size(size, "it")
        pieces += [gap, text]
        is_laid_out = "\n" in text and part.kind not in (*HEADINGS, "code")
        for inner in plain_blocks(text, "it") if is_laid_out else [Block(len(text) - len(text.lstrip()), len(text))]:
            kind, level = (inner.kind, inner.level) if part.kind == "paragraph" else (part.kind, part.level)
            place = (), part.page, part.time, part.speaker, continues
            blocks.append(Block(start + inner.start, start + inner.end, kind, level, *place))
            continues = False
    return Document.of_blocks("".join(pieces), blocks, "it")


def space_after(line: str) -> str:
    """What joins a line to the next. Chinese and Japanese put no space there."""
    return "" if _UNSPACED_END.match(line) else " "


def single_spaced(text: str) -> str:
    """Without runs of spaces, empty lines, or the soft hyphens that only say where a word may break."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.replace("\xad", "").split("\n"))))


def raised(text: str) -> str:
    """An exponent or a note's number as plain text: 10⁶, or x^(a+b) where Unicode has no raised form."""
    core = text.strip()
    if _NEEDS_NO_RAISING.fullmatch(core):
        return text
    if _HAS_RAISED_FORM.fullmatch(core):
        return text.replace(core, core.replace(" ", "").translate(_RAISED))
    return text.replace(core, f"^{core}" if len(core) == 1 else f"^({core})")


def lowered(text: str) -> str:
    return text.translate(_LOWERED)


def row_of(cells: list[list[Part]]) -> list[Part]:
    """A table's row as one part, unless the table only lays out prose or a list."""
    filled = [cell for cell in cells if cell]
    parts = [part for cell in filled for part in cell]
    if len(parts) == 2 and len(parts[0].text) <= _LONGEST_BULLET and ends_sentence(parts[1].text):
        return [Part(f"{parts[0].text} {parts[1].text}", "list_item")]
    is_layout = len(parts) > len(filled) or any(len(part.text) > _LONGEST_CELL or part.level for part in parts)
    if is_layout or not parts or (len(parts) == 1 and ends_sentence(parts[0].text)):
        return parts
    return [Part(" ".join(part.text.replace("\n", " ") for part in parts), "table_row")]

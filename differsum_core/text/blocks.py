"""A block: a stretch of a document with one role, such as a paragraph or a heading."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal[
    "title", "heading", "paragraph", "list_item", "caption", "table_row", "note", "reference", "code", "turn", "quote"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
HEADINGS = ("title", "heading")
PROSE = ("paragraph", "list_item", "turn")


@dataclass(slots=True)
class Block:
    """A stretch of a document with one role, such as a paragraph or a heading.

    Attributes:
        start, end: Its place in the document's text.
        kind: Its role. A `"turn"` is someone speaking, and a `"quote"` is an earlier message in a reply.
        level: A heading's depth. The outermost has the lowest.
        section: The headings that it stands under, outermost first. A heading stands under itself.
        page: Its page or slide, from 1.
        time: When it was said, in seconds.
        speaker: Who said or wrote it.
        continues: Whether it goes on from the block before, across a page break or a cue. A sentence may span both.
    """

    start: int
    end: int
    kind: Kind = "paragraph"
    level: int = 0
    section: tuple[str, ...] = ()
    page: int | None = None
    time: float | None = None
    speaker: str | None = None
    continues: bool = False

"""Gives blocks the roles that their file does not state. For plain text, that is all of them."""

from collections.abc import Sequence

import regex

from differsum_core.text.blocks import HEADINGS, Block, Kind
from differsum_core.text.layout import DANGLING_WORDS, ends_sentence, opens_item
from differsum_core.text.turns import find_turn, is_conversation, seconds_of
from differsum_core.text.words import WORD, count_words

_OPENING = 200  # characters of a block that decide its role
_PLAIN_MARKS = regex.compile(r"(?P<heading>#{1,6}) +\S|(?P<table_row>\|.*\|)|(?P<code>\$ [a-z]|>>> )")
_UNDERLINE = regex.compile(r"\r?\n[ \t]*([=~*-])\1{2,}[ \t]*(?:[\r\n]|$)")
_LABELS = regex.compile(
    r"""(?P<caption>(?i:(?:photo(?:graph)?|image|picture|illustration|caption)(?:\ credits?)?\ ?:
                       |(?:fig(?:ure|\.)|table)\ ?\d[\d.]{0,4}[a-z]?\ ?[.:|](?:\s|$)))
      | (?P<note>(?:From|To|Cc|Bcc|Subject|Date|Sent):\s
                |(?:By|BY|(?:Written|Posted)\ by)\ \p{Lu}\S*(?:\ (?:\p{Lu}\S*|and|for|[,.|])){1,14}$
                |(?:[^"\n]{1,60}:\s)?(?:Reacted|Replying)\ to\ ["“])""",
    regex.VERBOSE,
)
_NUMBERING = regex.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+\p{L}")
_NOT_A_HEADING = regex.compile(r"^[\p{Ll}\W]|[,;]$|[@=]|://|\b(?:19|20)\d\d$(?<=\d,? \d{4}|^\d.*)|\.{4}")
# In words. Where few words lie in lines with no full stop, even a long line without one is a heading.
_LONGEST_LABEL, _LONGEST_HEADING, _LONGEST_RARE_HEADING, _RARELY_OPEN = 3, 12, 25, 0.1
_TITLE_WITHIN = 3  # blocks from the start
_REFERENCES = regex.compile(
    r"(?i)[#\d.IVX ]{0,8}(?:r[eé]f[eé]renc(?:e|ia)s|bibliogra(?:phy|phie|f[ií]a)|(?:works|literature) cited)[.:]?"
)
_CITATION = regex.compile(r"[(.,] ?(?:19|20)\d\d[a-z]?(?:[).,;]|$)|^(?:19|20)\d\d|\d[-–]\d+\.?$|https?://|\bdoi\b")
_LONGEST_CITATION_GAP = 4  # blocks: one entry may come in several, some with no year or page


def read_plain_marks(text: str, blocks: Sequence[Block]) -> None:
    """What people type in plain text: `#`, underlines, bullets, fences, table bars, and a reply's `>`."""
    fence: int | None = None
    for number, block in enumerate(blocks):
        mark = _PLAIN_MARKS.match(text, block.start, block.end)
        if text.startswith("```", block.start):
            if fence is not None:
                for fenced in blocks[fence : number + 1]:
                    fenced.kind = "code"
            fence = number if fence is None else None
        elif text[max(0, block.start - 8) : block.start].rstrip(" \t").endswith(">"):
            block.kind = "quote"
        elif mark:
            block.kind, block.level = _kind_of(mark), len(mark["heading"] or "")
        elif block.end - block.start < _OPENING and (underline := _UNDERLINE.match(text, block.end)):
            if not ends_sentence(text[block.start : block.end]):
                block.kind, block.level = "heading", 1 if underline[1] == "=" else 2
        elif opens_item(text[block.start : block.start + _OPENING]):
            block.kind = "list_item"


def complete(text: str, blocks: Sequence[Block]) -> None:
    """Finds captions, turns, headings and references among blocks that have no stated role, then the sections."""
    for block in blocks:
        if (
            block.kind == "paragraph"
            and not block.continues
            and (label := _LABELS.match(text[block.start : block.end]))
        ):
            block.kind = _kind_of(label)
    _find_turns(text, blocks)
    if sum(block.kind in HEADINGS for block in blocks) <= 1:
        _find_headings(text, blocks)
    first = next((block for block in blocks[:_TITLE_WITHIN] if block.kind in HEADINGS), None)
    if first and all(block is first or block.level > first.level for block in blocks if block.kind in HEADINGS):
        first.kind = "title"
    _find_references(text, blocks)
    _fill_sections(text, blocks)


def is_caption(line: str) -> bool:
    label = _LABELS.match(line)
    return bool(label and label["caption"])


def numbering_depth(heading: str) -> int:
    """0 for "2 Methods" or no number, 1 for "2.1 Data", and so on."""
    numbering = _NUMBERING.match(heading)
    return numbering[1].count(".") if numbering else 0


def _kind_of(match: regex.Match[str]) -> Kind:
    return match.lastgroup  # type: ignore[return-value]


def _find_turns(text: str, blocks: Sequence[Block]) -> None:
    paragraphs = [block for block in blocks if block.kind == "paragraph"]
    turns = [None if block.continues else find_turn(text, block.start, block.end) for block in paragraphs]
    if not is_conversation(turns):
        return
    speaker = time = None
    for block, turn in zip(paragraphs, turns, strict=True):
        if turn:
            speaker, time = turn["speaker"] or speaker, seconds_of(turn["time"]) if turn["time"] else None
        if speaker or time is not None:
            block.kind, block.speaker, block.time = "turn", speaker, time


def _find_headings(text: str, blocks: Sequence[Block]) -> None:
    """A short line that is no sentence, and stands over sentences or a list."""
    lines = [" ".join(text[block.start : block.end].split()) for block in blocks]
    is_closed = list(map(ends_sentence, lines))
    open_size = sum(len(line) for line, closed in zip(lines, is_closed, strict=True) if not closed)
    longest = _LONGEST_RARE_HEADING if open_size < _RARELY_OPEN * len(text) else _LONGEST_HEADING
    to_body = len(blocks)  # how many lines down the next prose is
    for number in reversed(range(len(blocks))):
        block, line = blocks[number], lines[number]
        numbering = _NUMBERING.match(line)
        is_whole = not block.continues and not (number + 1 < len(blocks) and blocks[number + 1].continues)
        may_be = block.kind == "paragraph" or (
            block.kind == "list_item" and numbering and _stands_apart(blocks, number)
        )
        if is_whole and may_be and _looks_like_heading(line, is_closed[number], longest):
            to_body += 1
            if (to_body <= 2 or number == 0) and number + 1 < len(blocks) and to_body < len(blocks):
                block.kind = "heading"
                block.level = 1 if number == 0 and to_body > 1 and not numbering else 2 + numbering_depth(line)
        elif block.kind != "note":
            is_body = is_closed[number] or not is_whole or block.kind != "paragraph" or len(line) > _OPENING
            to_body = 0 if is_body else to_body + 1


def _stands_apart(blocks: Sequence[Block], number: int) -> bool:
    return all(
        block.kind != "list_item" for block in blocks[max(0, number - 1) : number + 2] if block is not blocks[number]
    )


def _looks_like_heading(line: str, is_closed: bool, longest: int) -> bool:
    if len(line) > _OPENING or _NOT_A_HEADING.search(line) or not any(map(str.isalpha, line)):
        return False
    words = count_words(line)
    if is_closed:
        return (line.isupper() and line.isascii() and words <= _LONGEST_HEADING) or (
            line[-1] == ":" and words <= _LONGEST_LABEL
        )
    return words <= longest and line.rsplit(maxsplit=1)[-1] not in DANGLING_WORDS


def _find_references(text: str, blocks: Sequence[Block]) -> None:
    """What follows a "References" heading, for as long as years and pages recur. An appendix may come after."""
    latest = None
    for number, block in enumerate(blocks):
        if _REFERENCES.fullmatch(text, block.start, block.end):
            latest = number
            if block.kind not in HEADINGS:
                block.kind, block.level = "heading", 2
        elif latest is None or number - latest > _LONGEST_CITATION_GAP or block.kind in HEADINGS:
            continue
        elif _CITATION.search(text[block.start : block.end]):
            for entry in blocks[latest + 1 : number + 1]:
                entry.kind = entry.kind if entry.kind in HEADINGS else "reference"
            latest = number


def _fill_sections(text: str, blocks: Sequence[Block]) -> None:
    levels: list[int] = []
    section: tuple[str, ...] = ()
    for block in blocks:
        if block.kind in HEADINGS and WORD.search(text, block.start, block.end):
            levels = [*(level for level in levels if level < block.level), block.level]
            section = (*section[: len(levels) - 1], " ".join(text[block.start : block.end].lstrip("#").split()))
        # A file's notes come at its end, far from the section that they belong to.
        block.section = () if block.kind == "note" else section

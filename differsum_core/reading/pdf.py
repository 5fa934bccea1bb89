"""A PDF's paragraphs, headings and notes, each with its page."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from differsum_core.reading.parts import Part, space_after
from differsum_core.reading.pdf_furniture import step, without_page_furniture
from differsum_core.reading.pdf_lines import Line, read_lines
from differsum_core.reading.pdf_spelling import is_compound
from differsum_core.text.blocks import Kind
from differsum_core.text.layout import ends_sentence, opens_item
from differsum_core.text.structure import is_caption, numbering_depth

_BROKEN_WORD = regex.compile(r"(?r)(\w+)[-\u2010\xad]$")
_WORD = regex.compile(r"\w+(?:-\w+)*")
_NOTE_MARK = regex.compile(r"[⁰¹²³⁴-⁹*∗†‡^]|\d{1,3}[.)]? ?\p{Lu}")
_TRAILING_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹,"
_SMALL, _LARGE = 0.93, 1.12  # of the body's type
_LONGEST_HEADING = 200  # characters
_FARTHEST_CONTINUATION = 40  # paragraphs

Paragraph = list[Line]


def read_pdf(data: bytes) -> Iterator[Part]:
    lines = read_lines(data)
    if not lines or not (layout := _Layout(lines)).lines:
        raise ValueError("the PDF has no text; if it is a scan, run OCR on it first")
    return layout.parts()


def _is_closed(line: Line) -> bool:
    return ends_sentence(line.text.rstrip(_TRAILING_MARKS)) and line.text[-1] != ","


def _is_alike(line: Line, other: Line) -> bool:
    return abs(line.size - other.size) <= 0.08 * line.size


class _Layout:
    """What is usual in this document: its type, its line spacing, its line width and its words."""

    def __init__(self, lines: list[Line]) -> None:
        steps = sorted(size for pair in pairwise(lines) if 0.002 < (size := step(*pair)) < 0.05)
        self.wide_gap = 1.3 * steps[len(steps) // 3] if steps else 0.02
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        # Notes and tables can outweigh the body, so it is the largest type that has a good share of the text.
        self.body_size = max(size for size, count in sizes.items() if count >= 0.5 * max(sizes.values()))
        self.lines = without_page_furniture(lines, self.wide_gap, self.body_size)
        self.full_width = 0.8 * sorted(line.width for line in lines)[len(lines) * 3 // 4]
        self.vocabulary = {
            word.lower()
            for previous, line in pairwise([lines[0], *lines])
            # The halves of a broken word are not words.
            for word in _WORD.findall(_BROKEN_WORD.sub("", line.text))[bool(_BROKEN_WORD.match(previous.text)) :]
        }

    def parts(self) -> Iterator[Part]:
        paragraphs = self._paragraphs()
        kinds = [self._kind_of(paragraph) for paragraph in paragraphs]
        self._mark_footnotes(paragraphs, kinds)
        _mark_title(paragraphs, kinds)
        self._rejoin(paragraphs, kinds)
        styles = {_style_of(own) for own, kind in zip(paragraphs, kinds, strict=True) if own and kind == "heading"}
        levels = {style: 10 * rank for rank, style in enumerate(sorted(styles, reverse=True), 1)}
        for paragraph, kind in zip(paragraphs, kinds, strict=True):
            for number, (page, text) in enumerate(self._text_by_page(paragraph)):
                level = levels[_style_of(paragraph)] + numbering_depth(text) if kind == "heading" else 0
                yield Part(text, kind, level, page, continues=number > 0)

    def _paragraphs(self) -> list[Paragraph]:
        paragraphs = [self.lines[:1]]
        for line, following in pairwise(self.lines):
            if self._runs_on(line, following):
                paragraphs[-1].append(following)
            else:
                paragraphs.append([following])
        return paragraphs

    def _runs_on(self, line: Line, following: Line) -> bool:
        if not _is_alike(line, following):
            return False
        if _BROKEN_WORD.match(line.text) and following.text[0].isalnum():
            return True
        if following.text[0].islower() and not _is_closed(line):
            return not opens_item(following.text) or line.width > self.full_width
        if opens_item(following.text) and (
            _is_closed(line) or line.width <= self.full_width or not following.text[0].isalnum()
        ):
            return False
        if line.has_cells or line.is_bold != following.is_bold or is_caption(following.text) and _is_closed(line):
            return False
        gap = self.wide_gap * max(1, line.size / self.body_size)
        if line.size > _LARGE * self.body_size:  # a title's lines need not be full
            return step(line, following) <= gap and line.text[-1] != "."
        is_below = line.page == following.page and 0 < line.level - following.level < 3 * gap
        is_indented = is_below and _is_closed(line) and line.size / 2 < following.left - line.left < 5 * line.size
        # A longer step is to the next column or page, and says nothing about the paragraph.
        is_parted = is_indented or (is_below and step(line, following) > gap)
        # A line that stops within a sentence may be an indented one, or have wrapped before a long link.
        return line.width > self.full_width * (1 if _is_closed(line) or not is_below else 0.8) and not is_parted

    def _kind_of(self, paragraph: Paragraph) -> Kind:
        first, text = paragraph[0], " ".join(line.text for line in paragraph)
        if is_caption(text):
            return "caption"
        if all(line.has_cells for line in paragraph):
            return "table_row"
        stands_out = first.size > _LARGE * self.body_size or (first.is_bold and first.size > _SMALL * self.body_size)
        is_phrase = (
            len(text) <= _LONGEST_HEADING
            and not text.endswith((".", ",", ";"))
            and text[0].isalnum()
            and not text[0].islower()
        )
        if stands_out and is_phrase and sum(map(str.isalpha, text)) > max(2, len(text) / 2):
            return "heading"
        return "list_item" if opens_item(text) else "paragraph"

    def _mark_footnotes(self, paragraphs: list[Paragraph], kinds: list[Kind]) -> None:
        """Small type below a page's body, from the first line that opens with a note's mark."""
        for _, own in groupby(range(len(paragraphs)), lambda number: paragraphs[number][0].page):
            numbers = list(own)
            page = paragraphs[numbers[0]][0].page
            body = [
                line
                for number in numbers
                for line in paragraphs[number]
                if line.page == page and line.size > _SMALL * self.body_size
            ]
            in_notes = False
            for number in numbers:
                first = paragraphs[number][0]
                is_last = not any(
                    line.level < first.level and abs(line.left - first.left) < line.width / 2 for line in body
                )
                in_notes = (
                    first.size <= _SMALL * self.body_size
                    and first.level < 0.6
                    and is_last
                    and (in_notes or bool(_NOTE_MARK.match(first.text)))
                )
                kinds[number] = "note" if in_notes else kinds[number]

    def _rejoin(self, paragraphs: list[Paragraph], kinds: list[Kind]) -> None:
        """Mends a paragraph that notes, captions or tables interrupt. They then follow it."""
        for number in reversed(range(len(paragraphs))):
            last = paragraphs[number][-1]
            if kinds[number] not in ("paragraph", "list_item") or _is_closed(last) or last.width <= self.full_width:
                continue
            for later in range(number + 1, min(len(paragraphs), number + _FARTHEST_CONTINUATION)):
                rest = paragraphs[later]
                if not rest or kinds[later] in ("note", "caption", "table_row") or rest[0].size < _SMALL * last.size:
                    continue
                is_after_notes = "note" in kinds[number + 1 : later] and kinds[later] == "paragraph"
                if later > number + 1 and _is_alike(last, rest[0]) and (rest[0].text[0].islower() or is_after_notes):
                    paragraphs[number], paragraphs[later] = paragraphs[number] + rest, []
                break

    def _text_by_page(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        """A word that is broken across two pages stays on the first."""
        pieces: list[tuple[int, str]] = []
        for line in paragraph:
            page, latest = pieces[-1] if pieces else (line.page, "")
            broken, rest = _BROKEN_WORD.match(latest), _WORD.match(line.text)
            text = line.text
            if broken and rest:
                keeps_hyphen = latest[-1] != "\xad" and is_compound(broken[1], rest[0], self.vocabulary)
                ending, _, text = text.partition(" ")
                pieces[-1] = page, (latest if keeps_hyphen else latest[:-1]) + ending
            if text:
                pieces.append((line.page, text))
        for page, own in groupby(pieces, lambda piece: piece[0]):
            yield page, "".join(text + space_after(text) for _, text in own).rstrip()


def _mark_title(paragraphs: list[Paragraph], kinds: list[Kind]) -> None:
    """The largest heading, if it is on the first page and no other is as large. Above it is only a masthead."""
    sizes = [paragraph[0].size * (kind == "heading") for paragraph, kind in zip(paragraphs, kinds, strict=True)]
    title = sizes.index(max(sizes))
    if sizes[title] and sizes.count(sizes[title]) == 1 and paragraphs[title][0].page == paragraphs[0][0].page:
        kinds[: title + 1] = [*("paragraph" if kind == "heading" else kind for kind in kinds[:title]), "title"]


def _style_of(heading: Paragraph) -> tuple[int, bool]:
    return round(heading[0].size), heading[0].text.isupper()

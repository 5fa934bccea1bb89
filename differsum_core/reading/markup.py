"""HTML's elements as parts: those of a web page, a mail, a book's chapter or rendered Markdown."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from differsum_core.reading.parts import Part, lowered, raised, row_of, single_spaced
from differsum_core.text.blocks import Kind
from differsum_core.text.document import check_size
from differsum_core.text.layout import ends_sentence

_NO_TEXT = set(
    "head title script style template svg canvas iframe object video audio select textarea button rt rp".split()
)
_BLOCKS = set(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav ol p pre section summary table td th tr ul".split()
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("figcaption", "caption"), "caption"),
    "li": "list_item",
    "aside": "note",
}
_KIND_NAMES = re.compile(
    r"(?P<caption>caption|credit)|(?P<note>footnote|endnote|byline|hatnote)|(?P<reference>biblio|\breferences\b|ref-?list)"
    r"|(?P<table_row>infobox)"
)
# Links that stand for nothing: a heading's anchor, a note's number, the way back from a note.
_MARK_NAMES = re.compile(
    r"headerlink|editsection|noteref|backlink|backref|footnote-(?:ref|back)|sr-only|visually-?hidden"
)
_EFFECT_OF_TAG = {"del": "struck", "s": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}
_EFFECT_OF_STYLE = re.compile(
    r"(?i)(?P<hidden>display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all)|(?P<struck>line-through)"
    r"|(?P<raised>vertical-align\s*:\s*super|position\s*:\s*relative;\s*top\s*:\s*-)"
    r"|(?P<lowered>vertical-align\s*:\s*sub)"
)
_NOT_RULES = re.compile(r"(?s)/\*.*?\*/|@[^{};]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}")
_SIMPLE_SELECTOR = re.compile(r"\w*\.[\w-]+")
_SPACE = re.compile(r"\s+")


@dataclass
class Element:
    """A block element, and the range of the parts within it."""

    node: LexborNode
    names: str  # its classes and roles
    start: int
    end: int = 0
    kind: Kind = "paragraph"
    level: int = 0
    cell_starts: list[int] = field(default_factory=list)

    @property
    def span(self) -> slice:
        return slice(self.start, self.end)


class Markup:
    """Reads a page as a browser shows it, less what is hidden or struck out."""

    def __init__(self, html: str, stylesheet: str = "") -> None:
        self.parts: list[Part] = []
        self.linked: list[int] = []  # how many of each part's characters are in links
        self.elements: list[Element] = []
        tree = LexborHTMLParser(html)
        self._effects = _styled_nodes(tree, stylesheet + "".join(node.text() for node in tree.css("style")))
        tree.strip_tags(["script", "style"])
        self._pieces: list[str] = []
        self._link_depth = self._link_size = self._size = 0
        if tree.body is None:
            return
        self._size_of_page = len(tree.body.text())
        self._open = [Element(tree.body, "", 0)]
        # A stack of generators, because unclosed tags nest deeper than Python's calls can.
        stack = [self._visit(tree.body)]
        while stack:
            child = next(stack[-1], None)
            if child is None:
                stack.pop()
            elif child.is_text_node:
                self._add_text(_SPACE.sub(" ", child.text_content or ""))
            elif child.is_element_node:
                stack.append(self._visit(child))

    def _add_text(self, text: str) -> None:
        self._pieces.append(text)
        self._link_size += len(text.strip()) * bool(self._link_depth)

    def _visit(self, node: LexborNode) -> Iterator[LexborNode]:
        """Yields the children to visit, and does what the element needs before and after them."""
        tag, attributes = node.tag or "", node.attributes
        names = " ".join(attributes.get(name) or "" for name in ("class", "role", "epub:type")).lower()
        effect = self._effect_of(node, attributes)
        if tag in _NO_TEXT or effect in ("hidden", "struck") or (tag not in _BLOCKS and _MARK_NAMES.search(names)):
            return
        if tag == "math":  # its elements' text, run together, would turn x² into x2
            self._add_text(attributes.get("alttext") or " ".join(node.text(separator=" ").split()))
        elif tag == "br":
            self._pieces.append("\n")
        elif tag in _BLOCKS:
            yield from self._visit_block(node, names)
        elif self._is_inline_caption(node, names):
            yield from self._visit_block(node, "caption")
        elif effect and not node.css_first("p, div, br"):
            if not node.css_first("a[href*='#']"):  # with a link, it is a note's number
                self._add_text((raised if effect == "raised" else lowered)(_SPACE.sub(" ", node.text())))
        elif tag != "a" or not _is_note_link(node, attributes):
            is_link = tag == "a" and "href" in attributes
            self._link_depth += is_link
            yield from node.iter(include_text=True)
            self._link_depth -= is_link

    def _is_inline_caption(self, node: LexborNode, names: str) -> bool:
        """A `<span>` or the like that calls itself a caption, where it opens what would pass for prose."""
        is_named = node.tag != "a" and "caption" in f"{names} {node.id}".lower()
        return is_named and self._open[-1].kind in ("paragraph", "list_item") and not "".join(self._pieces).strip()

    def _visit_block(self, node: LexborNode, names: str) -> Iterator[LexborNode]:
        self._end_part()
        outer, tag = self._open[-1], node.tag or ""
        element = Element(node, names, len(self.parts), kind=outer.kind, level=outer.level)
        stated = _KIND_NAMES.search(names)
        if stated and 2 * len(node.text()) < self._size_of_page:
            element.kind = stated.lastgroup  # type: ignore[assignment]
        elif tag in _KINDS and outer.kind in ("paragraph", "list_item"):
            element.kind, element.level = _KINDS[tag], int(tag[1]) if _KINDS[tag] == "heading" else 0
        if tag in ("td", "th"):
            outer.cell_starts.append(element.start)
        self._open.append(element)
        if tag == "pre":
            self._add_preformatted(node)
        else:
            yield from node.iter(include_text=True)
        self._end_part()
        self._open.pop()
        if element.cell_starts:
            self._join_cells(element)
        element.end = len(self.parts)
        self.elements.append(element)

    def _effect_of(self, node: LexborNode, attributes: dict[str, Any]) -> str | None:
        styled = _EFFECT_OF_STYLE.search(attributes.get("style") or "")
        effect = styled.lastgroup if styled else self._effects.get(node.mem_id) or _EFFECT_OF_TAG.get(node.tag or "")
        if effect == "hidden" or attributes.get("hidden", "until-found") != "until-found":
            # What holds nearly the whole page is hidden only until a script shows it.
            return "hidden" if len(node.text()) < 0.8 * self._size_of_page else None
        return effect

    def _end_part(self) -> None:
        for paragraph in re.split(r"\n *\n", "".join(self._pieces)):
            if text := single_spaced(paragraph):
                element = self._open[-1]
                self._append(Part(text.replace("\n", " ") if element.level else text, element.kind, element.level))
        self._pieces, self._link_size = [], 0

    def _append(self, part: Part) -> None:
        self.parts.append(part)
        self.linked.append(min(self._link_size, len(part.text)))
        self._link_size -= self.linked[-1]
        self._size += len(part.text)
        check_size(self._size, "it")

    def _add_preformatted(self, node: LexborNode) -> None:
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        text = node.text()
        is_code = node.css_first("[class*=lang]") or not is_prose(text)
        if text.strip():
            self._append(Part(text, "code" if is_code else self._open[-1].kind))

    def _join_cells(self, row: Element) -> None:
        ends = [*row.cell_starts[1:], len(self.parts)]
        parts = row_of([self.parts[start:end] for start, end in zip(row.cell_starts, ends, strict=True)])
        if len(parts) <= 1 and len(self.parts) > row.start:
            self.parts[row.start :], self.linked[row.start :] = parts, [sum(self.linked[row.start :])]
            while self.elements and self.elements[-1].start >= row.start:
                self.elements.pop()


def is_prose(text: str) -> bool:
    """Whether preformatted text is mostly plain words, in sentences."""
    words = text.split()
    plain = sum(word.strip(".,;:?!\"'()’“”").replace("-", "").replace("'", "").isalpha() for word in words)
    return plain > 0.7 * len(words) and sum(ends_sentence(word) and word[-1] != ":" for word in words) > len(words) / 80


def _is_note_link(link: LexborNode, attributes: dict[str, Any]) -> bool:
    return "#" in (attributes.get("href") or "") and (
        link.text().strip() in ("¶", "#", "§", "↑", "↩", "↩︎", "^")
        or link.css_first("sup") is not None
        and len(link.text()) < 8
    )


def _styled_nodes(tree: LexborHTMLParser, stylesheet: str) -> dict[int, str | None]:
    """The effects that rules for one class give, which is how word processors and books mark them."""
    effects: dict[int, str | None] = {}
    for rule in _NOT_RULES.sub("", stylesheet).split("}"):
        selectors, _, style = rule.partition("{")
        if effect := _EFFECT_OF_STYLE.search(style):
            for selector in filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(","))):
                with suppress(SelectolaxError):
                    # With a second class, such as "tab active", another rule may well undo this one.
                    alone = (node for node in tree.css(selector) if " " not in (node.attributes["class"] or "").strip())
                    effects |= {
                        node.mem_id: effect.lastgroup for node in (alone if effect["hidden"] else tree.css(selector))
                    }
    return effects

"""Markdown, by way of the HTML that it stands for."""

import re
import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from differsum_core.reading.markup import Markup, is_prose
from differsum_core.reading.parts import Part

_DEEPEST = 200  # the parser silently drops what is nested deeper than it is told to go
# Only keys, their indented values, lists and comments. Prose between two rules is not front matter.
_FRONT_MATTER = re.compile(
    r"""\s*(---|\+\+\+) *\n(?=(?:#.*\n|\s)*+[\w."'-]+ *[:=])"""
    r"""((?>(?:[\w."'-]+(?: [\w-]+)? *[:=].*|[ \t#\[\]].*|- .*|)\n)*?)(?:\1|\.\.\.) *(?:\n|$)"""
)
_TITLE = re.compile(r"""(?m)^title *[:=] *(["']?)([^>|\s].*)\1 *$""")
_TAG = re.compile(r"<([A-Za-z][\w-]*)[^<>]*(?<!/)>")
_NEED_NO_END = set("br hr img source input meta link col wbr p li td th tr dd dt div".split())
_RUNS_TO_ITS_END = re.compile(r"(?i)<(script|pre|style|textarea)\b|<!--|<\?")


def read_markdown(text: str) -> list[Part]:
    title = None
    if front_matter := _FRONT_MATTER.match(text):
        title, text = _TITLE.search(front_matter[2]), text[front_matter.end() :]
    parts = Markup(_render(text)).parts
    if title and not (parts and parts[0].text == title[2]):
        parts.insert(0, Part(title[2], "title"))
    return parts


def _render(text: str) -> str:
    parser = MarkdownIt(options_update={"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.at("html_block", _closed_html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    tokens = parser.parse(text)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise ValueError(f"its lists or quotations are nested over {_DEEPEST // 2} deep")
    closed = _end_tags([token.content for token in tokens if token.type == "html_block"])
    for token in tokens:
        if token.type == "html_block":
            token.content = _show_bare_tags(token.content, closed)
        elif token.type == "code_block" and is_prose(token.content):
            token.type, token.content = "html_block", _render(textwrap.dedent(token.content).lstrip())
        elif token.type in ("footnote_reference_open", "footnote_reference_close"):
            token.type, token.content = "html_block", "<aside>" if token.nesting > 0 else "</aside>"
        elif token.children:
            _mend_inline_tags(token.children)
    return parser.renderer.render(tokens, parser.options, {})


def _closed_html_block(state: StateBlock, line: int, last_line: int, silent: bool) -> Any:
    """CommonMark lets a line that opens with a bare `<script>` swallow the rest of the file."""
    start = state.bMarks[line] + state.tShift[line]
    if opener := _RUNS_TO_ITS_END.match(state.src, start):
        end = f"</{opener[1]}" if opener[1] else "-->" if opener[0] == "<!--" else "?>"
        if state.src.find(end, start) < 0:
            return False
    return html_block(state, line, last_line, silent)


def _mend_inline_tags(tokens: Sequence[Token]) -> None:
    tags = [token for token in tokens if token.type == "html_inline"]
    closed = _end_tags([tag.content for tag in tags])
    for tag in tags:
        tag.content = _show_bare_tags(tag.content, closed)


def _end_tags(snippets: Sequence[str]) -> set[str]:
    return set(re.findall(r"</([\w-]+)", "".join(snippets).lower()))


def _show_bare_tags(html: str, closed: set[str]) -> str:
    """A tag that is never closed is being talked about, as in "a <script> element" or "Vec<T>"."""
    return _TAG.sub(
        lambda tag: tag[0] if tag[1].lower() in closed | _NEED_NO_END or "=" in tag[0] else escape(tag[0]), html
    )

"""The prose of a document file, as plain text with a blank line between blocks."""

import io
from collections.abc import Callable

from differsum_core.reading.decoding import open_text, without_control_codes
from differsum_core.text.document import MAX_CHARACTERS

# No encoding takes more than four bytes a character. Other formats also hold markup and pictures.
MAX_BYTES = {
    "text": 4 * MAX_CHARACTERS,
    "markdown": 4 * MAX_CHARACTERS,
    "html": 50_000_000,
    "pdf": 500_000_000,
    "docx": 500_000_000,
}

_BLOCK_TAGS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "tr", "blockquote", "summary")
_PAGE_BREAKS = str.maketrans("\v\f", "  ")  # lxml rejects them
_NOT_PROSE = ("pre", "script", "style", "head")


def read_document(data: bytes, kind: str, encoding: str | None = None) -> str:
    if len(data) > MAX_BYTES[kind]:
        raise ValueError(f"it is over the limit of {MAX_BYTES[kind]:,} bytes for {kind}; summarize it in parts")
    if kind == "pdf":
        from differsum_core.reading.pdf import read_pdf

        return read_pdf(data)
    if kind == "docx":
        return _read_docx(data)
    return _TEXT_READERS[kind](without_control_codes(open_text(data, encoding).read()))


def _prose_of(html: str) -> str:
    import lxml.html

    root = lxml.html.document_fromstring(f"<body>{html}</body>".translate(_PAGE_BREAKS))
    for element in list(root.iter(*_NOT_PROSE)):
        element.drop_tree()
    for element in root.iter(*_BLOCK_TAGS):
        element.text, element.tail = "\u2029" + (element.text or ""), "\u2029" + (element.tail or "")
    for element in root.iter("br", "td", "th"):
        element.tail = ("\u2028" if element.tag == "br" else " ") + (element.tail or "")
    blocks = (
        "\n".join(filter(None, (" ".join(line.split()) for line in block.split("\u2028"))))
        for block in root.text_content().split("\u2029")
    )
    return "\n\n".join(filter(None, blocks))


def _read_markdown(text: str) -> str:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.front_matter import front_matter_plugin

    return _prose_of(MarkdownIt().enable(["table", "strikethrough"]).use(front_matter_plugin).render(text))


def _read_html(text: str) -> str:
    import trafilatura

    article = trafilatura.extract(text, output_format="html", include_comments=False)
    if article is None:
        raise ValueError("the page has no article text; if scripts build it, save it from a browser first")
    return _prose_of(article)


def _read_docx(data: bytes) -> str:
    import mammoth

    if not data.startswith(b"PK"):
        raise ValueError("this is not a DOCX file; it may be an old .doc, or have a password")
    return _prose_of(mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda image: []).value)


_TEXT_READERS: dict[str, Callable[[str], str]] = {"text": str, "markdown": _read_markdown, "html": _read_html}

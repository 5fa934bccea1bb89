"""Web pages, Markdown and books."""

import io
import textwrap
import zipfile

import pytest
from reading import PARAGRAPHS, blocks_in, places_in, read_as, sentences_in
from tiny import ARTICLE

from differsum_core.text.document import Document


def paragraphs(start, end):
    return "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS[start:end])


def test_markdown_gives_its_prose():
    source = (
        "---\ntitle: Ferries\nlayout: hidden\n---\n# The plan\nWe **must** read [the\nguide](http://example.com)"
        " &amp; `run` it.\n"
        "```\nx = 1\n```\n- one\n- two\n\n![hidden](a.png)\n\n| a | b |\n|---|---|\n| 1 | 2 |\n<!-- hidden -->"
    )
    assert sentences_in(source, "markdown") == [
        "Ferries",
        "The plan",
        "We must read the guide & run it.",
        "x = 1",
        "one",
        "two",
        "a b",
        "1 2",
    ]


def test_html_gives_the_article_and_not_the_navigation():
    body = "".join(f"<p>{textwrap.fill(paragraph, 60)}</p>" for paragraph in PARAGRAPHS).replace(
        "diesel", "<b>diesel</b>"
    )
    page = (
        "<html><head><title>Site</title><script>var hidden;</script></head><body>"
        '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
        f"<article><h1>New ferries</h1>{body}</article><footer><p>All rights reserved.</p></footer></body></html>"
    )
    assert sentences_in(page, "html") == ["New ferries", *Document.of(ARTICLE).sentences]


FIRST, REST = paragraphs(0, 6), paragraphs(6, 99)
LAYOUTS = {
    "two blocks": f'<div class="story">{FIRST}</div><div class="ad">Buy it now!</div><div class="story">{REST}</div>',
    "two articles": f"<article>{FIRST}</article><article>{REST}</article>",
    "ids": f'<main><section id="a">{FIRST}</section><section id="related-work">{REST}</section></main>',
    "comments": f'<div class="post has-sidebar">{FIRST}{REST}</div><div id="comments"><p>I liked them.</p></div>',
    "unclosed": "".join(f"<font>{paragraph}<br><br>" for paragraph in PARAGRAPHS) + "<font>" * 2000,
    "pre": "<pre>" + "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS),
    "filing": f"<DOCUMENT><TEXT><html><body><table><tr><td>{FIRST}{REST}</td></tr></table></body></html></TEXT>",
    "shown by a script": f'<div style="display: none">{FIRST}{REST}</div><script>show()</script>',
}


@pytest.mark.parametrize("body", LAYOUTS.values(), ids=LAYOUTS)
def test_every_part_of_the_article_is_read_and_nothing_else(body):
    assert sentences_in(body, "html") == Document.of(ARTICLE).sentences


@pytest.mark.parametrize(
    ("inline", "expected"),
    [
        ("pass <code>--jobs</code> now", "pass --jobs now"),
        ("10<sup>-6</sup> m<sup>2</sup> of CO<sub>2</sub> by the 3<sup>rd</sup>", "10⁻⁶ m² of CO₂ by the 3rd"),
        ("har&shy;bours", "harbours"),
        ("2<sup>k+1</sup>", "2^(k+1)"),
        ('1998<sup><a href="#n3">[3]</a></sup>', "1998"),
        ("<del>£1</del> <ins>£2</ins> <s>no</s>", "£2"),
        (
            '<i hidden>a</i><i style="display:none">b</i><i class="gone">c</i> 3<i class="up">2</i>',
            "3²",
        ),
    ],
)
@pytest.mark.parametrize("kind", ["html", "markdown"])
def test_inline_markup_keeps_its_meaning(inline, expected, kind):
    style = "<style>.gone { text-decoration: line-through } .up { vertical-align: super }</style>\n\n"
    assert f"We saw {expected} there." in sentences_in(f"{style}<p>We saw {inline} there.</p>{paragraphs(0, 3)}", kind)


def test_blocks_have_their_kinds_and_headings():
    page = (
        f"<article><h1>Plan</h1>{paragraphs(0, 1)}<h2>Boats</h2><ul><li>Two are new.</li></ul><figcaption>A hull"
        f"</figcaption><table><tr><td>Seats</td><td>90</td></tr></table><pre>x = f(1)</pre>{paragraphs(1, 2)}"
    )
    kinds = "title paragraph heading list_item caption table_row code paragraph".split()
    assert [kind for kind, _ in blocks_in(page, "html")] == kinds
    assert places_in(page, "html")["Two are new."] == {"section": ["Plan", "Boats"]}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Use a <style> tag or Vec<T>.\n\nEnd.", ["Use a <style> tag or Vec<T>.", "End."]),
        ("<script> is a tag.\n\nEnd.", ["<script> is a tag.", "End."]),
        (
            "---\nNote: it opens with a rule.\nIt goes on.\n\n---\nEnd.",
            ["Note: it opens with a rule.", "It goes on.", "End."],
        ),
        ('+++\ndraft = true\n[extra]\nteam = "x"\n+++\nEnd.', ["End."]),
        ("    This is *indented* prose, not code.\n\nEnd.", ["This is indented prose, not code.", "End."]),
        ("".join("  " * depth + "- Deep.\n" for depth in range(30)) + "\nEnd.", [*["Deep."] * 30, "End."]),
        ("It is ~~not~~ so.[^a]\n\n[^a]: A note.", ["It is so.", "A note."]),
    ],
)
def test_markdown_loses_no_prose(source, expected):
    assert sentences_in(source, "markdown") == expected


def test_nesting_past_the_parsers_limit_is_refused():
    with pytest.raises(ValueError, match="nested over"):
        read_as(">" * 300 + " Deep.", "markdown")


def test_a_book_is_read_in_the_order_of_its_spine():
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in "ab")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="text/book.opf"/></container>')
        book.writestr("text/book.opf", f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>')
        book.writestr("text/a.xhtml", "<html><head><title/></head><body><h1>Two</h1><p>It ended.</p></body></html>")
        book.writestr("text/b.xhtml", "<h1>One</h1><p>It began.</p>")
    found = places_in(packed.getvalue(), "epub")
    assert list(found) == ["One", "It began.", "Two", "It ended."] and found["It ended."] == {"section": ["Two"]}


@pytest.mark.parametrize(
    ("element", "kind"),
    [
        ('<div><span class="photo-caption">The new hull lies in the dock.</span></div>', "caption"),
        ('<div><cite id="galleryCaption1">The new hull lies in the dock.</cite></div>', "caption"),
        ('<p>The <span class="caption">new hull</span> lies in the dock.</p>', "paragraph"),
    ],
)
def test_an_inline_element_may_be_a_caption(element, kind):
    page = f"<article>{paragraphs(0, 2)}{element}{paragraphs(2, 4)}</article>"
    assert (kind, "The new hull lies in the dock.") in blocks_in(page, "html")

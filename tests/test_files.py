import io
import textwrap

import docx
import pytest
from fpdf import FPDF
from PIL import Image
from tiny import ARTICLE

from differsum_core.reading.documents import MAX_BYTES, read_document
from differsum_core.reading.tables import read_rows
from differsum_core.text.document import Document

PARAGRAPHS = ARTICLE.strip().split("\n\n")


def sentences_in(data, kind):
    return Document.of(read_document(data.encode() if isinstance(data, str) else bytes(data), kind)).sentences


def rows_in(text, kind, columns=("text",)):
    return [row if isinstance(row, list) else str(row) for row in read_rows(io.BytesIO(text.encode()), kind, columns)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(
            (name, "The café’s “crème brûlée” costs €5.\n" + ARTICLE)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
        ),
        ("cp1252", ARTICLE * 200 + "It cost £5 – that’s all.\n"),
        ("cp1251", "Совет одобрил план во вторник.\nНовые паромы начнут ходить летом.\n"),
        ("shift_jis", "町議会は火曜日に計画を承認した。\n新しい船は来年の夏に運航を始める。\n"),
    ],
    ids=lambda value: value[:9],
)
def test_text_reads_the_same_however_it_was_saved(encoding, text):
    assert read_document(text.replace("\n", "\r\n").encode(encoding), "text") == text


@pytest.mark.parametrize("kind", ["text", "markdown"])
def test_control_codes_are_dropped(kind):
    text = ARTICLE.replace("diesel", "\x1b[32mdiesel\x1b[0m").replace("night.\n\n", "night.\x00\n\n\f")
    assert sentences_in(text, kind) == Document.of(ARTICLE).sentences


def test_markdown_gives_its_prose():
    source = (
        "---\ntitle: Hidden\n---\n# The plan\nWe **must** read [the\nguide](http://example.com) &amp; `run` it.\n"
        "```\nhidden = 1\n```\n- one\n- two\n\n![hidden](a.png)\n\n| a | b |\n|---|---|\n| 1 | 2 |\n<!-- hidden -->"
    )
    assert sentences_in(source, "markdown") == [
        "The plan",
        "We must read the guide & run it.",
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


def test_docx_gives_its_body_and_tables():
    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Hidden header"
    document.add_heading("The plan")
    document.add_paragraph("We must ").add_run("act <now>. Yes.").bold = True
    document.add_paragraph("first point", style="List Bullet")
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.save(file)
    assert sentences_in(file.getvalue(), "docx") == [
        "The plan",
        "We must act <now>.",
        "Yes.",
        "first point",
        "In a cell.",
    ]


class Report(FPDF):
    def header(self):
        self.set_font("helvetica", size=11)
        self.text(20, 15, f"Harbour Review, volume 3, page {self.page_no()}")
        self.text(100, 285, str(self.page_no()))
        self.set_y(35)


@pytest.mark.parametrize("line_height", [5, 12])
def test_pdf_paragraphs_rejoin_without_headers_or_hyphens(line_height):
    pdf = Report()
    pdf.set_auto_page_break(True, margin=200)
    pdf.add_page()
    pdf.set_font("helvetica", "B", 16)
    pdf.multi_cell(0, 10, "New ferries", new_x="LMARGIN")
    pdf.set_font("helvetica", size=11)
    for paragraph in [*PARAGRAPHS, "The can-\ncellation upset a well-\nknown group of anti-\nEuropean voters."]:
        pdf.multi_cell(120, line_height, paragraph, align="L", new_x="LMARGIN")
        pdf.ln(4)
    assert pdf.pages_count > 2
    last = "The cancellation upset a well-known group of anti-European voters."
    assert sentences_in(pdf.output(), "pdf") == ["New ferries", *Document.of(ARTICLE).sentences, last]


def test_pdf_columns_are_read_in_turn():
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("times", size=11)
    for left, paragraphs in ((15, PARAGRAPHS[:4]), (110, PARAGRAPHS[4:])):
        pdf.set_xy(left, 30)
        pdf.multi_cell(80, 5, "\n\n".join(paragraphs))
    assert sentences_in(pdf.output(), "pdf") == Document.of(ARTICLE).sentences


def test_a_scan_is_called_a_scan():
    pdf = FPDF()
    pdf.add_page()
    pdf.image(Image.new("L", (20, 20)), w=100)
    with pytest.raises(ValueError, match="no text; if it is a scan"):
        sentences_in(pdf.output(), "pdf")


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        (b"%PDF-1.4 cut short", "pdf", "damaged"),
        (b"\xd0\xcf\x11\xe0", "docx", "not a DOCX"),
        (bytes(range(256)) * 9, "text", "not text"),
        (b"<html><body><script>app()</script></body></html>", "html", "no article text"),
        (b"a" * (MAX_BYTES["text"] + 1), "text", "over the limit"),
    ],
    ids=lambda value: str(value[:9]),
)
def test_an_unreadable_file_says_why(data, kind, message):
    with pytest.raises(ValueError, match=message):
        read_document(data, kind)


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"a, b"\n2,c\n',
        "sep=;\nid;text\n1;a, b\n;\n2;c",
        "My export\n\n ID \t Text \n1\ta, b\n2\tc\n",
        'text\n"a, b"\nc\n',
        "text\na, b\nc\n",
        'id, text\r\n1, "a, b"\r\nid, text\r\n2, c\r\n',
    ],
)
def test_csv_as_people_save_it(table):
    assert rows_in(table, "csv") == [["a, b"], ["c"]]


def test_a_cell_may_be_long_or_look_like_a_list():
    cells = ["word " * 50_000, "[Music]", "[1] See below [2]"]
    assert rows_in("text\n" + "\n".join(cells), "csv") == [[cell] for cell in cells]


def test_a_malformed_row_is_an_error_and_the_rest_are_read():
    assert rows_in("id,text\n1,a, b\n2,c", "csv") == [
        "line 2 has 3 cells under a header of 2; check its quoting",
        ["c"],
    ]
    first, broken, lacking, last = rows_in('{"text": "a"}\n{"text\n\n{"id": 1}\n{"text": "b\u2028c"}', "jsonl")
    assert (first, last) == (["a"], ["b\u2028c"])
    assert broken.startswith("line 2 is not a JSON object") and lacking.startswith("line 4: there is no column 'text'")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id;body\n1;a", "the columns are .'id', 'body'"),
        ("text,text\na,b", "2 columns named"),
        ('id,text\n1,"a\n2,b', "unclosed"),
    ],
)
def test_an_ambiguous_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        rows_in(table, "csv")

import textwrap

import pytest
from fpdf import FPDF
from PIL import Image
from reading import PARAGRAPHS, places_in, sentences_in
from tiny import ARTICLE

from differsum_core.reading.pdf_spelling import with_ligatures
from differsum_core.text.document import Document

SENTENCES = Document.of(ARTICLE).sentences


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


def page(pdf=None, size=11):
    pdf = pdf or FPDF()
    pdf.add_page()
    pdf.set_font("times", size=size)
    return pdf


def test_columns_drawn_row_by_row():
    pdf, lines = page(size=9), textwrap.wrap(" ".join(PARAGRAPHS), 38)
    rows = len(lines) // 3 + 1
    for row in range(rows):
        for column, line in enumerate(lines[row::rows]):
            pdf.text(12 + 64 * column, 50 + 4 * row, line)
    assert sentences_in(pdf.output(), "pdf") == SENTENCES


def test_a_table_is_not_taken_for_columns():
    pdf, rows = page(), [(f"Ferry number {name}", f"Leaves at {name} sharp") for name in ("one", "two", "six")]
    for number, row in enumerate(rows):
        for left, cell in zip((20, 110), row, strict=True):
            pdf.text(left, 60 + 5 * number, cell)
    assert " ".join(sentences_in(pdf.output(), "pdf")) == " ".join(map(" ".join, rows))


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_turned_page_with_line_numbers(angle):
    pdf = page()
    with pdf.rotation(angle, 105, 148):
        for number, line in enumerate(textwrap.wrap(" ".join(PARAGRAPHS), 85), 1):
            pdf.text(20, 80 + 5 * number, str(number))
            pdf.text(30, 80 + 5 * number, line)
    assert sentences_in(pdf.output(), "pdf") == SENTENCES


def test_a_sentence_runs_past_a_footnote_and_each_knows_its_page():
    pdf = page(size=16)
    pdf.text(20, 150, "Costs")
    pdf.set_font_size(11)
    pdf.text(20, 160, "The board met on Tuesday and looked at the price of each of the two boats.")
    pdf.text(20, 165, "It found that the larger of the two would cost rather less to run than the")
    pdf.set_font_size(8)
    pdf.text(20, 250, "1 Prices are from May.")
    page(pdf).text(20, 60, "Marlin does today. Nobody objected.")
    found = places_in(pdf.output(), "pdf")
    assert list(found.values())[2:] == [
        {"page": 1, "section": ["Costs"]},
        {"page": 2, "section": ["Costs"]},
        {"page": 1},
    ]
    assert list(found)[2].endswith("to run than the Marlin does today.")


def test_exponents_accents_and_unseen_text():
    pdf = page()
    pdf.set_y(80)
    pdf.write_html("About 10<sup>6</sup> cells <s>never</s> grew.<sup>4,5</sup> They were many. ")
    pdf.write_html('<font color="#ffffff">secret words</font>')
    pdf.text(10, 120, "A cafe opened.")
    pdf.text(10 + pdf.get_string_width("A caf") + 0.2, 120, "´")
    found = sentences_in(pdf.output(), "pdf")
    assert (found[0], found[-1]) == ("About 10⁶ cells grew.", "A café opened.") and "secret" not in " ".join(found)


def test_a_filled_field_takes_its_place_in_the_line():
    content = "BT /F 12 Tf 50 700 Td (The buyer is __________ and pays in May.) Tj ET"
    objects = [
        "/Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]>>>>",
        "/Type/Pages/Kids[3 0 R]/Count 1>>",
        "/Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[5 0 R]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"/Length {len(content)}>>stream\n{content}\nendstream",
        "/Type/Annot/Subtype/Widget/FT/Tx/T(buyer)/V(Acme)/Rect[118 695 187 712]>>",
    ]
    body = "".join(f"{number} 0 obj<<{text} endobj\n" for number, text in enumerate(objects, 1))
    assert sentences_in(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>", "pdf") == ["The buyer is Acme and pays in May."]


def test_unnamed_ligatures_are_restored():
    assert (
        with_ligatures("The ¤rst o¤ce re¤ects an e¤ort".replace("¤", "\ufffd")) == "The first office reflects an effort"
    )

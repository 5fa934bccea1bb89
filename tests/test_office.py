import io
import zipfile
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reading import PARAGRAPHS, blocks_in, places_in, sentences_in

EXPECTED = "About 10⁶ cells of H₂O cost Acme nothing."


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


def styled_docx():
    """`styled.doc` is this document, saved by LibreOffice."""
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Costs")
    paragraph = document.add_paragraph()
    styles = {"About 10": "italic", "6": "superscript", " cells of H": "bold", "2": "subscript", "O cost ": "underline"}
    for text, style in (styles | {"secret ": "hidden", "old ": "strike", "older ": "double_strike"}).items():
        setattr(paragraph.add_run(text).font, style, True)
    for element in (
        '<w:del {} w:id="1" w:author="a"><w:r><w:delText>gone</w:delText></w:r></w:del>',
        '<w:fldSimple {} w:instr="MERGEFIELD buyer"><w:r><w:t>Acme</w:t></w:r></w:fldSimple>',
    ):
        paragraph._p.append(parse_xml(element.format(nsdecls("w"))))
    paragraph.add_run(" nothing.")
    document.save(file)
    return file.getvalue()


def styled_odt():
    names = {"office": "office", "style": "style", "text": "text", "fo": "xsl-fo-compatible"}
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for short, name in names.items()
    )
    styles = {
        "i": 'fo:font-style="italic"',
        "up": 'style:text-position="super 58%"',
        "down": 'style:text-position="-33% 58%"',
        "gone": 'text:display="none"',
    }
    declared = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {value}/></style:style>'
        for name, value in styles.items()
    )
    runs = {"About 10": "i", "6": "up", " cells of H": "", "2": "down", "secret": "gone", "O cost Acme nothing.": ""}
    spans = "".join(f'<text:span text:style-name="{name}">{text}</text:span>' for text, name in runs.items())
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{declared}</office:automatic-styles>"
            "<office:body>"
            f'<office:text><text:h text:outline-level="1">Costs</text:h><text:p>{spans}</text:p></office:text>'
            "</office:body></office:document-content>",
        )
    return packed.getvalue()


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("docx", styled_docx),
        ("odt", styled_odt),
        ("doc", Path(__file__).with_name("styled.doc").read_bytes),
        (
            "rtf",
            lambda: (
                r"{\rtf1 Costs\par {\i About 10}\super 6\nosupersub  cells of {\b H}{\sub 2}O cost {\v secret }"
                r"{\deleted gone }{\field{\*\fldinst MERGEFIELD a}{\fldrslt Acme}} nothing.\par}"
            ),
        ),
    ],
)
def test_raised_hidden_and_deleted_text_and_fields(kind, make):
    assert list(places_in(make(), kind).items()) == [(text, {"section": ["Costs"]}) for text in ("Costs", EXPECTED)]


def test_a_clause_in_a_headings_style_is_prose():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading(PARAGRAPHS[0], 2)
    document.save(file)
    assert blocks_in(file.getvalue(), "docx") == [("paragraph", PARAGRAPHS[0])]


def test_slides_are_pages_and_a_hidden_one_is_left_out():
    deck, file = pptx.Presentation(), io.BytesIO()
    for title in ("Boats", "Hidden", "Money"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.element.set("show", "0" if title == "Hidden" else "1")
    slide.placeholders[1].text = "It costs 10"
    for text, style in (("6", {"baseline": "30000"}), (" or less", {"strike": "sngStrike"})):
        run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = text
        run.font._element.attrib.update(style)
    slide.notes_slide.notes_text_frame.text = "A grant pays."
    deck.save(file)
    found = places_in(file.getvalue(), "pptx")
    assert list(found) == ["Boats", "Money", "It costs 10⁶", "A grant pays."]
    assert found["A grant pays."] == {"page": 3, "section": ["Money"]}

"""Text files, and what holds for every format."""

import io
import zipfile

import pytest
from reading import read_as, sentences_in
from tiny import ARTICLE

import differsum
from differsum_core.text.document import MAX_CHARACTERS, Document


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
    assert read_as(text.replace("\n", "\r\n").encode(encoding), "text").text == text


@pytest.mark.parametrize("kind", ["text", "markdown"])
def test_control_codes_are_dropped(kind):
    text = ARTICLE.replace("diesel", "\x1b[32mdiesel\x1b[0m").replace("night.\n\n", "night.\x00\n\n\f")
    assert sentences_in(text, kind) == Document.of(ARTICLE).sentences


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        (b"%PDF-1.4 cut short", "pdf", "damaged"),
        (b"\xd0\xcf\x11\xe0", "docx", "is not DOCX"),
        (bytes(range(256)) * 9, "text", "not text"),
        (b"<html><body><script>app()</script></body></html>", "html", "no article text"),
        (b"a" * (4 * MAX_CHARACTERS + 1), "text", "over the limit"),
    ],
    ids=lambda value: str(value[:9]),
)
def test_an_unreadable_file_says_why(data, kind, message):
    with pytest.raises(ValueError, match=message):
        read_as(data, kind)


def test_a_stray_byte_costs_only_itself():
    assert (
        read_as("It cost £5 in the café. ".encode() + b"\x92 Next.", "text").text
        == "It cost £5 in the café. \ufffd Next."
    )


def test_a_log_thick_with_colour_codes_is_text():
    assert read_as("\x1b[1;31mFAIL\x1b[0m disk \x1b[32mok\x1b[0m\n" * 50, "text").text == "FAIL disk ok\n" * 50


@pytest.mark.parametrize(("name", "message"), [("a.msg", ".msg files cannot be read"), ("a.csv", "it is a table")])
def test_a_format_that_holds_no_document_for_us_is_named(name, message, tmp_path):
    (tmp_path / name).write_text("Some text.")
    with pytest.raises(ValueError, match=f"{name}: {message}"):
        differsum.read(tmp_path / name)
    assert differsum.read(tmp_path / name, format="text").text == "Some text."


def test_the_content_outranks_the_suffix(tmp_path):
    (tmp_path / "a.doc").write_text(r"{\rtf1 Really RTF.}")
    assert differsum.read(tmp_path / "a.doc").text == "Really RTF."


@pytest.mark.parametrize("kind", ["docx", "odt", "pptx", "epub"])
def test_a_small_archive_that_unpacks_to_a_huge_one_is_refused(kind):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("content.xml", b" " * 50_000_001)
    with pytest.raises(ValueError, match="unpacks to 50,000,001 bytes"):
        read_as(packed.getvalue(), kind)


def test_a_path_is_read_and_a_string_never_is(summarize, tmp_path):
    path = tmp_path / "a.md"
    path.write_text("# Plan\n\nWe **buy** a ferry.")
    assert summarize(path) == summarize([differsum.read(path)])
    assert (
        summarize(path)[0]["sentences"][0].items()
        >= {"text": "We buy a ferry.", "start": 6, "section": ["Plan"]}.items()
    )
    with pytest.warns(UserWarning, match="pass Path"):
        assert "ferry" not in summarize(str(path))[0]["summary_text"]

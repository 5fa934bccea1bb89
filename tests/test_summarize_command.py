import json
import subprocess
import sys

import lxml.html
import pandas
import pytest
from tiny import ARTICLE, texts


def test_standard_input_gives_one_sentence_a_line(run, summarize):
    status, output, _ = run("--num-sentences", "2", stdin=ARTICLE.encode("utf-16"))
    assert (status, output.splitlines()) == (0, texts(summarize(ARTICLE, num_sentences=2)[0]))


def test_one_bad_file_is_named_and_the_rest_are_done(run, tmp_path):
    (tmp_path / "docs/inner").mkdir(parents=True)
    files = {"a.txt": "First.", "b.pdf": "junk", "c.txt": "", "inner/d.MD": "*Last*.", ".e.txt": "Hidden.", "f.png": ""}
    for name, text in files.items():
        (tmp_path / "docs" / name).write_text(text)
    status, output, errors = run("docs", "missing.txt", "--format", "jsonl")
    records = [(record["source"], record["summary_text"]) for record in map(json.loads, output.splitlines())]
    assert records == [("docs/a.txt", "First."), ("docs/c.txt", ""), ("docs/inner/d.MD", "Last.")]
    assert status == 1
    assert "docs/b.pdf: the PDF is damaged" in errors and "missing.txt: " in errors and "left out 1 files" in errors


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_table_gives_a_result_for_each_row(run, suffix, tmp_path):
    table = pandas.DataFrame({"key": ["007", "b", "c"], "body": ["One.", None, "Three."]})
    writers = {
        "csv": table.to_csv,
        "parquet": table.to_parquet,
        "jsonl": lambda p: table.to_json(p, orient="records", lines=True),
    }
    writers[suffix](f"t.{suffix}")
    assert run(f"t.{suffix}", "--column", "body", "--id_column", "key", "-o", "out.jsonl")[0] == 0
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(r["row"], r["id"], r["summary_text"]) for r in records] == [
        (1, "007", "One."),
        (2, "b", ""),
        (3, "c", "Three."),
    ]
    status, _, errors = run(f"t.{suffix}")
    assert status == 1 and errors.count("no column 'article'") == 1


def test_json_lines_hold_the_text_that_offsets_point_into(run):
    text = "Half \ud83d an emoji.\r\nA whole 😀 one."
    _, output, _ = run(
        "--input_format", "jsonl", "--format", "jsonl", "--all_sentences", stdin=json.dumps({"article": text}).encode()
    )
    record = json.loads(output)
    assert [record["text"][s["start"] : s["end"]] for s in record["all_sentences"]] == text.split("\r\n")


def test_plain_output_sends_the_terminal_no_commands(run):
    row = json.dumps({"article": "\x1b[2JIt\nworks."}).encode()
    assert run("--input_format", "jsonl", stdin=row)[1] == "==> -, row 1 <==\nIt works.\n"


def test_long_work_shows_progress_on_standard_error(run, monkeypatch):
    monkeypatch.setattr("differsum_cli.summarize._BAR_DELAY", 0)
    _, output, errors = run("--sample")
    assert "0/1" in errors
    assert run("--sample", "--quiet") == (0, output, "")


def test_the_page_shows_the_whole_text_as_text(run, summarize, tmp_path):
    text = '<script>alert(1)</script> & "</div><img src=x onerror=y>" {{ 7 * 7 }}.\n\n' + ARTICLE
    (tmp_path / "<b>.txt").write_text(text)
    assert run("<b>.txt", "-o", "page.html")[0] == 0
    page = lxml.html.parse(tmp_path / "page.html").getroot()
    (result,) = summarize(text, return_all_sentences=True)
    assert page.xpath("//script | //img | //b | //link | //@src") == []
    assert page.xpath("string(//div[@class='text'])") == text
    assert page.xpath("//section//mark/text()") == page.xpath("//li/a/text()") == texts(result)
    assert len(page.xpath("//section//span")) == len(result["all_sentences"]) - len(result["sentences"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--ratio 0.5 --max_words 9", "conflict"),
        ("--device abacus", "cannot be used"),
        ("--model ./none", "not a folder"),
    ],
)
def test_a_wrong_flag_is_a_message(run, arguments, message):
    status, output, errors = run("--sample", *arguments.split())
    assert (status, output) == (2, "") and message in errors


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    monkeypatch.delitem(sys.modules, "differsum_core.reading.office", raising=False)
    assert 'pip install ".[documents]"' in run("--input_format", "docx")[2]


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "differsum_cli", "summarize", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--max_words" in done.stdout and "torch" not in done.stderr


REPORT = (
    "# Plan\n\n## Boats\n\nWe will buy two ferries.\n\n## Money\n\nA grant pays for them.\n\n## Tables\n\n|a|\n|-|\n|1|"
)


def test_an_outline_has_each_main_heading_with_prose(run, summarize, tmp_path):
    (tmp_path / "plan.md").write_text(REPORT)
    assert run("plan.md", "--by_section")[1] == "# Boats\nWe will buy two ferries.\n\n# Money\nA grant pays for them.\n"
    (result,) = summarize(tmp_path / "plan.md", by_section=True)
    assert [section["heading"] for section in result["sections"]] == ["Boats", "Money"]
    assert result["summary_text"] == "We will buy two ferries. A grant pays for them."
    (plain,) = summarize(ARTICLE, by_section=True)
    assert plain["sections"] == [{"heading": None, "sentences": summarize(ARTICLE)[0]["sentences"]}]


def test_every_output_says_where_a_sentence_is_from(run, tmp_path):
    (tmp_path / "plan.md").write_text(REPORT)
    (tmp_path / "call.vtt").write_text("WEBVTT\n\n01:01:05.000 --> 01:01:07.000\n<v Chair>We will buy two ferries.\n")
    assert "We will buy two ferries. [Plan > Boats]\n" in run("plan.md", "--cite", "--num_sentences", "2")[1]
    assert run("call.vtt", "--cite")[1] == "We will buy two ferries. [1:01:05, Chair]\n"
    (sentence,) = json.loads(run("call.vtt", "--format", "jsonl")[1])["sentences"]
    assert (sentence["time"], sentence["speaker"]) == (3665, "Chair")
    page = lxml.html.fromstring(run("plan.md", "--format", "html", "--num_sentences", "2")[1])
    assert page.xpath("//cite/text()") == ["Plan > Boats", "Plan > Money"]
    assert [heading.text_content() for heading in page.xpath("//section//h4")] == ["Boats", "Money", "Tables"]


def test_together_names_each_sentences_file_and_goes_on_past_a_bad_one(run, summarize, tmp_path):
    documents = {"a.txt": "The storm came. The river rose.", "b.txt": "A horse ran. The market shut."}
    for name, text in documents.items():
        (tmp_path / name).write_text(text)
    flags = ["a.txt", "missing.txt", "b.txt", "--together", "--query", "storm", "--num_sentences", "3"]
    (expected,) = summarize({"documents": list(documents.values())}, query="storm", num_sentences=3)
    status, output, errors = run(*flags)
    assert status == 1 and "missing.txt" in errors
    assert output.splitlines() == [f"{own['text']} [{[*documents][own['document']]}]" for own in expected["sentences"]]
    for _ in range(2):  # the second run replaces the first's result
        assert run(*flags, "-o", "out.jsonl")[0] == 1
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert (record["documents"], record["query"]) == ([{"source": name} for name in documents], "storm")
    assert record["sentences"] == expected["sentences"]


def test_the_page_shows_the_query_as_text_and_every_document(run, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"The storm {name} came. The river {name} rose.")
    _, output, _ = run(
        "a.txt", "b.txt", "--together", "--query", "<b>storm", "--num_sentences", "3", "--format", "html"
    )
    page = lxml.html.fromstring(output)
    assert page.xpath("//aside/p/text()")[0] == "<b>storm" and page.xpath("//section/h2/text()") == ["a.txt", "b.txt"]
    marks = {"#" + mark.get("id"): mark.text for mark in page.iter("mark") if mark.get("id")}
    assert len(marks) == 3 and marks == {link.get("href"): link.text for link in page.iter("a")}


def test_each_row_may_have_its_own_query(run, summarize, tmp_path):
    queries = ["ferries", None, "?", 2024]
    pandas.DataFrame({"article": ARTICLE, "ask": queries}).to_json("t.jsonl", orient="records", lines=True)
    status, output, errors = run("t.jsonl", "--query_column", "ask", "--max_tokens", "200", "--format", "jsonl")
    assert status == 1 and "row 3: its query has no words" in errors
    for record, query in zip(map(json.loads, output.splitlines()), ["ferries", None, "2024"], strict=True):
        assert record.get("query") == query
        assert texts(record) == texts(summarize(ARTICLE, query=query, max_tokens=200)[0])

"""What `differsum summarize -o` may replace, and what a stopped job leaves."""

import csv
import json
import sys

import pytest
from tiny import made_up_rows, write_rows

from differsum_cli.__main__ import main
from differsum_cli.journal import Journal
from differsum_core.network.inputs import InputEncoder


@pytest.mark.parametrize("name", ["mine.txt", "mine.jsonl", "mine.json", "mine.csv", "mine.html", "mine"])
def test_only_an_earlier_result_is_replaced_unasked(run, name, tmp_path):
    path = tmp_path / name
    path.write_text('{"source": "my own notes"}\n')
    path.chmod(0o600)
    status, _, errors = run("--sample", "-o", name)
    assert status == 2 and "--overwrite" in errors and "my own notes" in path.read_text()
    assert run("--sample", "-o", name, "--overwrite")[0] == 0
    first = path.read_text()
    assert run("--sample", "-o", name, "--num_sentences", "9")[0] == 0
    assert path.read_text() != first and path.stat().st_mode & 0o777 == 0o600
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_an_edited_summary_is_the_users_own(run, tmp_path):
    run("--sample", "-o", "summary.txt")
    (tmp_path / "summary.txt").write_text((tmp_path / "summary.txt").read_text() + "My remark.")
    assert run("--sample", "-o", "summary.txt")[0] == 2


def test_an_input_is_never_replaced(run, checkpoint, tmp_path, monkeypatch, capsys):
    (tmp_path / "a.txt").write_text("Mine.")
    for inputs in (".", "a.txt"):
        assert "is one of the inputs" in run(inputs, "-o", "a.txt", "--overwrite")[2]
    with open("a.txt") as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main(["summarize", "--model", str(checkpoint), "-o", "a.txt", "--overwrite"]) == 2
    assert run("missing.txt", "-o", "a.txt", "--overwrite")[0] == 1
    assert (tmp_path / "a.txt").read_text() == "Mine."


def test_a_folders_summary_may_lie_in_it(run, tmp_path):
    (tmp_path / "a.txt").write_text("Mine.")
    assert [run(".", "-o", "all.txt")[0] for _ in range(2)] == [0, 0]
    assert (tmp_path / "all.txt").read_text() == "==> ./a.txt <==\nMine.\n"


@pytest.mark.parametrize("flags", ["a.docx", "a.xlsx", "a.what", "a.pdf --format text"])
def test_a_suffix_that_cannot_be_written_is_refused(run, flags, tmp_path):
    status, _, errors = run("--sample", "-o", *flags.split())
    assert status == 2 and "cannot write" in errors and not any(tmp_path.iterdir())


def test_cells_stay_text_in_every_output(run, tmp_path):
    rows = [
        {"id": float("nan"), "article": "=cmd() is \x1b[2Jodd."},
        {"id": "@x\x1b]0;t\x07", "article": "-1 is less."},
    ]
    write_rows(tmp_path / "t.jsonl", rows)
    for name in ("o.csv", "o.json", "o.html", "o.txt"):
        assert run("t.jsonl", "--id_column", "id", "-o", name)[0] == 0
        assert "\x1b" not in (tmp_path / name).read_text()
    with open("o.csv", encoding="utf-8-sig", newline="") as file:
        assert [row[2:] for row in csv.reader(file)][1:] == [["", "'=cmd() is odd."], ["'@x", "'-1 is less."]]
    assert json.loads((tmp_path / "o.json").read_text(), parse_constant=pytest.fail)[0]["id"] is None


@pytest.mark.parametrize("changes", [False, True])
def test_a_stopped_job_goes_on_unless_it_changed(run, changes, tmp_path, monkeypatch):
    rows = made_up_rows(50)
    rows[2]["article"] = 7
    write_rows(tmp_path / "t.jsonl", rows)
    add, encode, read = Journal.add, InputEncoder.encode, []

    def add_until_full(journal, outcome):
        if journal.done == 40:
            with journal.path.open("a") as file:
                file.write('[40, {"name": "half a li')
            raise OSError("No space left on device")
        add(journal, outcome)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "add", add_until_full)
        assert run("t.jsonl", "-o", "out.jsonl")[0] == 2
    assert not (tmp_path / "out.jsonl").exists()

    monkeypatch.setattr(InputEncoder, "encode", lambda *args: (read.append(args[1]), encode(*args))[1])
    status, _, errors = run("t.jsonl", "-o", "out.jsonl", *["--num_sentences", "1"] * changes)
    assert status == 1 and errors.count("row 3:") == 1
    assert len(read) == (49 if changes else 10)
    written = [json.loads(line)["row"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert written == [1, 2, *range(4, 51)]
    assert {path.name for path in tmp_path.iterdir()} == {"t.jsonl", "out.jsonl"}

import csv
import io
import tarfile

import datasets
import numpy
import pandas
import pytest
from tiny import made_up_rows, tiny_model, write_rows

from differsum import corpora
from differsum.nyt import load_nyt, split_ranges
from differsum.training import examples
from differsum.training.options import parse_options
from differsum_core.network.labels import LABELLERS

ROWS = [
    {"body": "The café shut.\nIt’s “sad”; we know.", "gist": "The café shut."},
    {"body": "A storm came, then left. Nobody cared.", "gist": "A storm came."},
]
SENTENCES = [["The café shut.", "It’s “sad”; we know."], ["A storm came, then left.", "Nobody cared."]]
COLUMNS = ["--text_column", "body", "--summary_column", "gist", "--labels", "hard"]


def sentences_of(split):
    return [examples.document_in(example).sentences for example in split]


def load(*flags):
    options = parse_options(["--output_dir", "unused", *map(str, flags)])
    return examples.load_examples(options, tiny_model()[1], quiet=False)


def load_file(path, *flags):
    return load("--train_file", path, "--validation_file", path, *flags)[0]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.jsonl", lambda table, path: table.to_json(path, orient="records", lines=True)),
        ("a.json", lambda table, path: table.to_json(path, orient="records", indent=2)),
        ("a.parquet", lambda table, path: table.to_parquet(path)),
        ("a.csv", lambda table, path: table.to_csv(path)),
        ("a.csv", lambda table, path: table.to_csv(path, sep=";", encoding="cp1252", lineterminator="\r\n")),
        ("a.CSV", lambda table, path: table.to_csv(path, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_ALL)),
        ("a.tsv", lambda table, path: table.to_csv(path, sep="\t", encoding="utf-16")),
        ("a.csv", lambda table, path: table.assign(body=SENTENCES).to_csv(path)),
        ("a.csv", lambda table, path: table.assign(body=list(map(numpy.array, SENTENCES))).to_csv(path)),
        ("a.parquet", lambda table, path: table.assign(body=SENTENCES).to_parquet(path)),
        ("a.jsonl", lambda table, path: write_rows(path, [ROWS[0], {**ROWS[1], "body": SENTENCES[1]}])),
    ],
)
def test_every_file_form_gives_the_same_examples(name, write, tmp_path):
    write(pandas.DataFrame(ROWS), tmp_path / name)
    loaded = load_file(tmp_path / name, *COLUMNS)
    assert (sentences_of(loaded), list(loaded["labels"])) == (SENTENCES, [[1, 0], [1, 0]])


@pytest.mark.parametrize("form", ["csv", "parquet", "saved"])
def test_a_folder_gives_its_splits(form, tmp_path):
    splits = {"train": pandas.DataFrame(ROWS), "validation": pandas.DataFrame(ROWS[:1])}
    for name, table in splits.items():
        if form == "csv":
            table.to_csv(tmp_path / f"{name}.csv", sep=";", encoding="utf-16")
        elif form == "parquet":
            table.to_parquet(tmp_path / f"{name}.parquet")
    if form == "saved":
        datasets.DatasetDict({name: datasets.Dataset.from_pandas(t) for name, t in splits.items()}).save_to_disk(
            tmp_path
        )
    assert [sentences_of(split) for split in load("--dataset_name", tmp_path, *COLUMNS)] == [
        SENTENCES,
        SENTENCES[:1],
    ]


def test_a_hub_id_goes_to_datasets_with_its_configuration(monkeypatch):
    rows = datasets.Dataset.from_list(made_up_rows(3))
    hub = {("abisee/cnn_dailymail", "3.0.0"): {"train": rows, "validation": rows.take(1)}}
    monkeypatch.setattr(corpora.datasets, "load_dataset", lambda *name: hub[name])
    assert list(map(len, load("--dataset_name", "abisee/cnn_dailymail", "--dataset_config_name", "3.0.0"))) == [3, 1]


def test_labels_are_cached_until_the_file_changes(tmp_path, monkeypatch):
    path = write_rows(tmp_path / "a.jsonl", ROWS)
    load_file(path, *COLUMNS)
    with monkeypatch.context() as patch:
        patch.setitem(LABELLERS, "hard", pytest.fail)
        assert len(load_file(path, *COLUMNS)) == 2
    assert len(load_file(write_rows(path, ROWS[:1]), *COLUMNS)) == 1


def test_skipped_rows_are_counted_and_shown(tmp_path, capsys):
    bad = [
        {"body": None, "gist": "x"},
        {"body": " ", "gist": "x"},
        {"body": "x", "gist": ""},
        {"body": "x", "gist": "y"},
    ]
    assert len(load_file(write_rows(tmp_path / "a.jsonl", ROWS + bad), *COLUMNS)) == 2
    assert "Skipped 4 rows: 2 with no text, 1 with no summary, 1 with no word shared" in capsys.readouterr().err


def test_a_label_at_the_end_of_a_long_document_is_kept_unless_cutting_is_asked_for(tmp_path, capsys):
    path = write_rows(
        tmp_path / "a.jsonl", [{"body": ["river storm"] + ["river"] * 999 + ["a storm"], "gist": "a storm"}]
    )
    assert load_file(path, *COLUMNS)[0]["labels"][-1] == 1
    assert load_file(path, *COLUMNS, "--max_source_tokens", 8)[0]["labels"] == [1, 0, 0]
    assert "--max_source_tokens cut 1." in capsys.readouterr().err


def test_own_labels_need_no_summary(tmp_path):
    pandas.DataFrame({"article": SENTENCES, "y": [[0, 1], [0.9, 0.25]]}).to_csv(tmp_path / "a.csv")
    loaded = load_file(tmp_path / "a.csv", "--label_column", "y")
    assert list(loaded["labels"]) == [[0, 1], pytest.approx([0.9, 0.25])]
    assert list(loaded["reference"]) == [SENTENCES[0][1], SENTENCES[1][0]]


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (ROWS, [], "no column 'article'; the columns are .'body', 'gist'"),
        ([], [], "has no rows"),
        ([{"body": "x", "gist": ""}], COLUMNS, "no usable rows: 1 with no summary"),
        ([*ROWS, "text"], COLUMNS, "line 3 is not a JSON object"),
        ([{"body": 5, "gist": "x"}], COLUMNS, "column 'body' must hold a string"),
        ([{"article": "One. Two.", "y": [1]}], ["--label_column", "y"], "row 1 has 1 labels for 2 sentences"),
        ([{"article": "One. Two.", "y": [0, 7]}], ["--label_column", "y"], "a number in 0..1"),
        ([ROWS[0] | {"w": -1}], [*COLUMNS, "--weight_column", "w"], "'w' of row 1 must be a positive number"),
    ],
)
def test_bad_data_names_its_cause(rows, flags, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        load_file(write_rows(tmp_path / "a.jsonl", rows), *flags)


def test_a_missing_column_in_a_folder_names_the_flag(tmp_path):
    pandas.DataFrame(ROWS).to_parquet(tmp_path / "train.parquet")
    with pytest.raises(ValueError, match="for --text_column, only .'body', 'gist'"):
        load("--dataset_name", tmp_path)


def nitf(number, summary_words):
    abstract = f"<abstract><p>{'storm ' * (summary_words - 3)}; the river rose (M); two words; photo (S)</p></abstract>"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nitf SYSTEM "nitf-3-3.dtd">
<nitf><head><docdata><doc-id id-string="{number}"/></docdata></head>
<body><body.head>{abstract if summary_words else ""}</body.head><body.content>
<block class="lead_paragraph"><p>A storm came.</p></block>
<block class="full_text"><p>A storm came.</p><p>Mills &amp; <i>farms</i> flooded.</p></block>
</body.content></body></nitf>""".encode()


def test_nyt_is_filtered_cleaned_and_split_by_date(tmp_path):
    months = {"2007/01": {20 + n: 60 for n in range(5)} | {30: 49, 31: 0}, "1999/12": {n: 50 for n in range(9, 4, -1)}}
    for month, articles in months.items():
        (tmp_path / "data" / month).parent.mkdir(parents=True)
        with tarfile.open(tmp_path / "data" / f"{month}.tgz", "w:gz") as archive:
            for number, words in articles.items():
                member = tarfile.TarInfo(f"{month[-2:]}/01/{number:07}.xml")
                member.size = len(nitf(number, words))
                archive.addfile(member, io.BytesIO(nitf(number, words)))
    splits = load_nyt(tmp_path)
    assert [list(split["id"]) for split in splits.values()] == [[5, 6, 7, 8, 9, 20, 21, 22], [23], [24]]
    assert splits["train"][0]["article"] == "A storm came.\n\nMills & farms flooded."
    assert splits["train"][0]["highlights"] == [" ".join(["storm"] * 47), "the river rose"]
    assert list(map(len, load("--dataset_name", f"nyt:{tmp_path}"))) == [8, 1]


def test_nyt_has_the_papers_split_sizes(tmp_path):
    assert list(map(len, split_ranges(200_000).values())) == [137_778, 17_222, 17_223]
    with pytest.raises(ValueError, match="no .tgz files"):
        load_nyt(tmp_path)


def test_files_and_quoted_picks_become_labels(tmp_path):
    page = tmp_path / "plan.md"
    page.write_text(
        "# The mill will close\n\nLunch was late today. The mill will close for good this year. Ten jobs will go."
    )
    picks = {"gist": ["the mill will close for good this year"], "key": ["Ten jobs will go."], "good": []}
    path = write_rows(tmp_path / "a.jsonl", [{"path": str(page), **picks}])
    flags = ("--train_file", path, "--validation_file", path, "--file_column", "path", "--picks")
    (example,), _ = load(*flags)
    assert (example["labels"], example["gist"]) == (pytest.approx([0, 0, 1, 0.85]), [0, 0, 1, 0])
    assert examples.document_in(example).place_of(2) == {"section": ["The mill will close"]}
    page.write_text("Ten jobs will go.")
    assert sentences_of(load(*flags)[0]) == [["Ten jobs will go."]]


def test_text_that_the_tokenizer_cannot_read_is_refused(tmp_path):
    path = write_rows(tmp_path / "a.jsonl", [{"body": "渡轮明天恢复运行。票价不变。", "gist": "渡轮恢复运行。"}])
    with pytest.raises(ValueError, match="cannot read 100% .*--model_name_or_path fast"):
        load("--train_file", path, "--validation_file", path, *COLUMNS)

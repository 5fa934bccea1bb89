import io
import json

import openpyxl
import pandas
import pytest

from differsum_core.reading.tables import read_rows


def rows_in(text, kind, columns=("text",)):
    return [row if isinstance(row, list) else str(row) for row in read_rows(io.BytesIO(text.encode()), kind, columns)]


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"a, b"\n2,c\n',
        "sep=;\nid;text\n1;a, b\n;\n2;c",
        "My export\n\n ID \t Text \n1\ta, b\n2\tc\n",
        'text\n"a, b"\nc\n',
        "text\na, b\nc\n",
        'Text,,\nid,text,year\n1,"a, b",2\n2,c,3',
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
    ],
)
def test_an_ambiguous_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        rows_in(table, "csv")


def test_an_unclosed_quotation_mark_costs_one_row():
    assert rows_in('id,text\n1,"a\n2,b\n3,"c"', "csv") == [
        "line 2 has a stray or unclosed quotation mark",
        ["b"],
        ["c"],
    ]


def test_quotation_marks_in_a_tsv_are_text_unless_they_quote_the_cell():
    table = 'id\ttext\n1\t"No," he said.\n2\t"Open\n3\tshut"\n4\t"Two\nlines ""here"""'
    assert rows_in(table, "csv") == [['"No," he said.'], ['"Open'], ['shut"'], ['Two\nlines "here"']]


@pytest.mark.parametrize("orient", ["list", "dict", "records", "split", "index", "table"])
def test_json_in_each_of_pandas_layouts(orient):
    table = pandas.DataFrame({"id": [1, 2], "text": ["a", "b"]})
    saved = table.to_json(orient=orient) if orient == "table" else json.dumps(table.to_dict(orient), indent=1)
    assert rows_in(saved, "json") == [["a"], ["b"]]


def test_a_lone_list_is_sentences_in_json_lines_and_ambiguous_in_json():
    assert rows_in('{"text": ["a", "b"]}', "jsonl") == [[["a", "b"]]]
    with pytest.raises(ValueError, match="may be documents, or one document's sentences"):
        rows_in('{"text": ["a", "b"]}', "json")


def test_a_workbook_gives_the_rows_of_its_visible_sheets():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    sheets = {
        "notes": [["About"]],
        "a": [["Export"], [], ["id", "Text"], [1, "a"], [2]],
        "hidden": [["text"], ["x"]],
        "b": [["text"], ["b"]],
    }
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook["hidden"].sheet_state = "hidden"
    workbook.save(file)
    assert list(read_rows(io.BytesIO(file.getvalue()), "xlsx", ["text"])) == [["a"], [None], ["b"]]

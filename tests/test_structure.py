"""The roles that plain text's blocks are given."""

import pytest
from hypothesis import given
from strategies import awkward_text

from differsum_core.text.document import Document

PROSE = "The harbour board met on Tuesday to talk about the two old ferries."


def kinds(*blocks):
    return [block.kind for block in Document.of("\n\n".join(blocks)).blocks]


def places(text):
    document = Document.of(text)
    return {sentence: document.place_of(index) for index, sentence in enumerate(document.sentences)}


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ("## How do I book?", "heading"),
        ("Costs and savings", "heading"),
        ("SEC. 2. FINDINGS.", "heading"),
        ("2. Costs", "heading"),
        ("- two ferries", "list_item"),
        ("| Ferry | Seats |", "table_row"),
        ("> We wrote this last week.", "quote"),
        ("$ pip install ferry", "code"),
        ("Figure 2: Crossings in each month.", "caption"),
        ("Photo credit: the board's archive.", "caption"),
        ("Subject: Moving the launch.", "note"),
        ("By Harbour Desk and Transport Staff", "note"),
        ('09:15:02 Clerk: Reacted to "the launch is..." with a heart', "note"),
        ("By Friday the ferry had left.", "paragraph"),
        ("Figure 2 shows that crossings doubled.", "paragraph"),
        ("Note: tickets are sold on board.", "paragraph"),
        ("March 3, 2024", "paragraph"),
        ("The board agreed on the following points:", "paragraph"),
    ],
)
def test_a_block_between_paragraphs(block, kind):
    assert kinds(*[PROSE] * 3, block, PROSE)[3] == kind


def test_sections_nest_by_their_numbers():
    found = places(
        "Ferry Plan\n\n1. Boats\n\nWe buy two.\n\n1.1 Hulls\n\nThey are steel.\n\n2. Money\n\nIt is a grant."
    )
    assert found["They are steel."] == {"section": ["Ferry Plan", "1. Boats", "1.1 Hulls"]}
    assert found["It is a grant."] == {"section": ["Ferry Plan", "2. Money"]}


def test_underlined_headings():
    found = places("Plan\n====\n\nBoats\n-----\nWe buy two.\n\nMoney\n-----\nIt is a grant.")
    assert found["It is a grant."] == {"section": ["Plan", "Money"]}


def test_a_shopping_list_has_no_headings():
    assert set(kinds("Eggs", "Milk", "Bread", "Tea")) == {"paragraph"}


def test_fenced_code():
    assert kinds(PROSE, "```python\nThis string is a sentence.\n```", PROSE) == [
        "paragraph",
        *["code"] * 3,
        "paragraph",
    ]


def test_a_reference_list_ends_where_its_years_do():
    entries = ["Harbour Board (2019).", "A study of ferries in northern waters.", "Boats, 12, 45-67."]
    assert kinds(PROSE, "References", *entries, PROSE)[2:] == [*["reference"] * 3, "paragraph"]


@pytest.mark.parametrize("form", ["[{time}] {name}: {words}", "{name} ({time}): {words}", "{name}  {time}\n{words}\n"])
def test_turns_have_a_speaker_and_a_time(form):
    turns = [
        ("Chair", "0:05", "Welcome. Sit down."),
        ("Clerk", "1:10", "Thanks. We begin."),
        ("Chair", "2:00", "Good."),
    ]
    found = places("\n".join(form.format(name=name, time=time, words=words) for name, time, words in turns))
    assert found["We begin."] == {"speaker": "Clerk", "time": 70}


def test_a_glossary_has_no_speakers():
    assert set(kinds("Bow: the front.", "Stern: the back.", "Keel: the spine.")) == {"paragraph"}


@given(awkward_text)
def test_every_sentence_starts_in_its_block(text):
    document = Document.of(text)
    for index, (start, _) in enumerate(document.spans):
        assert document.block_of(index).start <= start < document.block_of(index).end

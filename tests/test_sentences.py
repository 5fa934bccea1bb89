import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import awkward_text
from tiny import ARTICLE, WORDS

from differsum_core.text.document import Document
from differsum_core.text.words import WORD, count_words, word_spans


def split(text):
    return [" ".join(sentence.split()) for sentence in Document.of(text).sentences]


@pytest.mark.parametrize(
    "marked",
    [
        "ここは激しく自戒ですね...¦当選して市長になった。",
        "Ms. Lee came at 5 p.m. Tuesday.¦ Dr. Roy did not.",
        "It took 5 ms.¦ See Fig. 3 and Park et al. (2020).",
        'She said "It is late.¦ We should go.¦ Nobody moved.¦ "Why?" he asked.',
        "We ate at Tony's.¦ It was full.¦ (We had booked.)¦ So we left.",
        "the u.s. army came.¦ gen. ali and steven c. moss spoke.¦ it rained.",
        "Import System.IO and Example.Group.id first.¦Then run it.",
        'Run pip install ".[train]" first.¦ Then open ./docs now.',
        "Results¦\nSales rose in every region this year.¦ Costs fell.",
        "Quarterly Results Overview¦\nSales rose.",
        "introduction¦\nthis part explains how the whole thing works.",
        "# Plan¦\nwe start today.¦\n---¦\nThen we rest.",
        "Bring these:¦\n- eggs¦\n- the longest line of this whole list¦\nThat is all.",
        "1. Open the lid¦\n2. Pour the water.¦ Wait.¦\n3. Close it",
        "• first point¦\n• second point that is\n  wrapped",
        "ann: hello there how are you¦\nbob: fine and you¦\nann: good",
        "> The parcel was sent to the\n> wrong street.¦ Sorry.",
        "Great news! 😀¦\n\nMore soon.",
        "今天天气很好。¦我们去公园吧！¦“好。”¦他笑了。",
        "यह एक वाक्य है।¦ यह दूसरा है।",
        "هل هذا صحيح؟¦ نعم.",
        "Привет, мир.¦ Как дела?",
        '他说："雨停了。¦我们走吧。"¦大家都笑了。¦"好的。"',
        "Lunt et al. [1999] counted the geese.¦ Few were left.",
        "The ice broke early.¦Farmers, who had waited, began to sow.¦It's warm now.",
        "See Harn v. Pell, 12 F. Supp. 3d 45 (9th Cir. 2001).¦ Fed. R. Crim. P. 11 and Cal. Civ. Proc. Code § 4 apply.",
        "We thanked Ann.¦ Markets rose.",
        "Die Brücke ist seit dem 3. Juni und für 2 Mrd. Euro offen.¦ Sie stammt aus dem 19. Jahrhundert.",
        "Er ist nicht der Erste und wurde 2.¦ Dann ging er mit dem Hund.",
        "M. Roy est né en 50 av. J.-C. dans le sud et il y est resté.¦ Elle est partie.",
        "W 1990 r. prof. Nowak nie był w domu i to się nie zmieniło.¦ Wyjechał do miasta.",
    ],
)
def test_sentences_break_at_the_marks(marked):
    assert Document.of(marked.replace("¦", "")).sentences == [piece.strip().lstrip("> ") for piece in marked.split("¦")]


@given(awkward_text)
def test_spans_are_ordered_trimmed_and_hold_every_word(text):
    document = Document.of(text)
    edges = [edge for span in document.spans for edge in span]
    assert edges == sorted(edges)
    assert all(sentence and sentence == sentence.strip() for sentence in document.sentences)
    assert [word for sentence in document.sentences for word in WORD.findall(sentence)] == WORD.findall(text)


@given(st.integers(25, 120), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([str, str.lower]))
def test_wrapping_changes_no_sentence(width, newline, case):
    text = case(
        ARTICLE + "\nThe score was 2 - 1 at the end, as shown in table 3. We met Ann Lee and Bob Roy in New York."
    )
    wrapped = "\n\n".join(textwrap.fill(part, width, break_on_hyphens=False) for part in text.split("\n\n"))
    assert split(wrapped.replace("\n", newline)) == split(text)


@pytest.mark.parametrize("opener", ['"', "“", "'", "(", "«"])
def test_an_open_quotation_does_not_swallow_the_page(opener):
    closer = {"“": "”", "(": ")", "«": "»"}.get(opener, opener)
    assert (
        len(split(f"He wrote {opener}" + "The river rose again that night. " * 30 + f"It fell{closer} at last.")) == 31
    )


@given(st.lists(st.sampled_from([*WORDS, "so", "the", "we"]), min_size=80, max_size=400))
def test_a_bare_transcript_comes_in_readable_pieces(words):
    pieces = split(" ".join(words))
    assert " ".join(pieces) == " ".join(words)
    assert all(5 <= len(piece.split()) <= 60 for piece in pieces)


def test_a_transcript_is_cut_before_a_new_clause():
    clause = "so we went down to the harbour and looked at the boats that had come in during the night before"
    assert all(piece.startswith("so we") for piece in split(" ".join([clause] * 6)))


def test_a_long_punctuated_sentence_stays_whole():
    sentence = "We saw " + "a river, " * 60 + "and a horse."
    assert split(sentence) == [sentence]


def test_a_greater_than_sign_is_not_an_email_quote():
    assert split(">50% agreed.") == [">50% agreed."]


def test_given_sentences_are_kept_as_they_are():
    sentences = ["One. Two.", "", " three\n"]
    assert Document.of({"sentences": sentences}).sentences == sentences


@pytest.mark.parametrize(
    ("text", "count"), [("it's 3.5 - ok", 4), ("“今天很好。”", 4), ("Привет, мир", 2), ("GPU很快", 3)]
)
def test_words_are_counted_in_any_script(text, count):
    assert count_words(text) == count


@given(awkward_text)
def test_the_word_count_is_never_below_a_split_at_spaces(text):
    assert count_words(text) == len(word_spans(text)) >= len(text.split())


def test_a_quoted_sentence_does_not_start_with_its_quote_marks():
    text = "> > We plan to move the main database to the new cluster on Thursday.\n> > The old one is out of support.\n"
    text += "> > It has been slow since the winter, and it has failed twice since\n> > then."
    assert [sentence[:6] for sentence in Document.of(text).sentences] == ["We pla", "The ol", "It has"]


def test_citation_marks_after_a_full_stop_lie_between_sentences():
    text = "Stocks fell.⁴,⁵ Seas warmed.[2][3] It took 10⁶ tonnes [4] in 1998³. Boats left.[7]"
    assert split(text) == ["Stocks fell.", "Seas warmed.", "It took 10⁶ tonnes [4] in 1998³.", "Boats left."]


def test_a_long_block_splits_as_its_parts_do():
    assert split(" ".join(ARTICLE.split() * 12)) == split(ARTICLE) * 12


@pytest.mark.parametrize(("piece", "message"), [("Go. ", "over 50 sentences"), ("go\n", "over 100 lines")])
def test_too_many_sentences_or_lines_are_refused(piece, message, monkeypatch):
    monkeypatch.setattr("differsum_core.text.document.MAX_SENTENCES", 50)
    monkeypatch.setattr("differsum_core.text.document.MAX_LINES", 100)
    with pytest.raises(ValueError, match=message):
        Document.of(piece * 101)

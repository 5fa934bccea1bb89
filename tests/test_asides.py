import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import scored, select

from differsum import DifferSumConfig
from differsum_core.choosing.asides import find_asides
from differsum_core.choosing.back_references import points_back
from differsum_core.choosing.options import Length
from differsum_core.text.document import Document
from differsum_core.text.words import Ngrams

CONFIG = DifferSumConfig()
PROSE = [f"The harbour board met for the {nth} time to talk about the ferries." for nth in ("first", "second", "third")]


def asides(*sentences):
    document = [*PROSE, *sentences]
    flags = find_asides(Document.of({"sentences": document}), Ngrams.of(document).sentence_lengths)
    return [sentence for sentence, flag in zip(document, flags, strict=True) if flag]


@pytest.mark.parametrize(
    "sentence",
    [
        "The mayor (second from left) boards the new ferry.",
        "the mayor, pictured on tuesday, backed the plan.",
        "Crews are seen here at work on the hull.",
        "Figure 2: Crossings in each month of the year.",
        "Photo credit: the harbour board's archive.",
        "By Harbour Desk and Transport Staff for Island News.",
        "Subject: Moving the ferry launch to Friday.",
        "## How do I book a crossing?",
        "| Ferry | Seats | Is it electric? |",
        "SAFETY RULES FOR PASSENGER FERRIES.",
        "The board agreed on the following points:",
        "p(x) = 0.25 * (1 - 0.5) + 12.75 / 3.0.",
        "Thank you.",
        "Permission is granted to copy this guide to the ferries.",
        "each holder shall not sell or transfer any of the shares that were issued to it under this plan or any other",
    ],
)
def test_an_aside_is_found(sentence):
    assert asides(sentence) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "By Friday the ferry had left the harbour.",
        "She pictured a quieter harbour than this one.",
        "The cells shrank in the heat (above 30 degrees).",
        "The signal fades with age (Figure 2A, left).",
        "Figure 2 shows that crossings doubled.",
        "The tool can file photo receipts by date.",
        "Updated ferries will run from the first of May.",
        "mRNA levels rose in every sample.",
        "Sales were $562.7 million, up 12.3% from 2020.",
        "However, A. Lin found no effect at all.",
        "Mayor: We will buy two ferries.",
        "(a) make the crossing safer for children and for older people; and",
    ],
)
def test_prose_that_looks_like_an_aside_is_kept(sentence):
    assert asides(sentence) == []


def test_a_long_heading_is_an_aside_only_in_well_punctuated_text():
    heading = "Electric ferries cut the crossing time without raising the cost of a ticket"
    assert asides(heading, *PROSE * 4) == [heading]
    assert asides(f"- {heading}", *PROSE * 4) == []
    assert asides(heading, *PROSE) == []


def test_a_speakers_name_does_not_make_a_fragment_a_sentence():
    assert asides("Second Deputy Chair: Sure.", "Second Deputy Chair: We bought two.") == ["Second Deputy Chair: Sure."]


def test_fenced_code_is_set_aside():
    code = ["```python", "The string that this program prints is a sentence.", "```"]
    assert asides(*code, "The program prints one line.") == code


@pytest.mark.parametrize("document", [["Buy milk.", "Call home.", "Pay the rent now."], ["The mayor (left) waves."]])
def test_a_documents_own_style_is_no_aside(document):
    assert not find_asides(Document.of({"sentences": document}), Ngrams.of(document).sentence_lengths).any()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It approved two ferries.", True),
        ("“They were late,” the mayor said.", True),
        ("'The ferry was late,' she said.", True),
        ("however, the ferry sank.", True),
        ("These results surprised us.", True),
        ("Chair: And the last item is ferries.", True),
        ("Third, the fares will rise.", True),
        ("These reductions will take a year.", True),
        ("Specifically, fares will rise.", True),
        ("This paper describes a ferry.", False),
        ("This Directive applies to every agency.", False),
        ("It is not known whether the ferry sank.", False),
        ("In addition to ferries, the town has buses.", False),
        ("Heather grows by the harbour.", False),
        ("The mayor said that he agreed.", False),
    ],
)
def test_what_points_back(sentence, expected):
    assert points_back(sentence) is expected


@pytest.mark.parametrize("length", [Length(), Length(num_sentences=1), Length(max_words=9)])
def test_coverage_passes_over_a_caption_and_a_dangling_opening(length):
    sentences = ["The ferry (left) is electric.", "The council met on Tuesday.", "It approved an electric ferry."]
    document = scored(sentences, "approved an electric ferry", [2, 0, 1])
    assert select(document, length, "coverage", CONFIG) == [1]
    assert select(document, Length(num_sentences=2), "coverage", CONFIG) == [1, 2]
    assert select(document, Length(num_sentences=2), "top", CONFIG) == [0, 2]


@given(st.lists(st.tuples(st.booleans(), st.floats(-3, 3)), min_size=2, max_size=20), st.integers(1, 8))
def test_a_summary_opens_clearly_when_enough_sentences_can_open_it(rows, count):
    sentences = [f"{'They' if dangles else 'Crews'} sailed ferry {number}." for number, (dangles, _) in enumerate(rows)]
    document = scored(sentences, "they sailed", [logit for _, logit in rows])
    chosen = select(document, Length(num_sentences=count), "coverage", CONFIG)
    assert len(chosen) == min(count, len(rows))
    if sum(not dangles for dangles, _ in rows) >= count:
        assert chosen[0] == 0 or not rows[chosen[0]][0]

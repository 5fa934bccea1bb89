"""Mail, subtitles and transcripts."""

from email.message import EmailMessage

import pytest
from reading import blocks_in, places_in, sentences_in


def mail(body, subject="Re: Café", **settings):
    message = EmailMessage()
    message["From"], message["Subject"] = "Harbour Desk <desk@example.org>", subject
    message.set_content(body, **settings)
    message.add_attachment(b"\0" * 99, maintype="application", subtype="pdf")
    return message.as_bytes()


@pytest.mark.parametrize("encoding", [{"cte": "base64"}, {"cte": "quoted-printable", "charset": "latin-1"}])
@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", "The café opens in May.\n> When does the old\n> place open?\n"),
        ("plain", "The café opens in May.\n\n-----Original Message-----\n\nWhen does the old place open?"),
        ("html", '<p>The café opens in May.</p><blockquote type="cite">When does the old place open?</blockquote>'),
    ],
)
def test_a_reply_is_decoded_and_what_it_quotes_is_marked(subtype, body, encoding):
    data = mail(body, subtype=subtype, **encoding)
    title, own, *_, quoted = blocks_in(data, "eml")
    assert (title, own) == (("title", "Re: Café"), ("paragraph", "The café opens in May."))
    assert quoted == ("quote", "When does the old place open?")
    assert places_in(data, "eml")[own[1]]["speaker"] == "Harbour Desk"


def test_what_a_mail_forwards_is_its_content():
    assert blocks_in(mail("> The pier is shut.", "Fwd: Pier"), "eml")[1] == ("paragraph", "The pier is shut.")


CUES = [(1, "Chair: We will buy"), (3, "Chair: two ferries. They are"), (5, "Chair: electric"), (7, "Clerk: Good.")]


@pytest.mark.parametrize(
    ("kind", "opening", "form"),
    [
        ("vtt", "WEBVTT\n\nNOTE a remark\n\n", "00:0{0}.000 --> 00:0{0}.900 align:start\n{1}\n\n"),
        ("srt", "", "{0}\r\n00:00:0{0},000 --> 00:00:0{0},900\r\n<i>{1}</i>\r\n\r\n"),
        ("sbv", "", "0:00:0{0}.000,0:00:0{0}.900\n{1}\n\n"),
    ],
)
def test_sentences_run_across_cues_until_the_speaker_changes(kind, opening, form):
    assert places_in(opening + "".join(form.format(*cue) for cue in CUES), kind) == {
        "We will buy two ferries.": {"time": 1, "speaker": "Chair"},
        "They are electric": {"time": 3, "speaker": "Chair"},
        "Good.": {"time": 7, "speaker": "Clerk"},
    }


def test_scrolling_captions_are_read_once():
    lines = ["[Music]", "we will buy", "we will buy\ntwo ferries", "two ferries", "two ferries\nin May"]
    cues = "".join(f"00:0{time}.000 --> 00:0{time}.900\n{line}\n\n" for time, line in enumerate(lines))
    assert sentences_in(f"WEBVTT\n\n{cues}", "vtt") == ["we will buy two ferries in May"]

"""A mail's subject and decoded body, with the earlier messages that it quotes marked as such."""

import email
import email.policy
import re
from dataclasses import replace
from email.message import MIMEPart
from email.utils import parseaddr

from differsum_core.reading.decoding import decode
from differsum_core.reading.markup import Markup
from differsum_core.reading.parts import Part
from differsum_core.text.document import plain_blocks

_QUOTE_MARKS = re.compile(r"(?m)^(?:> ?)+")
_OPENS_EARLIER_MAIL = re.compile(r"-{2,} ?Original Message|From: .*(?:\n|$)(?:Sent|Date):|From: .*@")
_FORWARD = re.compile(r"(?i)fwd?:")
_ATTRIBUTION = re.compile(r"(?s)On .{5,200}wrote:$")


def read_eml(data: bytes) -> list[Part]:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    body = message.get_body(("html", "plain"))
    if body is None:
        raise ValueError("the mail has no text; save its attachments as files, and summarize those")
    text = _text_of(body)
    parts = _html_parts(text) if body.get_content_subtype() == "html" else _plain_parts(text)
    name, address = parseaddr(str(message.get("From", "")))
    subject = " ".join(str(message.get("Subject", "")).split())
    if _FORWARD.match(subject):  # what it passes on is its content, whoever wrote that
        return [
            Part(subject, "title"),
            *(replace(part, kind="paragraph") if part.kind == "quote" else part for part in parts),
        ]
    is_earlier = is_signature = False
    for part in parts:
        is_earlier = is_earlier or bool(_OPENS_EARLIER_MAIL.match(part.text))
        is_signature = part.kind != "quote" and (is_signature or part.text.split("\n")[0].strip() == "--")
        if is_earlier or _ATTRIBUTION.match(part.text):
            part.kind = "quote"
        elif part.kind != "quote":
            part.kind, part.speaker = "note" if is_signature else part.kind, name or address or None
    return [Part(subject, "title"), *parts]


def _text_of(body: MIMEPart) -> str:
    payload = body.get_payload(decode=True)
    assert isinstance(payload, bytes)
    charset = body.get_content_charset()
    text = decode(payload, None if charset in ("us-ascii", "utf-8") else charset)  # the default often mislabels
    if body.get_param("format") == "flowed":  # a space before a line break means that the line goes on
        text = re.sub(
            r"(?<!^--)(?<!\n--)(?<!>) \n(?:>+ ?)?(?=[^\n>])", "" if body.get_param("delsp") == "yes" else " ", text
        )
    return text


def _html_parts(html: str) -> list[Part]:
    markup = Markup(html)
    for element in markup.elements:
        if element.node.attributes.get("type") == "cite" or re.search("gmail_quote|yahoo_quoted", element.names):
            for part in markup.parts[element.span]:
                part.kind = "quote"
    return markup.parts


def _plain_parts(text: str) -> list[Part]:
    # Quoted lines become paragraphs of their own, so that no sentence runs from a quotation into its answer.
    text = re.sub(r"(?m)(?:^>.*\n?)+", lambda quoted: f"\n{quoted[0]}\n", text)
    return [
        Part(" ".join(_QUOTE_MARKS.sub("", text[block.start : block.end]).split()), block.kind, block.level)
        for block in plain_blocks(text, "it")
    ]

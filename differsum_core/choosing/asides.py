"""Finds sentences that ROUGE rewards and readers do not want, such as captions, and ones that cannot open a summary.

The word lists are English. Other languages get the rules about shape only.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from differsum_core.arrays import Ints
from differsum_core.text.layout import ends_sentence, opens_item
from differsum_core.text.words import count_words

Flags = NDArray[np.bool_]

# In words. A longer lead-in says something of its own before its list.
_LONGEST_HEADING, _LONGEST_FRAGMENT, _LONGEST_LEAD_IN = 10, 2, 19
# Where under this share of the words lie in lines with no full stop, even a line this long is a heading.
_RARELY_OPEN, _LONGEST_SECTION_TITLE = 0.1, 25
_LONGEST_CITATION_GAP = 4  # the splitter may cut one entry into this many sentences with no year or page

_OPENS_ASIDE = regex.compile(
    r"""
      (?i: (?:photo(?:graph)?|image|picture|illustration|caption)(?:\ credits?)?\ ?:        # captions
         | (?:fig(?:ure|\.)|table)\ ?\d[\d.]{0,4}[a-z]?\ ?[.:|](?:\ |$) )
    | (?:By|BY|(?:Written|Posted)\ by)\ \p{Lu}\S*(?:\ (?:\p{Lu}\S*|and|for|in|of|[,.|])){1,14}$  # bylines
    | (?i: (?:published|posted|(?:last\ )?updated)(?:\ on|\ at|:|\ \.)?\ (?:\p{L}{3,9}\.?\ )?\d
         | editor['’]s\ note\b | © | copyright\ (?:©|\(c\)|\d) )
    | Licensed\ under\ the | Unless\ required\ by\ applicable\ law | See\ the\ License\ for  # notices
    | This\ (?:e-?mail|message)\b.{0,80}\bconfidential | If\ you\ (?:have\ )?received\b.{1,30}\bin\ error
    | (?i: click\ here | read\ more\b | (?:read|watch|related): | watch\ .*\ »\ ?\.?$ )     # links
    | (?:From|To|Cc|Bcc|Subject|Date|Sent):\  | Sent\ from\ my\                             # mail
    | \#{1,6}\  | \|.*\|$ | \[?!\[ | <!-- | </?[a-z]+[\ >] | \$\ [a-z] | >>>\                      # markup and shells
    | (?:\[\d{1,3}\]\ |\d{1,3}\.\ )?\p{Lu}[\p{L}'’-]+,\ \p{Lu}\.(?:,|\ ?\p{Lu}\.|\ \(\d|\ and\ |\ &)  # references
    | (?i: in\ proc(?:eedings\b|\.) | doi: | arxiv\ preprint\b )
    """,
    regex.VERBOSE,
)
# For lower-case text. Each has a fixed word to look for, which is many times faster than one joined pattern.
_MARKS_ASIDE = [
    regex.compile(pattern)
    for pattern in (
        r"\((?:(?:(?:far|top|bottom|front|back|second|third|from),? )*(?:left|right|cent(?:re|er))|above|inset)"
        r"(?:\)|,| (?:and|with|in)\b)",
        r"pictured\b(?<=(?:^|[(,.:] ?|\b(?:is|are) )pictured)",
        r"seen here\b(?<=(?:[(,] ?|\b(?:is|are) )seen here)",
        r" (?:photo|image|picture)(?<=\b(?:this|a|undated) file \w+|\((?:file|stock) \w+)\b",
        r"contributed (?:to this (?:report|story|article)|reporting)\b",
        r"all rights reserved",
        r"scroll down (?:for video|to watch)",
    )
]
_REFERENCES_HEADING = regex.compile(r"(?i)[#\d. ]{0,8}(?:references|bibliography|(?:works|literature) cited)[.:]?")
_CITATION = regex.compile(r"[(.,] ?(?:19|20)\d\d[a-z]?[).,;]|^(?:19|20)\d\d|\d[-\u2013]\d+\.?$|https?://|\bdoi\b")
_LEADS_IN = regex.compile(r"(?r)(?:[:：,]|--|\b(?:the|a|an|of|and|or))(?<!; (?:and|or))$")
_CONTINUES = regex.compile(r"(?:and|or|but|where|which|who|that|of|to|in|for|with|the|a|is|are|was|were)\b|[,;)]")

_SELF_REFERENCE = (
    "paper|article|study|work|report|review|guide|tutorial|document|page|post|chapter|book|project|package|library|"
    "module|tool|repository|act|bill|meeting|week|month|quarter|year|morning|is the \\w* ?moment"
)
_EMPTY_IT = r"(?: is| was|['’]s| has been| seems| may| might| can)(?: \S+){1,4} (?:that|to|whether|how|if)\b"
_SPEAKER = regex.compile(r"\p{Lu}[\w.]*(?: [\w.]+){0,2}: ")
_POINTS_BACK = regex.compile(
    rf"(?i)^(?-i:{_SPEAKER.pattern})?\W*"
    rf"(?:he|she|they|his|her|their|its|it(?!{_EMPTY_IT})|this(?! (?:{_SELF_REFERENCE})\b)|these(?! days)|"
    r"that(?= is| was|['’]s| means)|those(?! who)|such|the (?:latter|pair|duo|same)|the \d+-year-old(?=,| \w+ed\b)|"
    r"but|and|yet|also|then|however|therefore|thus|hence|moreover|furthermore|meanwhile|instead|nevertheless|"
    r"nonetheless|consequently|similarly|likewise|otherwise|additionally|as a result(?=,)|"
    r"(?:in addition|in contrast|by contrast|for example|for instance)(?! to)|to this end|on the other hand)\b(?!-)"
    r"|[,?!] ?\p{Quotation_Mark} (?:he|she|they) (?:said|says|added|told|wrote)\b"
)


def points_back(sentence: str) -> bool:
    """Whether a reader needs an earlier sentence to understand this one, as with "He" or "However"."""
    return bool(_POINTS_BACK.search(" ".join(sentence.split())))


def find_headings(sentences: Sequence[str], lengths: Ints) -> Flags:
    """Short lines that end like no sentence: titles, bylines, labels."""
    is_open = _if_unusual([not ends_sentence(sentence.rstrip()) for sentence in sentences], lengths)
    return is_open & (lengths <= _LONGEST_HEADING)


def find_asides(sentences: Sequence[str], lengths: Ints) -> Flags:
    """Headings, captions, bylines, mail headers, markup, code, reference entries and fragments."""
    texts = [" ".join(sentence.split()) for sentence in sentences]
    is_aside = np.array(list(map(_is_marked, texts)), dtype=bool)
    is_aside[[*_fenced_code(texts), *_reference_list(texts), *_section_titles(texts, lengths)]] = True
    for shape in (
        [size - _speaker_words(text) <= _LONGEST_FRAGMENT for text, size in zip(texts, lengths, strict=True)],
        [text.isupper() and text.isascii() for text in texts],
        [size <= _LONGEST_LEAD_IN and bool(_LEADS_IN.match(text)) for text, size in zip(texts, lengths, strict=True)],
        [3 * sum(map(str.isalpha, text)) < len(text) for text in texts],  # formulas and tables
    ):
        is_aside |= _if_unusual(shape, lengths)
    starts_lower = _if_unusual([not any(map(str.isupper, text[:3])) for text in texts], lengths)
    is_aside |= starts_lower & np.array([bool(_CONTINUES.match(text)) for text in texts], dtype=bool)
    headings = find_headings(sentences, lengths)
    return is_aside | headings if lengths[~(is_aside | headings)].any() else headings


def _is_marked(text: str) -> bool:
    lower = text.lower()
    return bool(_OPENS_ASIDE.match(text)) or any(mark.search(lower) for mark in _MARKS_ASIDE)


def _speaker_words(text: str) -> int:
    speaker = _SPEAKER.match(text)
    return count_words(speaker[0]) if speaker else 0


def _if_unusual(flags: list[bool], lengths: Ints) -> Flags:
    """A shape that most of a document's words have is its style, as in notes or a transcript, and marks nothing."""
    marked = np.array(flags, dtype=bool)
    return marked & (lengths[marked].sum() < lengths[~marked].sum())


def _section_titles(texts: list[str], lengths: Ints) -> Iterator[int]:
    """A paper's headings can state a whole finding. In well-punctuated text, the missing full stop marks them."""
    is_open = np.array([not ends_sentence(text) for text in texts], dtype=bool)
    if lengths[is_open].sum() < _RARELY_OPEN * lengths.sum():
        for index in np.flatnonzero(is_open[:-1] & ~is_open[1:]).tolist():
            if lengths[index] <= _LONGEST_SECTION_TITLE and not opens_item(texts[index]):
                yield index


def _fenced_code(texts: list[str]) -> Iterator[int]:
    fences = [index for index, text in enumerate(texts) if text.startswith("```")]
    for first, last in zip(fences[::2], fences[1::2], strict=False):
        yield from range(first, last + 1)


def _reference_list(texts: list[str]) -> Iterator[int]:
    """What follows a "References" heading, for as long as years and pages recur. An appendix may come after."""
    latest = None
    for index, text in enumerate(texts):
        if _REFERENCES_HEADING.fullmatch(text):
            latest = index
        elif latest is not None and index - latest <= _LONGEST_CITATION_GAP and _CITATION.search(text):
            yield from range(latest + 1, index + 1)
            latest = index

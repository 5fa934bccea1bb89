"""Splits text into sentences with exact offsets: `sentencex` proposes the breaks, and rules mend them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import regex
import sentencex

from differsum_core.text.language import COMMON_WORDS
from differsum_core.text.long_runs import readable_pieces
from differsum_core.text.words import SPACE, WORD, Span

# The ">" that quotes a line of mail counts as space.
_EXTRA_SPACE = regex.compile(
    rf"[{SPACE}]++(?:(?<=[\r\n][ \t>]{{0,40}})>++(?!\S)[ \t]*+)++[{SPACE}]*+|[{SPACE}]{{2,}}|[{SPACE}--[ ]]", regex.V1
)
# Hidden from `sentencex`, which keeps all that follows an open quotation together, and rejects surrogates.
_QUOTES = regex.compile(r"[\p{Quotation_Mark}`《》\ud800-\udfff]")
_APOSTROPHE = regex.compile(r"['’](?<=\p{L}.)(?=\p{L})")
_BRACKETED_SENTENCE = regex.compile(r"\((?<=(?:^|[.!?] +).)([^()]{1,400}[.!?] ?)\)")
_BRACKETS = regex.compile(r"[\p{Ps}\p{Pe}]|--+|—")
_CLOSERS = regex.compile(r"(?:[\p{Pe}\p{Pf}\p{Sentence_Terminal}]|[\p{Quotation_Mark}`]+(?![\w(\[])| [’”»](?= |$))*")
# Note and citation marks after a full stop. They stay in the text, between the sentences.
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_MARKS_AFTER_STOP = regex.compile(
    r"(?<=\p{Sentence_Terminal}[\p{Quotation_Mark})]?)"
    rf"(?:\[(?:note |\^)?\d{{1,3}}(?:[,–-] ?\d{{1,3}})*\]|\[citation needed\]|[{_RAISED}](?:[,⁻]?[{_RAISED}])*)++"
)
_ANY_MARK = regex.compile(rf"[\[{_RAISED}]")
_TITLES = (
    "mr|mrs|ms|mx|dr|prof|gen|sen|rep|gov|lt|col|sgt|capt|maj|cpl|pvt|adm|cmdr|det|insp|supt|rev|fr|hon|"
    "mt|vs|cf|e\\.g|i\\.e|approx"
)
_BEFORE_NUMBER = "no|nos|fig|figs|eq|eqs|sec|vol|pp|ch|art|pop|ca|jan|feb|apr|aug|sept?|oct|nov|dec"
_LEGAL = "Supp|Civ|Crim|Proc|Evid|Cir|Bankr|Cong|Sess|Regs|Subd|Fed\\. R|v"
_LEGAL_BEFORE_NUMBER = (
    "Fed|App|Ct|Stat|Ann|Reg|Dist|Div|Ed|Pub|Const|Misc|Super|Sup|Comp|Admin|Rptr|Doc|Cal|So|Res|para|cl|pt"
)
_AFTER_TIME = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:[ecmp][sd]?t|gmt|bst|utc|cet)\b"
_FALSE_BREAK = regex.compile(
    rf"(?i:(?<=(?<!\d ?)\b(?:{_TITLES})\.)|(?<=\b(?:{_BEFORE_NUMBER})\.) \d|(?<=\b[ap]\.m\.) (?:{_AFTER_TIME}))"
    r"|(?<=[?!…][\p{Quotation_Mark})\]]{1,3}) \p{Ll}"  # "Why?" she asked.
    r"|(?<=(?<![\w'’&])(?:\p{L}|al|etc|inc|corp|ltd|jr|sr|st)\.\p{Quotation_Mark}?) \p{Ll}"
    r"|(?<=^\W?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[ivxIVX]{2,4})\.)"  # an item's number
    rf"|(?<=\b(?:{_LEGAL})\.)|(?<=\b(?:{_LEGAL_BEFORE_NUMBER})\.) (?:\d|\p{{Lu}}\p{{Ll}}{{0,5}}\.(?! ?$))| ?§"
    r"|(?<=\d\]) \p{Ll}|(?<=\bal\.) ?[\[(]\d"  # Park et al. [2011] found
    # Within a name such as System.IO, unless only a space is missing.
    r"|(?<=[.?!])(?!\p{Lu}\p{Ll}* |(?<=\b\p{Ll}{3,}.)\p{Lu}\p{Ll}*(?:['’]\p{Ll}+|,) )(?=[A-Za-z])"
    r"|(?<=[\p{Quotation_Mark} ]\.)[\[/]"  # a path such as ./docs
    r"| ?[,;:]"
)
# sentencex knows fewer abbreviations outside English. There, a small letter or a lone initial gives one away.
_FALSE_BREAK_OUTSIDE_ENGLISH = regex.compile(
    r"(?<=\p{Lu}.{0,400}\.) \p{Ll}|(?<=(?:^|[ .(-])\p{Lu}\.|\b(?:\p{Ll}\.){2}|\bAv\.)"
    r"|(?<=\.)(?!(?<=\.\.\.)\p{Han})[-\p{Lo}]|(?<= \p{Ll}{1,2}\.) \d"
)
# Where nouns or titles are capitalised, only the word itself tells "im 19. Jahrhundert" from "wurde 2. Dann".
_ORDINAL_LANGUAGES = ("de", "tr")
_AFTER_ORDINAL = regex.compile(r"(?<=(?:^|[ (/–-])(?:\d{1,2}|[IVX]{1,4})\.) (\w+)")
_SUSPICIOUS_LENGTH = 400
# sentencex's time grows with the square of its input, and it needs some text after a break to judge it.
_STRETCH, _LOOKAHEAD = 4000, 500


def split_sentences(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    """The sentences of the block `text[start:end]`. Each of its words is in one, but for marks that follow one."""
    block = text[start:end]
    # Decisions are made on single-spaced text, so that line wrapping cannot change them.
    places, shifts = [0], [start]
    for space in _EXTRA_SPACE.finditer(block):
        shifts.append(shifts[-1] + len(space[0]) - 1)
        places.append(start + space.end() - shifts[-1])
    for first, last in _Block(_EXTRA_SPACE.sub(" ", block) if places[1:] else block, language).sentences():
        yield first + shifts[bisect_right(places, first) - 1], last + shifts[bisect_right(places, last - 1) - 1]


def _blank(found: regex.Match[str]) -> str:
    return " " * len(found[0])


class _Block:
    def __init__(self, text: str, language: str) -> None:
        self.language = language
        self.text = _MARKS_AFTER_STOP.sub(_blank, text) if _ANY_MARK.search(text) else text
        # A straight quotation mark does not show which way it faces, but every second one closes.
        self.closing_quotes = set([found.start() for found in regex.finditer('"', text)][1::2] if '"' in text else ())

    def sentences(self) -> Iterator[Span]:
        for start, end in self._with_words(self._ends()):
            sentence = self.text[start:end]
            start, end = end - len(sentence.lstrip(" ")), start + len(sentence.rstrip(" "))
            yield from readable_pieces(self.text, start, end)

    def _ends(self) -> Iterator[int]:
        # An apostrophe is masked by a letter, or the "s." of "it's." would pass for an initial.
        masked = _BRACKETED_SENTENCE.sub(r" \1 ", _QUOTES.sub(" ", _APOSTROPHE.sub("x", self.text)))
        for start, end in pairwise(chain([0], self._breaks(masked, 0), [len(masked)])):
            # An open bracket may be holding sentences together.
            if end - start > _SUSPICIOUS_LENGTH and _BRACKETS.search(masked, start, end):
                yield from self._breaks(_BRACKETS.sub(_blank, masked[start:end]), start)
            yield end

    def _breaks(self, masked: str, start: int) -> Iterator[int]:
        """Where sentences end in the slice that begins at `start`, given as `sentencex` should see it."""
        latest, end = start, start + len(masked)
        for proposal in _proposals(masked, self.language):
            place = start + proposal
            if place <= latest:
                continue
            place += place in self.closing_quotes
            if closers := _CLOSERS.match(self.text, place, end):
                place = closers.end()
            if place < end and not self._is_false_break(place):
                latest = place
                yield place

    def _is_false_break(self, place: int) -> bool:
        if _FALSE_BREAK.match(self.text, place):
            return True
        if self.language in _ORDINAL_LANGUAGES and (following := _AFTER_ORDINAL.match(self.text, place)):
            return following[1].islower() or following[1].lower() not in COMMON_WORDS[self.language]
        return self.language != "en" and bool(_FALSE_BREAK_OUTSIDE_ENGLISH.match(self.text, place))

    def _with_words(self, ends: Iterable[int]) -> Iterator[Span]:
        """Spans between breaks. Stray punctuation or an emoji joins its neighbour."""
        start, has_word = 0, False
        for previous, end in pairwise(chain([0], ends)):
            if WORD.search(self.text, previous, end):
                if has_word:
                    yield start, previous
                    start = previous
                has_word = True
        yield start, len(self.text)


def _proposals(text: str, language: str) -> Iterator[int]:
    start = 0
    while start < len(text):
        found = sentencex.get_sentence_boundaries(language, text[start : start + _STRETCH])[:-1]
        ends = [start + sentence["start_index"] + len(sentence["text"].rstrip()) for sentence in found]
        if start + _STRETCH >= len(text):
            yield from ends
            return
        limit = start + _STRETCH - _LOOKAHEAD
        ends = [end for end in ends if start < end <= limit]
        yield from ends
        start = ends[-1] if ends else limit

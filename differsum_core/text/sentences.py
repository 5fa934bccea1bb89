"""Splits text into sentences with exact offsets: `sentencex` proposes the breaks, and rules mend them."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from differsum_core.text.layout import DANGLING_WORDS, find_blocks
from differsum_core.text.words import SPACE, WORD, word_spans

Span = tuple[int, int]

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
_TITLES = (
    "mr|mrs|ms|mx|dr|prof|gen|sen|rep|gov|lt|col|sgt|capt|maj|cpl|pvt|adm|cmdr|det|insp|supt|rev|fr|hon|"
    "mt|vs|cf|e\\.g|i\\.e|approx"
)
_BEFORE_NUMBER = "no|nos|fig|figs|eq|eqs|sec|vol|pp|ch|art|pop|ca|jan|feb|apr|aug|sept?|oct|nov|dec"
_AFTER_TIME = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|(?:[ecmp][sd]?t|gmt|bst|utc|cet)\b"
_FALSE_BREAK = regex.compile(
    rf"(?i:(?<=(?<!\d ?)\b(?:{_TITLES})\.)|(?<=\b(?:{_BEFORE_NUMBER})\.) \d|(?<=\b[ap]\.m\.) (?:{_AFTER_TIME}))"
    r"|(?<=[?!…][\p{Quotation_Mark})\]]{1,3}) \p{Ll}"  # "Why?" she asked.
    r"|(?<=(?<![\w'’&])(?:\p{L}|al|etc|inc|corp|ltd|jr|sr|st)\.\p{Quotation_Mark}?) \p{Ll}"
    r"|(?<=^\W?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[ivxIVX]{2,4})\.)"  # an item's number
    r"|(?<=[.?!])(?!\p{Lu}\p{Ll}* )(?=[A-Za-z])"  # within a name such as System.IO
    r"|(?<=[\p{Quotation_Mark} ]\.)[\[/]"  # a path such as ./docs
    r"| ?[,;:]"
)
_PUNCTUATED = regex.compile(r"[\p{Terminal_Punctuation}…](?!\d)")
_CLAUSE_OPENERS = frozenset(
    "so but now okay ok well anyway then however because also next finally first alright".split()
)
_SUBJECTS = frozenset("and i we you he she they there i'm we're it's that's let's if when what".split())
# In characters. Longer runs are cut into pieces of about 12 to 35 words.
_LONGEST_SENTENCE, _LONGEST_UNPUNCTUATED = 900, 300
_SHORTEST_PIECE, _LONGEST_PIECE = 70, 220
_SUSPICIOUS_LENGTH = 400


def split_sentences(text: str) -> list[Span]:
    """The sentences' offsets, in order. Every word of the text is in exactly one."""
    spans = []
    for offset, block_end in find_blocks(text):
        block = text[offset:block_end]
        # Decisions are made on single-spaced text, so that line wrapping cannot change them.
        places, shifts = [0], [offset]
        for space in _EXTRA_SPACE.finditer(block):
            shifts.append(shifts[-1] + len(space[0]) - 1)
            places.append(offset + space.end() - shifts[-1])
        for start, end in _split_block(_EXTRA_SPACE.sub(" ", block)):
            spans.append(
                (start + shifts[bisect_right(places, start) - 1], end + shifts[bisect_right(places, end - 1) - 1])
            )
    return spans


def _split_block(block: str) -> Iterator[Span]:
    # An apostrophe is masked by a letter, or the "s." of "it's." would pass for an initial.
    unquoted = _BRACKETED_SENTENCE.sub(r" \1 ", _QUOTES.sub(" ", _APOSTROPHE.sub("x", block)))
    ends: list[int] = []
    for start, end in pairwise([0, *_breaks(block, unquoted, 0, len(block)), len(block)]):
        if end - start > _SUSPICIOUS_LENGTH:  # an open bracket may be holding sentences together
            ends += _breaks(block, _BRACKETS.sub(lambda found: " " * len(found[0]), unquoted[start:end]), start, end)
        ends.append(end)
    for start, end in _with_words(block, ends):
        yield from _readable_pieces(block, start, end)


def _breaks(block: str, masked: str, start: int, end: int) -> Iterator[int]:
    """Where sentences end within `block[start:end]`. `masked` is that slice as `sentencex` should see it."""
    latest = start
    for sentence in sentencex.get_sentence_boundaries("en", masked)[:-1]:
        place = start + sentence["start_index"] + len(sentence["text"].rstrip())
        if place <= latest:
            continue
        if closers := _CLOSERS.match(block, place, end):
            place = closers.end()
        if place < end and not _FALSE_BREAK.match(block, place):
            latest = place
            yield place


def _with_words(block: str, ends: list[int]) -> list[Span]:
    """Spans between breaks. Stray punctuation or an emoji joins its neighbour."""
    spans: list[Span] = []
    start = 0
    for previous, end in pairwise([0, *ends]):
        if WORD.search(block, previous, end):
            spans.append((start + (block[start] == " "), end))
            start = end
        elif spans:
            spans[-1], start = (spans[-1][0], end), end
    return spans or [(0, len(block))]


def _readable_pieces(block: str, start: int, end: int) -> Iterator[Span]:
    """Leaves a sentence whole, and cuts a run that is too long to be one, such as a bare transcript."""
    length = end - start
    if length <= _LONGEST_UNPUNCTUATED or (length <= _LONGEST_SENTENCE and _PUNCTUATED.search(block, start, end)):
        yield start, end
        return
    words = [(start + first, start + last) for first, last in word_spans(block[start:end])]
    best: tuple[float, int, int] | None = None
    index = 1
    while index < len(words) and end - start > _LONGEST_PIECE:
        (_, before_end), (after_start, _) = before, after = words[index - 1], words[index]
        size = before_end - start
        if size >= _SHORTEST_PIECE and end - after_start >= _SHORTEST_PIECE / 2:
            near_middle = 1 - abs(size / _LONGEST_PIECE - 0.6)
            cut = (_cut_quality(block, before, after) + near_middle, index, before_end)
            best = cut if best is None else max(best, cut)
        index += 1
        if best is not None and (size >= _LONGEST_PIECE or index == len(words)):
            _, index, piece_end = best
            yield start, piece_end
            start, best, index = words[index][0], None, index + 1
    yield start, end


def _cut_quality(block: str, before: Span, after: Span) -> int:
    last, first = block[slice(*before)].lower(), block[slice(*after)].lower()
    if _PUNCTUATED.match(last[-1]):
        return 4 if last[-1] in ",，、" else 5
    if before[1] == after[0] or last in DANGLING_WORDS or last in _CLAUSE_OPENERS or last in _SUBJECTS:
        return 0
    return 3 if first in _CLAUSE_OPENERS else 2 if first in _SUBJECTS else 1

"""Mends the words of a PDF: ligatures that its fonts do not name, and hyphens at the ends of lines."""

import unicodedata
from functools import cache

import regex

_UNNAMED = "\ufffd"
# TeX's fonts keep their ligatures where Unicode has control codes. PDFium writes a line-end hyphen as U+0002.
_CODES = {2: "-", 9: " ", 10: "\n", 13: "\n", 11: "ff", 12: "fi", 14: "ffi", 15: "ffl", 0xFFFE: "-"}
_CODES |= dict(zip(range(0x1B, 0x20), ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
# Pieces of common English words, by the ligature in them. An underscore marks the edge of a word.
_PIECES = {
    "ffi": "offic effici effica suffici suffix difficul traffic affili affirm affin coeffici",
    "ffl": "baffl shuffl raffl afflu offlin",
    "ff": "effect effort offer differ suffer buffer staff affect afford affair offset offen coffee tariff _off_",
    "fl": "flow reflect influ inflat flex conflict floo flat _fly flu flee fligh flag flaw flash flip briefly",
    "fi": "first fin fic fied fies fier field fil fit fig fix firm fiv fif fir fish fisc fid fib satisfi",
    "ti": "tion tive time ating tial ities tic til tinu tim tify tifi",
    "tt": "attr atten attach etter itted ittee ittle atter ttle tting",
    "ft": "after often _left_ shift soft draft _gift fifty craft",
    "Th": "_The_ _This_ _That_ _There _These_ _They_ _Thus_",
}
_BROKEN_LIGATURE = regex.compile(rf"(\p{{L}}{{0,9}})\K{_UNNAMED}(?=(\p{{L}}{{0,9}}))")
_COMPOUND_OPENERS = frozenset("well self half full long short high low two three".split())


@cache
def spelling_of(code: int) -> str:
    if code in _CODES:
        return _CODES[code]
    if code < 0x20 or code > 0x10FFFF:
        return _UNNAMED
    character = chr(code)
    return (
        " "
        if character.isspace()
        else unicodedata.normalize("NFKC", character)
        if "ﬀ" <= character <= "ﬆ"
        else character
    )


def with_ligatures(line: str) -> str:
    """A character with no name, within a word, is the ligature that makes the longest known piece of one."""

    def guess(gap: regex.Match[str]) -> str:
        if not gap[1] and not gap[2]:
            return ""  # a bullet or a symbol
        before, fits = f"_{gap[1]}", [(0, _UNNAMED)]
        for ligature, pieces in _PIECES.items():
            for piece in pieces.split():
                head, _, tail = piece.partition(ligature)
                if before.lower().endswith(head) and f"{gap[2]}_".startswith(tail):
                    fits.append((len(head + tail), ligature))
        return max(fits, key=lambda fit: fit[0])[1]

    return _BROKEN_LIGATURE.sub(guess, line) if _UNNAMED in line else line


def is_compound(first: str, rest: str, vocabulary: set[str]) -> bool:
    """Whether a line-end hyphen belongs to the word. The rest of the document is the dictionary."""
    if not (first[-1].isalpha() and rest[0].isalpha()) or (rest[0].isupper() and not first.isupper()):
        return True
    first, rest = first.lower(), rest.lower()
    if first + rest in vocabulary:
        return False
    both_are_words = len(first) > 3 and len(rest) > 3 and {first, rest} <= vocabulary
    return f"{first}-{rest}" in vocabulary or both_are_words or (first in _COMPOUND_OPENERS and len(rest) > 3)

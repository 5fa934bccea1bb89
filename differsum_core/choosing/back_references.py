"""Finds English sentences that need the one before them, as those that open with "He" or "However" do."""

import regex

from differsum_core.text.turns import find_turn

_SELF_REFERENCE = (
    "paper|article|study|work|report|review|guide|tutorial|document|page|post|chapter|book|project|package|library|"
    "module|tool|repository|act|bill|meeting|week|month|quarter|year|morning|is the \\w* ?moment|proposal|standard|"
    "specification|manual|policy|agreement|notice|order|rule|regulations?|instrument|letter|"
    "memo\\w*|essay|talk|terms|(?-i:\\p{Lu}\\w+)"  # a document's name for itself, as in "This Directive"
)
_EMPTY_IT = r"(?: is| was|['’]s| has been| seems| may| might| can)(?: \S+){1,4} (?:that|to|whether|how|if)\b"
_POINTS_BACK = regex.compile(
    rf"(?i)\W*(?:he|she|they|his|her|their|its|it(?!{_EMPTY_IT})|th(?:is|ese)(?! (?:days|{_SELF_REFERENCE})\b)|"
    r"that(?= is| was|['’]s| means)|those(?! who)|such|the (?:latter|pair|duo|same)|the \d+-year-old(?=,| \w+ed\b)|"
    r"but|and|yet|also|then|however|therefore|thus|hence|moreover|furthermore|meanwhile|instead|nevertheless|"
    r"nonetheless|consequently|accordingly|similarly|likewise|otherwise|additionally|another|indeed|in other words|"
    r"(?:as a result|(?:second|third|fourth|fifth|last)(?:ly)?|next|finally|still|specifically)(?=,)|"
    r"(?:in addition|in contrast|by contrast|for example|for instance)(?! to)|to this end|on the other hand)\b(?!-)"
)
_QUOTES_A_PRONOUN = regex.compile(r"(?i)[,?!] ?\p{Quotation_Mark} (?:he|she|they) (?:said|says|added|told|wrote)\b")


def points_back(sentence: str) -> bool:
    turn = find_turn(sentence)
    text = " ".join(sentence[turn.end() if turn else 0 :].split())
    return bool(_POINTS_BACK.match(text) or _QUOTES_A_PRONOUN.search(text))

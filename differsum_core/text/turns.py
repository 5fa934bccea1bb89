"""Turns of speech as transcripts write them: a speaker, a time, or both, at the start of a line."""

from collections import Counter
from collections.abc import Sequence

import regex

_TIME = r"[\[(]?(?P<time>(?:\d{1,2}:)?\d{1,2}:\d\d)(?:[.,]\d+)?(?![\d:]| ?[AaPp]\.?[Mm]\b)[\])]?"
_NAME = r"(?P<speaker>\p{L}[\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2})"
_TURN = regex.compile(
    rf"(?:{_TIME}[\s–-]+)?{_NAME}(?: {_TIME}| \([^()\n]{{1,40}}\))?(?::\s|：)"  # [0:05] Ann Lee: or Ann (0:05):
    rf"|(?=\p{{Lu}}){_NAME}(?: {{2,}}|\t){_TIME}[ \t]*(?:[\r\n]|$)"  # a name and a time above the words
    rf"|{_TIME}\s"
)
_FEWEST_TURNS, _TURN_SHARE = 3, 0.25

Turn = regex.Match[str]


def find_turn(text: str, start: int = 0, end: int | None = None) -> Turn | None:
    """The label that opens a span, with the groups `speaker` and `time`."""
    has_colon = text.find(":", start, end) >= 0 or text.find("：", start, end) >= 0  # far quicker than the pattern
    return _TURN.match(text, start, end) if has_colon else None


def is_conversation(turns: Sequence[Turn | None]) -> bool:
    """Whether labels are frequent and recur, as speakers do. "Note:" and a glossary's terms do not."""
    speakers = Counter(turn["speaker"] for turn in turns if turn)
    timed = sum(bool(turn and turn["time"]) for turn in turns)
    recurs = timed >= _FEWEST_TURNS or 1 < len(speakers) < speakers.total()
    return recurs and speakers.total() >= max(_FEWEST_TURNS, _TURN_SHARE * len(turns))


def seconds_of(clock: str) -> float:
    return float(sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":")))))

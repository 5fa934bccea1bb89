"""Subtitles and meeting transcripts. Cues run on until the speaker changes, so that sentences are whole."""

import html
import io
import re
from collections.abc import Iterator

import webvtt

from differsum_core.reading.parts import Part
from differsum_core.text.layout import ends_sentence
from differsum_core.text.turns import find_turn, is_conversation

_PAUSE = 2.0  # seconds of silence after a sentence that end a paragraph
_STYLING = re.compile(r"\{\\[^{}]*\}")
_NEW_VOICE = re.compile(r"(?:>>|[-–—]) ")
_SOUND = re.compile(r"[\[(][^\])]*[\])]|[♪ ]+")


def read_vtt(text: str, format: str = "vtt") -> Iterator[Part]:
    cues = webvtt.from_buffer(io.StringIO(text.lstrip()), format=format).captions
    lines = list(_spoken_lines(cues))
    if text.count("-->") > len(cues) + sum(line.count("-->") for _, line in lines):
        raise ValueError("some of its cues are malformed; check their times and the blank lines between them")
    turns = [find_turn(line) for _, line in lines]
    has_labels = is_conversation(turns) or all(turns)
    speaker, previous, silent_since = None, "", 0.0
    for (cue, line), turn in zip(lines, turns, strict=True):
        voice, time = cue.voice or speaker, _seconds(cue.start_time)
        if has_labels and turn and turn["speaker"]:
            voice, line = turn["speaker"], line[turn.end() :]
        new_voice = _NEW_VOICE.match(line)
        after_pause = time - silent_since > _PAUSE and ends_sentence(previous)
        continues = voice == speaker and not new_voice and not after_pause
        yield Part(line[new_voice.end() if new_voice else 0 :], "turn", time=time, speaker=voice, continues=continues)
        speaker, previous, silent_since = voice, line, _seconds(cue.end_time)


def read_srt(text: str) -> Iterator[Part]:
    return read_vtt(text, "srt")


def read_sbv(text: str) -> Iterator[Part]:
    return read_vtt(text, "sbv")


def _spoken_lines(cues: list[webvtt.Caption]) -> Iterator[tuple[webvtt.Caption, str]]:
    shown: list[str] = []
    for cue in cues:
        lines = [" ".join(html.unescape(_STYLING.sub("", line)).split()) for line in cue.text.splitlines()]
        lines = [line for line in lines if line and not _SOUND.fullmatch(line)]
        # Automatic captions scroll: a cue opens with the line that the one before ended on.
        scrolled = (
            bool(lines) and lines[:1] == shown[-1:] and not (len(lines) == len(shown) == 1 and ends_sentence(lines[0]))
        )
        yield from ((cue, line) for line in lines[scrolled:])
        shown = lines or shown


def _seconds(time: webvtt.models.Timestamp) -> float:
    return 3600 * time.hours + 60 * time.minutes + time.seconds + time.milliseconds / 1000

"""Reads made-up files from memory."""

import io

from tiny import ARTICLE

from differsum_core.reading.files import read_stream

PARAGRAPHS = ARTICLE.strip().split("\n\n")


def read_as(data, kind):
    return read_stream(io.BytesIO(data.encode() if isinstance(data, str) else bytes(data)), "file", kind)


def sentences_in(data, kind):
    return [" ".join(sentence.split()) for sentence in read_as(data, kind).sentences]


def blocks_in(data, kind):
    document = read_as(data, kind)
    return [(block.kind, document.text[block.start : block.end]) for block in document.blocks]


def places_in(data, kind):
    document = read_as(data, kind)
    return {sentence: document.place_of(index) for index, sentence in enumerate(document.sentences)}

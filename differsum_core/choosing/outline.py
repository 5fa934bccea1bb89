"""A summary by section: a sentence or two under each of a document's main headings."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from differsum_core.choosing.options import Length, Options
from differsum_core.choosing.ranking import Ranking
from differsum_core.choosing.scores import ScoredDocument
from differsum_core.choosing.selection import select
from differsum_core.settings import ModelSettings

_LONG_SECTION = 300  # words; a longer section gets two sentences
_LARGEST_SHARE = 0.8  # of the prose; a heading over more than this is a title, or only a wrapper


def outline(
    document: ScoredDocument, options: Options, config: ModelSettings
) -> Iterator[tuple[str | None, list[int]]]:
    """Each main heading with its chosen sentences. A section with no prose, such as the references, is left out."""
    ranking, lengths = Ranking.of(document, options.selection), document.ngrams.sentence_lengths
    paths = [document.source.block_of(index).section for index in range(len(lengths))]
    depth = _main_depth([paths[index] for index in ranking.ranked], lengths[ranking.ranked].tolist())
    sections = [(path, len(list(own))) for path, own in groupby(path[:depth] for path in paths)]
    if len(sections) == 1:
        yield None, select(document, options, config, ranking)
        return
    owners = np.repeat(np.arange(len(sections)), [size for _, size in sections]).tolist()
    ranked = defaultdict(list)
    for index in ranking.ranked:
        ranked[owners[index]].append(index)
    for number, own in sorted(ranked.items()):
        path, size = sections[number]
        count = options.length.sentences_of(size) or 1 + int(lengths[own].sum() > _LONG_SECTION)
        yield (
            path[-1] if path else None,
            select(document, replace(options, length=Length(count)), config, Ranking(own, [])),
        )


def _main_depth(paths: list[tuple[str, ...]], words: list[int]) -> int:
    """The fewest levels of headings that really divide the prose."""
    deepest = max(map(len, paths), default=0)
    for depth in range(1, deepest):
        sizes: Counter[tuple[str, ...]] = Counter()
        for path, count in zip(paths, words, strict=True):
            sizes[path[:depth]] += count
        if max(sizes.values()) <= _LARGEST_SHARE * sizes.total():
            return depth
    return deepest

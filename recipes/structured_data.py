"""Draws the training sets of the default checkpoint's stages `broad`, `real` and `picks`.

    python recipes/structured_data.py CORPORA data broad

CORPORA holds the folders that model_card.md describes.
"""

import argparse
import html
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from bundled_data import Row, plain_rows, save
from datasets import Dataset, Features, List, Value
from furniture import with_furniture

from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum.picks import LABELS, Picks
from differsum_core.reading.files import read_stream
from differsum_core.text.blocks import HEADINGS, Block
from differsum_core.text.document import Document

_QUOTED = List(Value("string"))
FEATURES = Features(
    article=Value("string"),
    highlights=Value("string"),
    file=Value("binary"),
    suffix=Value("string"),
    gist=_QUOTED,
    key=_QUOTED,
    good=_QUOTED,
    weight=Value("float32"),
)
# How many rows `broad` and `real` draw, and the share whose summary is put back, as real documents have theirs.
CORPORA = {
    "breadth/wikipedia": (540, 110, 0.35),
    "breadth/peps": (461, 90, 0.35),
    "breadth/eips": (323, 70, 0.35),
    "breadth/rust_rfcs": (369, 70, 0.35),
    "breadth/beige_book": (450, 90, 0.25),
    "breadth/reddit_tldr": (1102, 250, 0.0),
    "breadth/sosum": (1234, 300, 0.0),
    "breadth/squality_plot": (50, 10, 0.0),
    "elife": (200, 60, 0.35),
    "scisummnet": (220, 90, 0.35),
    "qmsum": (50, 40, 0.0),
    "cnndm_raw": (500, 200, 0.0),
}
STAGES = ("broad", "real", "picks")
DAILY_MAIL_STORIES = {"broad": 3000, "real": 1700, "picks": 400}
FEWER_FOR_PICKS = 3  # times, than for `real`
LONG_WEIGHTS = {"elife": 2.0, "scisummnet": 2.0, "qmsum": 3.0, "breadth/squality_plot": 2.0, "breadth/sosum": 0.5}
REAL_PASSES_AND_WEIGHT = {"real": (3, 2.0), "picks": (2, 4.0)}
PASTED_SHARE = 0.3
KEPT_OF_REAL = 5000  # characters, beside the opening and the picks
TAGS = {
    "list_item": "li",
    "caption": "figcaption",
    "note": "aside",
    "reference": "p class=biblio",
    "table_row": "p class=infobox",
    "code": "pre class=lang",
}
FURNISHED_SHARE = 0.4
SUMMARY_HEADINGS = ["Abstract", "Abstract", "Summary", "Executive Summary", "Overview", None]
KEPT_AFTER_SUMMARY = 8000  # characters: what follows a summary teaches little


def with_summary(blocks: list[str], summary: str, has_heading: bool, random: np.random.Generator) -> list[str]:
    heading = SUMMARY_HEADINGS[random.integers(len(SUMMARY_HEADINGS))] if has_heading else None
    has_title = len(blocks) > 1 and len(blocks[0]) < 100 and len(blocks[1]) < 100
    kept = 1 + int(np.searchsorted(np.cumsum(list(map(len, blocks))), KEPT_AFTER_SUMMARY))
    return [*blocks[:has_title], *filter(None, [heading]), " ".join(summary.split()), *blocks[has_title:kept]]


def text_rows(name: str, rows: Dataset, put_back_share: float, random: np.random.Generator) -> Iterator[Row]:
    titles = [article.partition("\n")[0][:150] for article in rows["article"] if isinstance(article, str)]
    for row in rows:
        article, summary = row["article"], reference_of(row["highlights"], "highlights")
        blocks = article.split("\n\n") if isinstance(article, str) else [" ".join(article)]
        if random.random() < put_back_share:
            blocks = with_summary(blocks, summary, name != "breadth/wikipedia", random)
        if titles and random.random() < FURNISHED_SHARE:
            blocks = with_furniture(blocks, titles, random)
        yield {"article": "\n\n".join(blocks), "highlights": summary, "weight": LONG_WEIGHTS.get(name, 1.0)}


def laid_out(row: Row, random: np.random.Generator) -> Row:
    """A story's sentences as text, in one of three layouts, so that no layout means news."""
    break_share = random.choice([0.0, 0.4, 1.0])
    gaps = np.where(random.random(len(row["article"])) < break_share, "\n\n", " ")
    return row | {"article": "".join(sentence + gap for sentence, gap in zip(row["article"], gaps, strict=True))}


def daily_mail_rows(stories: Dataset, count: int, random: np.random.Generator) -> list[Row]:
    rows = plain_rows(stories.shuffle(generator=random))
    drawn = (row for row in rows if "cnn" not in " ".join(row["article"][:3]).lower())
    return [laid_out(row, random) for row in islice(drawn, count)]


def review_rows(rows: Dataset, random: np.random.Generator) -> Iterator[Row]:
    """Several reviews of one thing, in a new order for each summary, which teach what several documents agree on."""
    for row in rows:
        for summary in row["references"]:
            article = "\n\n".join(random.permutation(row["documents"]))
            yield {"article": article, "highlights": reference_of(summary, "references"), "weight": 1.0}


def real_rows(rows: Dataset, passes: int, weight: float, random: np.random.Generator) -> Iterator[Row]:
    """Each file with its picks. Then, for each further pass, a shortened view of it."""
    for row in rows:
        picks = {name: row[name] for name in LABELS} | {"weight": weight}
        yield picks | {"file": row["file"], "suffix": row["suffix"]}
        document = read_stream(io.BytesIO(row["file"]), f"file{row['suffix']}")
        for _ in range(passes - 1):
            yield picks | shortened(document, Picks(row["gist"], row["key"], row["good"]), random)


def shortened(document: Document, picks: Picks, random: np.random.Generator) -> Row:
    """Another view of a scarce document, as a web page or as pasted text, without some blocks that hold no pick."""
    has_pick = np.bincount(document.sentence_blocks, picks.targets(document).labels, len(document.blocks)) > 0
    kept_share = min(0.85, KEPT_OF_REAL / len(document.text))
    passages = np.cumsum(random.random(len(document.blocks)) < 0.35)
    is_drawn = (random.random(passages[-1] + 1) < kept_share)[passages]
    is_early = np.array([block.start for block in document.blocks]) < random.integers(200, 2500)
    kept = [
        block
        for block, is_kept in zip(document.blocks, has_pick | is_drawn | is_early, strict=True)
        if is_kept or block.kind in HEADINGS and random.random() < 0.8
    ]
    texts = [document.text[block.start : block.end] for block in kept]
    if random.random() < PASTED_SHARE:
        return {
            "article": "".join(
                (" " if block.continues else "\n\n") + text for block, text in zip(kept, texts, strict=True)
            )
        }
    return {"file": as_page(kept, texts).encode(), "suffix": ".md"}


def as_page(blocks: list[Block], texts: list[str]) -> str:
    """HTML blocks within Markdown, which keep their kinds and are all read."""
    elements: list[tuple[str, list[str]]] = []
    for block, text in zip(blocks, texts, strict=True):
        if not (block.continues and elements):
            elements.append(
                (f"h{min(len(block.section), 6) or 1}" if block.kind in HEADINGS else TAGS.get(block.kind, "p"), [])
            )
        elements[-1][1].extend(text.split())
    return "\n\n".join(f"<{tag}>{html.escape(' '.join(words))}</{tag.split()[0]}>" for tag, words in elements)


def table_of(rows: list[Row]) -> Dataset:
    return Dataset.from_list([{name: row.get(name) for name in FEATURES} for row in rows], FEATURES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("stage", choices=STAGES)
    args = parser.parse_args()
    stage = STAGES.index(args.stage)
    random = np.random.default_rng(stage)

    def load(name: str) -> Any:
        return load_corpus(str(args.corpora / name), None, ["article", "highlights"])

    train = daily_mail_rows(load("cnndm")["train"], DAILY_MAIL_STORIES[args.stage], random)
    validation: list[Row] = []
    for name, (broad_count, real_count, put_back_share) in CORPORA.items():
        splits = load(name)
        drawn = sample_rows(splits["train"], (broad_count, real_count, real_count // FEWER_FOR_PICKS)[stage], stage)
        train += text_rows(name, drawn, put_back_share, random)
        validation += text_rows(name, sample_rows(splits["validation"], 3), 0.0, np.random.default_rng(0))

    if args.stage in REAL_PASSES_AND_WEIGHT:
        passes, weight = REAL_PASSES_AND_WEIGHT[args.stage]
        files = load("real_documents")
        train += real_rows(files["train"], passes, weight, random)
        validation += real_rows(files["validation"], 1, weight, random)

    if args.stage == "picks":
        train += review_rows(load("multi_document/fewsum")["train"], random)

    save(args.output / args.stage, table_of(train), table_of(validation))


if __name__ == "__main__":
    main()

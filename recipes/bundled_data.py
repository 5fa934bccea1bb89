"""Draws the default checkpoint's two training sets, `news` and `mixed`.

    python recipes/bundled_data.py CORPORA data

CORPORA holds the folders cnndm, cnndm_raw, elife, scisummnet and qmsum. model_card.md describes them.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset

from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document

# About nine in ten official validation stories are the Daily Mail's, so both sets favour those.
NEWS_CNN_STORIES = 2000
MIXED_CNN_STORIES, MIXED_DAILY_MAIL_STORIES = 2000, 6500
# A document's loss is a mean over its sentences, so a long one would teach less than it costs.
LONG_CORPUS_WEIGHTS = {"elife": 3.0, "scisummnet": 3.0, "qmsum": 5.0}
ROTATED_SHARE = 0.08
PASSAGE_SENTENCES = 8

Row = dict[str, Any]


def sentences_of(article: Any) -> list[str]:
    return Document.of(document_input(article, "article")).sentences


def plain_rows(rows: Dataset, weight: float = 1.0) -> Iterator[Row]:
    """Rows in one form. The tokenizer ignores `cnndm`'s case and spacing, except in "do n't"."""

    def rejoin(text: str) -> str:
        return re.sub(r" (n['\u2019]t)\b", r"\1", text)

    for row in rows:
        yield {
            "article": list(map(rejoin, sentences_of(row["article"]))),
            "highlights": rejoin(reference_of(row["highlights"], "highlights")),
            "weight": weight,
        }


def rotated(row: Row, random: np.random.Generator) -> Row:
    """The story with its last sentences first, so that an opening does not always hold the point."""
    sentences = row["article"]
    cut = int(random.integers(len(sentences) // 2, len(sentences)))
    return row | {"article": sentences[cut:] + sentences[:cut]}


def halved(row: Row, random: np.random.Generator) -> Row:
    """Half of the passages: another view of a scarce document, at a length between a story's and a paper's."""
    passages = np.arange(len(row["article"])) // PASSAGE_SENTENCES
    is_kept = random.permutation(passages[-1] + 1) <= passages[-1] // 2
    return row | {"article": [row["article"][index] for index in np.flatnonzero(is_kept[passages])]}


def save(folder: Path, train: Dataset, validation: Dataset) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    train.to_parquet(folder / "train.parquet")
    validation.to_parquet(folder / "validation.parquet")
    print(f"{folder} has {len(train):,} training and {len(validation):,} validation documents.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    corpora = {
        name: load_corpus(str(args.corpora / name), None, ["article", "highlights"])
        for name in ("cnndm", "cnndm_raw", *LONG_CORPUS_WEIGHTS)
    }
    random = np.random.default_rng(0)

    stories = corpora["cnndm"]["train"]
    is_cnn = np.array(["cnn" in " ".join(sentences_of(article)[:3]).lower() for article in stories["article"]])
    seen_cnn, unseen_cnn = np.split(random.permutation(np.flatnonzero(is_cnn)), [NEWS_CNN_STORIES])
    daily_mail = np.flatnonzero(~is_cnn)
    save(args.output / "news", stories.select(np.sort([*daily_mail, *seen_cnn])), corpora["cnndm"]["validation"])

    drawn = [*random.permutation(daily_mail)[:MIXED_DAILY_MAIL_STORIES], *unseen_cnn[:MIXED_CNN_STORIES]]
    news = [*plain_rows(stories.select(np.sort(drawn))), *plain_rows(corpora["cnndm_raw"]["train"])]
    train = [rotated(row, random) if random.random() < ROTATED_SHARE else row for row in news]
    validation = list(plain_rows(sample_rows(corpora["cnndm"]["validation"], 120)))
    for name, weight in LONG_CORPUS_WEIGHTS.items():
        whole = list(plain_rows(corpora[name]["train"], weight))
        train += whole + [halved(row, random) for row in whole]
        validation += plain_rows(sample_rows(corpora[name]["validation"], 8), weight)
    save(args.output / "mixed", Dataset.from_list(train), Dataset.from_list(validation))


if __name__ == "__main__":
    main()

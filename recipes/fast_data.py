"""Draws the training sets of the fast checkpoint's stages `fast_broad` and `fast_real`.

    python recipes/fast_data.py CORPORA data fast_broad

CORPORA holds the folders that model_card.md describes.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from bundled_data import Row, plain_rows, save
from datasets import Dataset
from structured_data import CORPORA, laid_out, real_rows, review_rows, table_of, text_rows, with_summary

from differsum.corpora import load_corpus, sample_rows

LANGUAGES = ("de", "fr", "ru", "vi", "pl", "ja", "ko", "ar", "zh")
LANGUAGE_WEIGHT, PUT_BACK_SHARE = 1.5, 0.2
# The first stage takes every training row. The second draws this many.
NEWS_STORIES, ROWS_A_LANGUAGE = 3000, 200
REAL_PASSES_AND_WEIGHT = {"fast_broad": (1, 3.0), "fast_real": (4, 3.0)}


def language_rows(rows: Dataset, put_back_share: float, random: np.random.Generator) -> Iterator[Row]:
    for row in rows:
        blocks = row["article"].split("\n\n")
        if random.random() < put_back_share:
            blocks = with_summary(blocks, row["highlights"], False, random)
        yield {"article": "\n\n".join(blocks), "highlights": row["highlights"], "weight": LANGUAGE_WEIGHT}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("stage", choices=list(REAL_PASSES_AND_WEIGHT))
    args = parser.parse_args()
    random = np.random.default_rng(0)

    def load(name: str) -> Any:
        return load_corpus(str(args.corpora / name), None, ["article", "highlights"])

    def drawn(name: str, count: int) -> Dataset:
        return sample_rows(load(name)["train"], None if args.stage == "fast_broad" else count)

    train = [laid_out(row, random) for row in plain_rows(drawn("cnndm", NEWS_STORIES))]
    validation = list(text_rows("cnndm_raw", sample_rows(load("cnndm_raw")["validation"], 100), 0.0, random))
    for name, (_, count, put_back_share) in CORPORA.items():
        train += text_rows(name, drawn(name, count), put_back_share, random)
        validation += text_rows(name, sample_rows(load(name)["validation"], 3), 0.0, random)
    for name in (f"languages/{language}" for language in LANGUAGES):
        train += language_rows(drawn(name, ROWS_A_LANGUAGE), PUT_BACK_SHARE, random)
        validation += language_rows(sample_rows(load(name)["validation"], 8), 0.0, random)
    train += review_rows(load("multi_document/fewsum")["train"], random)
    passes, weight = REAL_PASSES_AND_WEIGHT[args.stage]
    train += real_rows(load("real_documents")["train"], passes, weight, random)
    validation += real_rows(load("real_documents")["validation"], 1, weight, random)
    save(args.output / args.stage, table_of(train), table_of(validation))


if __name__ == "__main__":
    main()

"""Draws the bundled checkpoint's training set from CNN/DailyMail.

    python recipes/news_mix.py CORPUS data/news

About nine in ten official validation stories are the Daily Mail's, so this keeps all of those,
and a seeded sample of CNN's. The validation split is copied whole.
"""

import argparse
from pathlib import Path

import numpy as np

from differsum.corpora import load_corpus
from differsum.files.tables import document_input
from differsum.sentences_differsum import Document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="a Hub id or a local folder")
    parser.add_argument("output", type=Path)
    parser.add_argument("--dataset_config_name")
    parser.add_argument("--cnn_stories", type=int, default=2000)
    args = parser.parse_args()

    splits = load_corpus(args.corpus, args.dataset_config_name, ["article", "highlights"])
    openings = (Document.of(document_input(article, "article")).sentences[:3] for article in splits["train"]["article"])
    is_cnn = np.array(["cnn" in " ".join(opening).lower() for opening in openings])
    cnn = np.random.default_rng(0).permutation(np.flatnonzero(is_cnn))[: args.cnn_stories]
    kept = np.sort(np.concatenate([np.flatnonzero(~is_cnn), cnn]))
    args.output.mkdir(parents=True, exist_ok=True)
    splits["train"].select(kept).to_parquet(args.output / "train.parquet")
    splits["validation"].to_parquet(args.output / "validation.parquet")
    print(f"{len(kept):,} stories, {len(cnn):,} of them tagged CNN, are in {args.output}")


if __name__ == "__main__":
    main()

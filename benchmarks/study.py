"""Tests the paper's claims: trains each recipe in recipes/study, and compares them on the same documents.

    python benchmarks/study.py CORPUS --plot docs/study.png

Finished runs are skipped, and a stopped one is resumed. Any other flag goes to the trainer.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import study_report
import transformers
from tqdm.auto import tqdm

from differsum.corpora import load_corpus, reference_of, sample_rows
from differsum.evaluation import rouge_scores
from differsum.records import TRAINING_FILE, read_record, write_record
from differsum.training.export import public_options
from differsum.training.options import parse_options
from differsum_core.network.precision import has_fast_int8
from differsum_core.reading.tables import document_input
from differsum_core.settings import TASK
from differsum_core.text.document import Document

RECIPES = Path(__file__).parents[1] / "recipes" / "study"
SENTENCES = 3


def train(folder: Path, flags: list[str]) -> None:
    flags = [*flags, "--recipe", str(RECIPES / f"{folder.name}.yaml"), "--output_dir", str(folder)]
    finished = read_record(folder, TRAINING_FILE)
    if not finished:
        command = [sys.executable, "-m", "differsum.train", *flags, "--resume_from_checkpoint", "latest"]
        subprocess.run(command, check=True, stdout=sys.stderr)
        return
    for name, value in public_options(parse_options(flags)).items():
        if finished["options"].get(name) != value:
            sys.exit(f"{folder} was trained with another --{name}. Delete it, or choose another --runs.")


def score(folder: Path, documents: list[list[str]], references: list[str], record_name: str) -> dict[str, Any]:
    """Each document's ROUGE under each selection, from one pass of the network."""
    if known := read_record(folder, record_name):
        return known
    summarize: Any = transformers.pipeline(TASK, model=str(folder), device="cpu")  # type: ignore[call-overload]
    config = summarize.model.config
    summaries: dict[str, list[list[str]]] = {
        name: [] for name in ["trigram", "top", *["coverage"] * config.coverage_head]
    }
    for sentences in tqdm(documents, f"Scoring {folder.name}"):
        encoded = summarize.preprocess({"sentences": sentences})
        scored = summarize.forward(encoded, precision="int8" if has_fast_int8() else "fp32")
        for selection, own in summaries.items():
            result = summarize.postprocess(scored, num_sentences=SENTENCES, selection=selection)
            own.append([sentence["text"] for sentence in result["sentences"]])
    scores = {selection: rouge_scores(own, references).tolist() for selection, own in summaries.items()}
    write_record(folder, record_name, scores)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("corpus", help="a Hub id or a local folder")
    parser.add_argument("--dataset_config_name")
    parser.add_argument("--runs", type=Path, default=Path("runs/study"))
    parser.add_argument("--documents", type=int, default=1500, help="how many validation documents to compare on")
    parser.add_argument("--plot", type=Path)
    args, flags = parser.parse_known_args()
    flags += ["--dataset_name", args.corpus]
    flags += ["--dataset_config_name", args.dataset_config_name] if args.dataset_config_name else []

    splits = load_corpus(args.corpus, args.dataset_config_name, ["article", "highlights"])
    rows = sample_rows(splits["validation"], args.documents)
    documents = [Document.of(document_input(article, "article")).sentences for article in rows["article"]]
    references = [reference_of(highlights, "highlights") for highlights in rows["highlights"]]
    runs = {}
    for name in study_report.RUNS:
        train(args.runs / name, flags)
        scores = score(args.runs / name, documents, references, f"study-{len(rows)}.json")
        runs[name] = {selection: np.array(values) for selection, values in scores.items()}

    lead = rouge_scores([sentences[:SENTENCES] for sentences in documents], references)
    print(study_report.tables(runs, lead))
    if args.plot:
        study_report.plot(runs, lead, np.array(list(map(len, documents))), args.plot)


if __name__ == "__main__":
    main()

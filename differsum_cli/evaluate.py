"""`differsum evaluate`."""

import argparse
import json
import sys
from pathlib import Path

from datasets import Dataset

from differsum.card import write_card
from differsum.corpora import (
    NYT_PREFIX,
    load_corpus,
    load_files,
    public_name,
    reference_of,
    require_columns,
    sample_rows,
)
from differsum.evaluation import compare, format_report, summarize_all
from differsum.records import add_scores, describe_hardware
from differsum_core.network.precision import resolve_precision
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document
from differsum_core.text.words import WORD

from .loading import load_pipeline, summary_options


def run(args: argparse.Namespace) -> int:
    if bool(args.dataset_name) == bool(args.file):
        raise ValueError("Give either --dataset_name or --file.")
    if args.baselines_only and args.model:
        raise ValueError("Give either --baselines_only or --model.")
    if args.save and not (args.model and len(args.model) == 1 and Path(args.model[0]).is_dir()):
        raise ValueError("--save needs one --model, a local folder.")
    split = args.split or ("file" if args.file else "validation")
    documents, references = _read_pairs(_load_rows(args, split), args)

    settings, summaries = summary_options(args), []
    for model in [] if args.baselines_only else args.model or [None]:
        summarize = load_pipeline(model, args)
        summaries.append(summarize_all(summarize, documents, args.max_source_tokens))
        settings.setdefault("selection", summarize.model.config.selection)
        settings["precision"] = resolve_precision(args.precision, summarize.model)
        settings["hardware"] = describe_hardware(summarize.device)
    if args.max_source_tokens:
        settings["max_source_tokens"] = args.max_source_tokens

    limited_length = args.limited_length or (args.dataset_name or "").startswith(NYT_PREFIX)
    report = {
        "data": public_name(args.dataset_name or args.file),
        "split": split,
        "settings": settings,
        **compare(documents, references, summaries, args.lead or args.num_sentences or 3, limited_length, args.lexrank),
    }
    print(json.dumps(report, indent=2) if args.json else format_report(report))
    if args.save:
        add_scores(Path(args.model[0]), report)
        write_card(Path(args.model[0]))
    return 0


def _load_rows(args: argparse.Namespace, split: str) -> Dataset:
    columns = {"text_column": args.text_column, "summary_column": args.summary_column}
    if args.file:
        rows = load_files([args.file], list(columns.values()), args.encoding)
    else:
        splits = load_corpus(args.dataset_name, args.dataset_config_name, list(columns.values()), args.encoding)
        if split not in splits:
            raise ValueError(f"{args.dataset_name} has no split {split!r}. Set --split to one of {list(splits)}.")
        rows = splits[split]
    require_columns(rows, args.file or f"The {split} split", **columns)
    return sample_rows(rows, args.max_samples)


def _read_pairs(rows: Dataset, args: argparse.Namespace) -> tuple[list[Document], list[str]]:
    documents, references = [], []
    for row in rows:
        document = Document.of(document_input(row[args.text_column], args.text_column))
        reference = reference_of(row[args.summary_column], args.summary_column)
        if WORD.search(reference) and WORD.search(document.text):
            documents.append(document)
            references.append(reference)
    if not documents:
        raise ValueError(f"None of the {len(rows):,} rows has both a text and a summary.")
    if len(documents) < len(rows):
        print(f"Skipped {len(rows) - len(documents):,} rows with no text or no summary.", file=sys.stderr)
    return documents, references

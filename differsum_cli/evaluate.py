"""`differsum evaluate`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from datasets import Dataset
from huggingface_hub.utils import validate_repo_id

from differsum.card import write_card
from differsum.columns import Columns
from differsum.corpora import (
    load_corpus,
    load_files,
    require_columns,
    sample_rows,
)
from differsum.evaluation import compare, format_report, summarize_all
from differsum.nyt import NYT_PREFIX
from differsum.pick_evaluation import compare_picks
from differsum.public_names import public_name
from differsum.records import add_scores, describe_hardware
from differsum_core.network.precision import resolve_precision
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
    if args.group_column and not args.picks:
        raise ValueError("--group_column needs --picks.")
    if args.data_name:
        validate_repo_id(args.data_name)
    split = args.split or ("file" if args.file else "validation")
    columns = Columns.named_by(args)
    rows = _load_rows(args, columns, split)
    documents, judges, groups = _read_rows(rows, columns, args.group_column)

    settings, summaries = summary_options(args), []
    for model in [] if args.baselines_only else args.model or [None]:
        summarize = load_pipeline(model, args)
        summaries.append(summarize_all(summarize, documents, args.max_source_tokens))
        settings.setdefault("selection", summarize.model.config.selection)
        settings["precision"] = resolve_precision(args.precision, summarize.model)
        settings["hardware"] = describe_hardware(summarize.device)
    if args.max_source_tokens:
        settings["max_source_tokens"] = args.max_source_tokens

    source = args.dataset_name or args.file
    if args.picks:
        scores = compare_picks(documents, judges, summaries, args.lead or args.num_sentences or 4, groups)
    else:
        limited_length = args.limited_length or source.startswith(NYT_PREFIX)
        scores = compare(
            documents, judges, summaries, args.lead or args.num_sentences or 3, limited_length, args.lexrank
        )
    name = args.data_name or (Path(source).resolve().name if Path(source).exists() else source)
    report = {"data": name, "split": split, "settings": settings, **scores}
    print(json.dumps(report, indent=2) if args.json else format_report(report))
    if args.save:
        add_scores(Path(args.model[0]), report | {"data": args.data_name or public_name(source)})
        write_card(Path(args.model[0]))
    return 0


def _load_rows(args: argparse.Namespace, columns: Columns, split: str) -> Dataset:
    required = columns.required | ({args.group_column: "group_column"} if args.group_column else {})
    if args.file:
        rows = load_files([args.file], list(required), args.encoding)
    else:
        splits = load_corpus(args.dataset_name, args.dataset_config_name, list(required), args.encoding)
        if split not in splits:
            raise ValueError(f"{args.dataset_name} has no split {split!r}. Set --split to one of {list(splits)}.")
        rows = splits[split]
    require_columns(rows, args.file or f"The {split} split", required)
    return sample_rows(rows, args.max_samples)


def _read_rows(
    rows: Dataset, columns: Columns, group_column: str | None
) -> tuple[list[Document], list[Any], list[str]]:
    """The documents, each one's picks or reference, and each one's group."""
    documents, judges, groups = [], [], []
    for number, row in enumerate(rows, 1):
        document = columns.document_in(row, f"Row {number}")
        judge = columns.picks_in(row) if columns.picks else columns.reference_in(row)
        if WORD.search(document.text) and (WORD.search(judge) if isinstance(judge, str) else judge):
            documents.append(document)
            judges.append(judge)
            groups += [str(row[group_column])] if group_column else []
    if not documents:
        raise ValueError(f"None of the {len(rows):,} rows has both a text and a summary.")
    if len(documents) < len(rows):
        print(f"Skipped {len(rows) - len(documents):,} rows with no text or no summary.", file=sys.stderr)
    return documents, judges, groups

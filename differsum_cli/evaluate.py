"""`differsum evaluate`."""

import argparse
import json
from pathlib import Path
from typing import Any

from datasets import Dataset
from huggingface_hub.utils import validate_repo_id

from differsum.card import write_card
from differsum.cases import Case, cases_in
from differsum.columns import Columns
from differsum.corpora import (
    load_corpus,
    load_files,
    require_columns,
    sample_rows,
)
from differsum.evaluation import Summary, compare, format_report, summarize_all
from differsum.nyt import NYT_PREFIX
from differsum.pick_evaluation import compare_picks
from differsum.public_names import public_name
from differsum.query_evaluation import BM25, bm25_summaries, compare_answers
from differsum.records import add_scores, describe_hardware
from differsum_core.choosing.options import Length
from differsum_core.network.precision import resolve_precision
from differsum_core.settings import LENGTH_OPTIONS
from differsum_core.text.words import count_words

from .arguments import summary_options
from .pipelines import load_pipeline


def run(args: argparse.Namespace) -> int:
    if bool(args.dataset_name) == bool(args.file):
        raise ValueError("Give either --dataset_name or --file.")
    if args.baselines_only and args.model:
        raise ValueError("Give either --baselines_only or --model.")
    if args.save and not (args.model and len(args.model) == 1 and Path(args.model[0]).is_dir()):
        raise ValueError("--save needs one --model, a local folder.")
    if args.group_column and not args.picks:
        raise ValueError("--group_column needs --picks.")
    if args.label_column and not args.query_column:
        raise ValueError("--label_column needs --query_column.")
    if args.max_tokens and args.baselines_only:
        raise ValueError("--max_tokens counts a model's tokens. With --baselines_only, use --max_words.")
    if args.data_name:
        validate_repo_id(args.data_name)
    split = args.split or ("file" if args.file else "validation")
    columns = Columns.named_by(args)
    rows = _load_rows(args, columns, split)
    cases = cases_in(rows, columns)
    documents, queries = [case.document for case in cases], [case.query for case in cases if case.query]

    settings, summaries = summary_options(args), []
    count_tokens = count_words
    for model in [] if args.baselines_only else args.model or [None]:
        summarize = load_pipeline(model, args)
        summaries.append(summarize_all(summarize, documents, args.max_source_tokens, queries))
        count_tokens = summarize.document_processor.encoder.count_tokens
        if not queries:
            settings.setdefault("selection", summarize.model.config.selection)
        settings["precision"] = resolve_precision(args.precision, summarize.model)
        settings["hardware"] = describe_hardware(summarize.device)
    if args.max_source_tokens:
        settings["max_source_tokens"] = args.max_source_tokens

    source = args.dataset_name or args.file
    if queries:
        settings["queries"] = args.questions_column or args.query_column
    length = Length(**{name: getattr(args, name) for name in LENGTH_OPTIONS})
    baselines = {BM25: bm25_summaries(documents, queries, length, count_tokens)} if queries else {}
    scores = _scores(args, cases, summaries, baselines)
    name = args.data_name or (Path(source).resolve().name if Path(source).exists() else source)
    report = {"data": name, "split": split, "settings": settings, **scores}
    print(json.dumps(report, indent=2) if args.json else format_report(report))
    if args.save:
        add_scores(Path(args.model[0]), report | {"data": args.data_name or public_name(source)})
        write_card(Path(args.model[0]))
    return 0


def _scores(
    args: argparse.Namespace, cases: list[Case], summaries: list[list[Summary]], baselines: dict[str, list[Summary]]
) -> dict[str, Any]:
    documents, judges = [case.document for case in cases], [case.judge for case in cases]
    lead = args.lead or args.num_sentences
    if args.picks:
        groups = [str(case.row[args.group_column]) for case in cases if args.group_column]
        return compare_picks(documents, judges, summaries, lead or 4, groups)
    if args.questions_column or args.label_column:
        return compare_answers(documents, judges, summaries, baselines[BM25])
    limited_length = args.limited_length or (args.dataset_name or "").startswith(NYT_PREFIX)
    return compare(documents, judges, summaries, lead or 3, limited_length, args.lexrank, baselines)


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

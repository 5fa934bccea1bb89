"""Turns a corpus into labelled examples, which `datasets` caches."""

import math
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from datasets import Dataset, Features, List, Value

from differsum_core.network.labels import LABELLERS, ReferenceOverlap, checked_labels, reference_from
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.reading.tables import document_input
from differsum_core.text.document import Document
from differsum_core.text.words import WORD, stems

from ..corpora import load_corpus, load_files, reference_of, require_columns, sample_rows
from .options import TrainingOptions

# Raise it when splitting or labelling changes, so that cached examples are made again.
_EXAMPLES_VERSION = 2
_HELD_OUT_SHARE = 0.05
_FEATURES = Features(
    sentences=List(Value("string")),
    labels=List(Value("float32")),
    reference=Value("string"),
    weight=Value("float32"),
    words=Value("int64"),
    was_cut=Value("bool"),
    skip_reason=Value("string"),
)


def load_examples(options: TrainingOptions, processor: DifferSumProcessor, quiet: bool) -> tuple[Dataset, Dataset]:
    """The training and validation examples."""
    columns = {"text_column": options.text_column}
    if options.label_column:
        columns["label_column"] = options.label_column
    else:
        columns["summary_column"] = options.summary_column
    if options.weight_column:
        columns["weight_column"] = options.weight_column
    train, validation = _load_splits(options, columns)
    train = sample_rows(train, options.max_train_samples, options.seed)
    validation = sample_rows(validation, options.max_eval_samples)
    return (
        _label_split(train, "training", options, columns, processor, quiet),
        _label_split(validation, "validation", options, columns, processor, quiet),
    )


def _load_splits(options: TrainingOptions, columns: dict[str, str]) -> tuple[Dataset, Dataset]:
    names = list(columns.values())
    splits: Mapping[str, Dataset]
    if options.dataset_name:
        splits = load_corpus(options.dataset_name, options.dataset_config_name, names, options.encoding)
    else:
        splits = {"train": load_files([str(options.train_file)], names, options.encoding)}
    if "train" not in splits:
        raise ValueError(f"{options.dataset_name} has no train split, only {list(splits)}.")
    train, validation = splits["train"], splits.get("validation")
    require_columns(train, "The training set", **columns)
    if options.validation_file:
        validation = load_files([options.validation_file], names, options.encoding)
    if validation is None:
        if len(train) < 2:
            raise ValueError("One row is too few to hold out a validation set. Give --validation_file.")
        parts = train.train_test_split(test_size=_HELD_OUT_SHARE, seed=0)
        train, validation = parts["train"], parts["test"]
    require_columns(validation, "The validation set", **columns)
    return train, validation


def _label_split(
    rows: Dataset,
    name: str,
    options: TrainingOptions,
    columns: dict[str, str],
    processor: DifferSumProcessor,
    quiet: bool,
) -> Dataset:
    settings = {
        "columns": columns,
        "kind": options.labels,
        # Only cutting needs the tokenizer, so without it every encoder shares one cache.
        "cut": (processor, options.max_source_tokens) if options.max_source_tokens else None,
        "version": _EXAMPLES_VERSION,
    }
    examples = rows.map(
        _label_row,
        with_indices=True,
        fn_kwargs=settings,
        features=_FEATURES,
        remove_columns=rows.column_names,
        num_proc=options.preprocessing_num_workers,
        desc=f"Labelling the {name} set",
    )
    reasons = list(examples["skip_reason"])
    kept = examples.select([index for index, reason in enumerate(reasons) if not reason])
    skipped = ", ".join(f"{count:,} with {reason}" for reason, count in Counter(filter(None, reasons)).items())
    if len(kept) == 0:
        raise ValueError(f"The {name} set has no usable rows: {skipped}.")
    if not quiet:
        report = f"The {name} set has {len(kept):,} documents."
        report += f" Skipped {len(rows) - len(kept):,} rows: {skipped}." if skipped else ""
        if options.max_source_tokens:
            report += f" --max_source_tokens cut {sum(kept['was_cut']):,}."
        print(report, file=sys.stderr)
    return kept


def _label_row(
    row: dict[str, Any],
    index: int,
    columns: dict[str, str],
    kind: str,
    cut: tuple[DifferSumProcessor, int] | None,
    version: int,
) -> dict[str, Any]:
    def skip(reason: str) -> dict[str, Any]:
        return dict(sentences=[], labels=[], reference="", weight=0.0, words=0, was_cut=False, skip_reason=reason)

    text_column, label_column = columns["text_column"], columns.get("label_column")
    sentences = Document.of(document_input(row[text_column], text_column)).sentences
    if not any(map(WORD.search, sentences)):
        return skip("no text")
    kept = cut[0].encoder.sentences_within(sentences, cut[1]) if cut else len(sentences)

    if label_column is None:
        reference = reference_of(row[columns["summary_column"]], columns["summary_column"])
        if not WORD.search(reference):
            return skip("no summary")
        labels = LABELLERS[kind](ReferenceOverlap(sentences[:kept], reference)).tolist()
        if not any(labels):
            return skip("no word shared by text and summary")
    else:
        if not row[label_column]:
            return skip("no labels")
        labels = checked_labels(row[label_column], len(sentences), f"Column {label_column!r} of row {index + 1}")
        reference = reference_from(sentences, labels)
    return dict(
        sentences=sentences[:kept],
        labels=labels[:kept],
        reference=reference,
        weight=_weight_of(row, index, columns.get("weight_column")),
        words=len(stems(" ".join(sentences[:kept]))),
        was_cut=kept < len(sentences),
        skip_reason="",
    )


def _weight_of(row: dict[str, Any], index: int, column: str | None) -> float:
    if column is None:
        return 1.0
    with suppress(TypeError, ValueError):
        if 0 < (weight := float(row[column])) < math.inf:
            return weight
    raise ValueError(f"Column {column!r} of row {index + 1} must be a positive number, not {row[column]!r:.60}.")

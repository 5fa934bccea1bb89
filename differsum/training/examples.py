"""Turns a corpus into labelled examples, which `datasets` caches."""

import json
import math
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, Features, List, Value

from configuration_differsum import DifferSumConfig
from differsum_core.network.labels import Targets
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.text.blocks import Block
from differsum_core.text.document import Document
from differsum_core.text.words import WORD, stems

from ..columns import Columns
from ..corpora import load_corpus, load_files, require_columns, sample_rows
from ..records import file_digest
from .options import TrainingOptions

# Raise it when splitting or labelling changes, so that cached examples are made again.
_EXAMPLES_VERSION = 6
_HELD_OUT_SHARE = 0.05
_MOSTLY = 0.8  # of the documents
_MOST_UNKNOWN = 0.4  # of the characters
_FEATURES = Features(
    document=Value("large_string"),
    queries=List(Value("string")),
    labels=List(Value("float32")),  # with queries, those for each in turn
    gist=List(Value("float32")),
    reference=Value("string"),
    weight=Value("float32"),
    words=Value("int64"),
    was_cut=Value("bool"),
    skip_reason=Value("string"),
)


def load_examples(options: TrainingOptions, processor: DifferSumProcessor, quiet: bool) -> tuple[Dataset, Dataset]:
    """The training and validation examples."""
    columns = Columns.named_by(options)
    train, validation = _load_splits(options, columns)
    train = sample_rows(train, options.max_train_samples, options.seed)
    validation = sample_rows(validation, options.max_eval_samples)
    train = _label_split(train, "training", options, columns, processor, quiet)
    _check_readable(train, processor)
    return train, _label_split(validation, "validation", options, columns, processor, quiet)


def describe_training_text(config: DifferSumConfig, examples: Dataset, options: TrainingOptions) -> None:
    """Sets the config's values that tell of the training text, unless the user has."""
    found: dict[str, Any] = {}
    if not options.trains_search:
        found["trained_document_words"] = int(np.percentile(examples["words"], 99))
    if config.english_only:
        share = np.mean([document_in(example).is_english for example in sample_rows(examples, 200)])
        found["english_only"] = bool(share > _MOSTLY)
    config.update({name: value for name, value in found.items() if name not in options.config_values()})


def _check_readable(examples: Dataset, processor: DifferSumProcessor) -> None:
    texts = [
        document_in(example).text[:2000].encode(errors="replace").decode() for example in sample_rows(examples, 200)
    ]
    encoded = processor.tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    tokens = zip(chain(*encoded["input_ids"]), chain(*encoded["offset_mapping"]), strict=True)
    sizes = [(end - start, token == processor.tokenizer.unk_token_id) for token, (start, end) in tokens]
    share = sum(size for size, is_unknown in sizes if is_unknown) / max(1, sum(size for size, _ in sizes))
    if share > _MOST_UNKNOWN:
        raise ValueError(
            f"The model's tokenizer cannot read {share:.0%} of the training text. Start from one that can, such as "
            "--model_name_or_path fast."
        )


def document_in(example: Mapping[str, Any]) -> Document:
    text, blocks, spans = json.loads(example["document"])
    blocks = [Block(**block | {"section": tuple(block["section"])}) for block in blocks]
    return Document(text, blocks, [(start, end) for start, end in spans])


def _load_splits(options: TrainingOptions, columns: Columns) -> tuple[Dataset, Dataset]:
    names = list(columns.required)
    splits: Mapping[str, Dataset]
    if options.dataset_name:
        splits = load_corpus(options.dataset_name, options.dataset_config_name, names, options.encoding)
    else:
        splits = {"train": load_files([str(options.train_file)], names, options.encoding)}
    if "train" not in splits:
        raise ValueError(f"{options.dataset_name} has no train split, only {list(splits)}.")
    train, validation = splits["train"], splits.get("validation")
    require_columns(train, "The training set", columns.required)
    if options.validation_file:
        validation = load_files([options.validation_file], names, options.encoding)
    if validation is None:
        if len(train) < 2:
            raise ValueError("One row is too few to hold out a validation set. Give --validation_file.")
        parts = train.train_test_split(test_size=_HELD_OUT_SHARE, seed=0)
        train, validation = parts["train"], parts["test"]
    require_columns(validation, "The validation set", columns.required)
    return train, validation


def _label_split(
    rows: Dataset,
    name: str,
    options: TrainingOptions,
    columns: Columns,
    processor: DifferSumProcessor,
    quiet: bool,
) -> Dataset:
    paths = rows[columns.file_column] if columns.file_column else []
    settings = {
        "columns": columns,
        "kind": options.labels,
        # Only cutting needs the tokenizer, so without it every encoder shares one cache.
        "cut": (processor, options.max_source_tokens) if options.max_source_tokens else None,
        # It is not read, but a change makes `datasets` label the rows again.
        "version": (_EXAMPLES_VERSION, [file_digest(Path(file)) for file in paths if isinstance(file, str) and file]),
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
    columns: Columns,
    kind: str,
    cut: tuple[DifferSumProcessor, int] | None,
    version: object,
) -> dict[str, Any]:
    def skip(reason: str) -> dict[str, Any]:
        return dict.fromkeys(_FEATURES) | {"skip_reason": reason}

    whole = document = columns.document_in(row, f"Row {index + 1}")
    if not WORD.search(document.text):
        return skip("no text")
    if cut:
        document = whole.opening(cut[0].encoder.sentences_within(whole.sentences, cut[1]))

    questions = columns.questions_in(row, index + 1) if columns.has_queries else []
    if columns.has_queries and not questions:
        return skip("no query")
    if columns.questions_column:
        found = [(question, question.labels(document)) for question in questions]
        # A query that quotes nothing has no answer here. One whose quotes are not found would teach that wrongly.
        found = [(question, labels) for question, labels in found if any(labels) or not question.answers]
        if not found:
            return skip("no answer found in the text")
        questions = [question for question, _ in found]
        targets = Targets([label for _, labels in found for label in labels], [], "")
    elif picks := columns.picks_in(row):
        targets = picks.targets(document)
        if not any(targets.labels):
            return skip("no pick found in the text")
    elif columns.label_column:
        if not row[columns.label_column]:
            return skip("no labels")
        labels = columns.labels_in(row, whole, index + 1)
        targets = Targets.from_labels(document.sentences, labels[: len(document.spans)])
    else:
        reference = columns.reference_in(row)
        if not WORD.search(reference):
            return skip("no summary")
        targets = Targets.from_reference(document.sentences, reference, kind)
        if not any(targets.labels):
            return skip("no word shared by text and summary")
    return vars(targets) | {
        "queries": [question.query for question in questions],
        "document": json.dumps([document.text, [asdict(block) for block in document.blocks], document.spans]),
        "weight": _weight_of(row, index, columns.weight_column),
        "words": len(stems(" ".join(document.sentences))),
        "was_cut": len(document.spans) < len(whole.spans),
        "skip_reason": "",
    }


def _weight_of(row: dict[str, Any], index: int, column: str | None) -> float:
    if column is None:
        return 1.0
    with suppress(TypeError, ValueError):
        if 0 < (weight := float(row[column])) < math.inf:
            return weight
    raise ValueError(f"Column {column!r} of row {index + 1} must be a positive number, not {row[column]!r:.60}.")

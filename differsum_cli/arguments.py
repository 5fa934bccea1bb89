"""The command line's arguments. Nothing heavy is imported here, so `--help` is instant."""

import argparse
import codecs
from pathlib import Path
from typing import Any

from differsum_core.bundled import checkpoint_of
from differsum_core.reading.formats import DOCUMENT_FORMATS, OUTPUT_FORMATS, TABLE_FORMATS
from differsum_core.settings import LENGTH_OPTIONS, PRECISIONS, SELECTIONS


def summary_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that are the pipeline's options too."""
    given = {name: getattr(args, name, None) for name in (*LENGTH_OPTIONS, "selection", "query", "by_section")}
    return {name: value for name, value in given.items() if value is not None and value is not False}


def checkpoint_named(model: str | None) -> str:
    """The folder or Hub id that `--model` stands for."""
    if model and model.startswith((".", "/")) and not Path(model).is_dir():
        raise ValueError(f"--model {model} is not a folder.")
    return checkpoint_of(model)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


class _Parser(argparse.ArgumentParser):
    def flag(self, name: str, help: str, **settings: object) -> None:
        """Adds a flag under transformers' spelling, with underscores, and the usual one, with hyphens."""
        self.add_argument(*dict.fromkeys([name, name.replace("_", "-")]), help=help, **settings)  # type: ignore[arg-type]

    def summary_flags(self) -> None:
        self.flag(
            "--num_sentences", "the summary's length in sentences (default: the model picks)", type=_count, metavar="N"
        )
        self.flag("--max_words", "or, the most words it may have", type=_count, metavar="N")
        self.flag("--max_tokens", "or, the most of the model's tokens", type=_count, metavar="N")
        self.flag("--ratio", "or, its share of the sentences", type=float, metavar="R")
        self.flag("--selection", "default: the checkpoint's", choices=SELECTIONS)
        self.flag(
            "--device", "such as cpu or cuda:0 (default: the CPU if the model has graphs, or else the best there is)"
        )
        self.flag("--precision", "the number format", choices=PRECISIONS, default="auto")
        self.flag("--batch_size", "documents in a batch (default: by their length)", type=_count, metavar="N")
        self.flag("--encoding", "the input's text encoding (default: detected)", type=_encoding)


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="differsum", description="Extractive summaries: verbatim sentences, at any length.")
    commands = parser.add_subparsers(dest="command", required=True, parser_class=_Parser)

    summarize = commands.add_parser("summarize", help="summarize files, folders or standard input")
    summarize.add_argument(
        "inputs", nargs="*", metavar="PATH", help="files and folders; - or none reads standard input"
    )
    summarize.flag("--sample", "summarize the sample article", action="store_true")
    summarize.flag("--model", "default, fast, a folder or a Hub id (without it: default for English, else fast)")
    summarize.summary_flags()
    summarize.flag(
        "--by_section", "give an outline, with a sentence or two under each main heading", action="store_true"
    )
    summarize.flag("--query", "a question or a topic: give only the sentences that bear on it")
    summarize.flag("--query_column", "a column that holds each row's own query")
    summarize.flag("--together", "make one summary of all the inputs", action="store_true")
    summarize.flag("--column", "the column of a table that holds the text", default="article")
    summarize.flag("--id_column", "a column to copy into each row's result")
    summarize.flag(
        "--input_format",
        "default: by the file's suffix, or else text",
        choices=list(dict.fromkeys((DOCUMENT_FORMATS | TABLE_FORMATS).values())),
    )
    summarize.flag(
        "--format",
        "default: by the output's suffix, or else text",
        choices=list(dict.fromkeys(OUTPUT_FORMATS.values())),
    )
    summarize.add_argument("-o", "--output", type=Path, help="default: standard output")
    summarize.flag("--overwrite", "replace an output file that is not an earlier result", action="store_true")
    summarize.flag(
        "--cite", "in text, follow each sentence with its page, time, speaker and section", action="store_true"
    )
    summarize.flag("--all_sentences", "in JSON, add the text and every sentence's score", action="store_true")
    summarize.flag("--workers", "processes for a long job (default: one a core, up to 8)", type=_count, metavar="N")
    summarize.flag("--quiet", "show no progress bar", action="store_true")

    evaluate = commands.add_parser("evaluate", help="score a model beside baselines, with ROUGE or a reader's picks")
    evaluate.flag("--model", "default, fast, folders or Hub ids; several are averaged", nargs="+")
    evaluate.flag("--baselines_only", "score no model", action="store_true")
    evaluate.flag("--dataset_name", "a Hub id, a local folder, or nyt:FOLDER")
    evaluate.flag("--dataset_config_name", "the dataset's configuration")
    evaluate.flag("--split", "default: validation")
    evaluate.flag("--file", "or, a JSONL, CSV or Parquet file")
    evaluate.flag("--text_column", "default: article", default="article")
    evaluate.flag("--summary_column", "default: highlights", default="highlights")
    evaluate.flag("--file_column", "holds a file's path, or its bytes beside a 'suffix' column, in place of a text")
    evaluate.flag("--picks", "judge by the columns gist, key and good, in place of ROUGE", action="store_true")
    evaluate.flag("--query_column", "holds a query, which the summary answers")
    evaluate.flag("--questions_column", "or, holds a list of {query, answers}, which judge in place of ROUGE")
    evaluate.flag("--label_column", "with --query_column, marks each sentence that is an answer, in place of ROUGE")
    evaluate.flag("--group_column", "with --picks, also report each value of this column")
    evaluate.flag("--max_samples", "score a seeded sample of this many rows", type=_count, metavar="N")
    evaluate.summary_flags()
    evaluate.flag("--lead", "the k of Lead-k (default: --num_sentences, or else 3)", type=_count, metavar="K")
    evaluate.flag("--lexrank", "also score LexRank, with as many sentences as Lead-k", action="store_true")
    evaluate.flag("--limited_length", "also report limited-length recall (the default for NYT)", action="store_true")
    evaluate.flag(
        "--max_source_tokens", "show the model only this many tokens, as the paper does", type=_count, metavar="N"
    )
    evaluate.flag("--json", "print the report as JSON", action="store_true")
    evaluate.flag("--save", "add the report to the model folder's card", action="store_true")
    evaluate.flag("--data_name", "what the card calls the data (default: a Hub id, or a code for local data)")

    export = commands.add_parser("export", help="add ONNX graphs to a model folder, so that it runs without torch")
    export.add_argument("folder", type=Path)

    publish = commands.add_parser("publish", help="upload a model folder to the Hub")
    publish.add_argument("folder", type=Path)
    publish.add_argument("repo_id", help="such as your-name/your-model")
    publish.flag("--public", "the repository is, or is to be, public (default: private)", action="store_true")
    return parser

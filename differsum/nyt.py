"""The New York Times Annotated Corpus (LDC2008T19), read as distributed: NITF XML in one `.tgz` a month."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from datasets import Dataset

NYT_PREFIX = "nyt:"
SPLIT_SIZES = {"train": 137_778, "validation": 17_222, "test": 17_223}
FEWEST_SUMMARY_WORDS = 50
_TRAILING_TAGS = re.compile(r"(?:\s*\((?:[MSL]|photos?|graphs?|charts?|maps?|tables?|drawings?)\))+\s*$")


def load_nyt(folder: Path) -> dict[str, Dataset]:
    """The latest articles that pass the paper's filter, split by date into the paper's sizes."""
    archives = sorted(folder.rglob("*.tgz"))
    if not archives:
        raise ValueError(f"{folder} holds no .tgz files. Give the corpus's folder, with data/1987/01.tgz in it.")
    # Sizes and times make `datasets` read changed archives again.
    stamps = tuple((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in archives)
    if next(_articles(stamps), None) is None:
        raise ValueError(f"No article in {folder} has a summary of {FEWEST_SUMMARY_WORDS} words or more.")
    articles = Dataset.from_generator(_articles, gen_kwargs={"archives": stamps}).sort("id")
    return {name: articles.select(rows) for name, rows in split_ranges(len(articles)).items()}


def split_ranges(count: int) -> dict[str, range]:
    """With fewer articles than the paper's, the splits keep its proportions."""
    total = sum(SPLIT_SIZES.values())
    used = min(count, total)
    test_start = count - round(SPLIT_SIZES["test"] * used / total)
    validation_start = test_start - round(SPLIT_SIZES["validation"] * used / total)
    return {
        "train": range(count - used, validation_start),
        "validation": range(validation_start, test_start),
        "test": range(test_start, count),
    }


def _articles(archives: tuple[tuple[str, int, int], ...]) -> Iterator[dict[str, Any]]:
    for path, _, _ in archives:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.name.endswith(".xml") and (file := archive.extractfile(member)):
                    try:
                        article = parse_article(file.read())
                    except (ElementTree.ParseError, ValueError) as error:
                        raise ValueError(f"{member.name} in {path} is not a NITF article: {error}") from error
                    if article is not None:
                        yield article


def parse_article(xml: bytes) -> dict[str, Any] | None:
    """A row, or `None` when the article has no body or too short a summary. Ids rise with the date."""
    root = ElementTree.fromstring(xml)

    def paragraphs(path: str) -> list[str]:
        return [" ".join("".join(paragraph.itertext()).split()) for paragraph in root.iterfind(path)]

    identifier = root.find("head/docdata/doc-id")
    if identifier is None:
        raise ValueError("it has no doc-id")
    pieces = (_TRAILING_TAGS.sub("", piece).strip() for p in paragraphs(".//abstract/p") for piece in p.split(";"))
    highlights = [piece for piece in pieces if len(piece.split()) > 2]
    article = "\n\n".join(filter(None, paragraphs(".//block[@class='full_text']/p")))
    if not article or sum(len(piece.split()) for piece in highlights) < FEWEST_SUMMARY_WORDS:
        return None
    return {"id": int(identifier.get("id-string", "")), "article": article, "highlights": highlights}

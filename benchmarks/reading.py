"""How whole the readers keep real files: their labelled sentences, and the prose that a second extractor finds.

    python benchmarks/reading.py real_documents

The corpus has `file`, `suffix`, `gist`, `key` and `good` columns. The second extractor is trafilatura for web pages,
PDFium's own text for PDFs, python-docx for Word files, and otherwise the raw file.
"""

import argparse
import io
from collections import Counter, defaultdict

import docx
import pypdfium2
import regex
import trafilatura

from differsum.corpora import load_corpus
from differsum.picks import LABELS, share_within, word_pairs
from differsum_core.reading.decoding import decode
from differsum_core.reading.files import read_stream
from differsum_core.text.document import Document

WHOLE_SHARE, LOST_SHARE = 0.8, 0.5  # of a sentence's word pairs
# Front matter, pictures' descriptions, citation numbers and link addresses are markup, which no page shows.
_NOT_PROSE = regex.compile(r"(?s)\A---\n.*?\n---|!\[[^\n]*\)|\[\d+\]|\]\([^()]*\)|<[^<>]*>")


def second_text(data: bytes, suffix: str) -> str:
    if suffix == ".pdf":
        return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))
    if suffix == ".docx":
        return "\n\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs)
    text = decode(data)
    return (
        (trafilatura.extract(text, include_comments=False) or "").replace("\n", "\n\n") if suffix == ".html" else text
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--worst", type=int, default=0, help="show the lost sentences of this many files")
    args = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    losses = []
    for row in (row for split in load_corpus(args.corpus, None, []).values() for row in split):
        document = read_stream(io.BytesIO(row["file"]), f"file{row['suffix']}")
        own, everything = (
            [word_pairs(_NOT_PROSE.sub("", text)) for text in document.sentences],
            word_pairs(document.text),
        )
        labelled = [word_pairs(_NOT_PROSE.sub("", text)) for text in {text for name in LABELS for text in row[name]}]
        whole = sum(any(share_within(pairs, other) >= WHOLE_SHARE for other in own) for pairs in labelled)
        second = Document.of(_NOT_PROSE.sub("", second_text(row["file"], row["suffix"]))).sentences
        prose = [text for text in second if len(text.split()) >= 10 and text.endswith(".")]
        lost = [text for text in prose if share_within(word_pairs(text), everything) < LOST_SHARE]
        losses.append((row["id"] + row["suffix"], lost))
        for name in (row["suffix"], "All"):
            totals[name].update(files=1, labelled=len(labelled), whole=whole, prose=len(prose), lost=len(lost))

    print("| Format | Files | Labelled sentences | Read whole | Second extractor's sentences | Not read |")
    print("|---|---|---|---|---|---|")
    for name, total in sorted(totals.items()):
        counts = f"{total['files']} | {total['labelled']:,} | {total['whole'] / total['labelled']:.1%}"
        print(f"| {name} | {counts} | {total['prose']:,} | {total['lost']} |")
    for name, lost in sorted(losses, key=lambda loss: -len(loss[1]))[: args.worst]:
        print(f"\n{name}: {len(lost)}", *(f"  {' '.join(text.split())[:150]}" for text in lost[:3]), sep="\n")


if __name__ == "__main__":
    main()

"""The file formats, by suffix. Nothing is imported here, so that `--help` can list them at once."""


def _by_suffix(**formats: str) -> dict[str, str]:
    return {f".{suffix}": name for name, suffixes in formats.items() for suffix in suffixes.split()}


DOCUMENT_FORMATS = _by_suffix(
    text="txt text",
    markdown="md markdown",
    html="html htm xhtml",
    pdf="pdf",
    docx="docx docm",
    doc="doc",
    odt="odt",
    rtf="rtf",
    pptx="pptx",
    epub="epub",
    eml="eml",
    vtt="vtt",
    srt="srt",
    sbv="sbv",
)
TABLE_FORMATS = _by_suffix(jsonl="jsonl ndjson", json="json", csv="csv tsv", parquet="parquet", xlsx="xlsx xlsm")
OUTPUT_FORMATS = _by_suffix(text="txt text md log out", jsonl="jsonl ndjson", json="json", csv="csv", html="html htm")
# Read as text, these would give markup or noise for a summary. Each has what to do in place of that.
REFUSED_FORMATS = {
    f".{suffix}": advice
    for advice, suffixes in {
        "save it as PPTX or PDF": "ppt pps odp key",
        "save it as XLSX or CSV": "xls xlsb ods numbers",
        "save it as DOCX or PDF": "pages wpd wps fodt xps oxps ps djvu one pub",
        "save it as EPUB": "mobi azw azw3 fb2",
        "save each message as EML": "msg mbox pst ost emlx",
        "save it as HTML or PDF": "mht mhtml webarchive ipynb tex xml",
        "save it as SRT or VTT": "ass ssa ttml",
        "unpack it first": "zip gz bz2 xz tar tgz 7z rar zst",
        "run OCR on it first": "png jpg jpeg gif tif tiff webp heic bmp svg",
        "transcribe it first": "mp3 wav m4a ogg flac mp4 mov mkv webm",
    }.items()
    for suffix in suffixes.split()
}

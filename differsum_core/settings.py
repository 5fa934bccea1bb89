"""Names that every part shares, and what the code outside the network reads from a model's config."""

from typing import Protocol

VERSION = "0.4.0"
TASK = "extractive-summarization"
WEIGHTS_FILE = "model.safetensors"
COVERAGE_SELECTIONS = ("reader", "coverage")  # these need a coverage head
SELECTIONS = (*COVERAGE_SELECTIONS, "trigram", "top")
LENGTH_OPTIONS = ("num_sentences", "max_words", "ratio", "max_tokens")
PRECISIONS = ("auto", "fp32", "int8", "bf16", "fp16")


class ModelSettings(Protocol):
    """The part of `DifferSumConfig` that shapes input and selection. That class documents each value."""

    window_size: int
    pooling: str
    reads_structure: bool
    search_layers: int
    coverage_head: bool
    selection: str
    summary_sentences: int
    trained_document_words: int
    int8_on_cpu: bool
    english_only: bool

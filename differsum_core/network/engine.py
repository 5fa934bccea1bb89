"""What runs the network. torch is one engine, and ONNX Runtime the other; all else is shared."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from differsum_core.arrays import Floats, Ints
from differsum_core.network.inputs import EncodedDocument

Progress = Callable[[int], Any] | None  # told a number of tokens, each time that the network has read some


class Engine(Protocol):
    @property
    def precision(self) -> str: ...

    def summary_outputs(
        self, documents: Sequence[EncodedDocument], progress: Progress
    ) -> Sequence[Mapping[str, Floats]]:
        """For each document, the fields of `DifferSumOutput`. Every document has a sentence."""

    def word_vectors(self, ids: Ints) -> Floats: ...

    def search_states(self, ids: Ints, window_lengths: Ints, progress: Progress) -> Floats:
        """`(tokens, width)`, from the search's encoder."""

    def products(self, rows: Floats, others: Floats) -> Floats:
        """`rows @ others.T`. The engine does it, since NumPy's threads would fight torch's for the cores."""

    def search_logits(self, features: Floats) -> Floats: ...


def by_document(documents: Sequence[EncodedDocument], output: Mapping[str, Floats]) -> list[dict[str, Floats]]:
    """Takes a batch's output apart."""
    sentences = [len(own.document.spans) for own in documents]
    sizes = {
        "gist_logits": sentences,
        "sentence_embeddings": sentences,
        "unigram_logits": [len(own.ngrams.stem_numbers) for own in documents],
        "bigram_logits": [len(own.ngrams.bigram_keys) for own in documents],
        "log_lengths": [1] * len(documents),
    }
    parts = [{"logits": logits[:count]} for logits, count in zip(output["logits"], sentences, strict=True)]
    for name in sizes.keys() & output.keys():
        end = 0
        for part, size in zip(parts, sizes[name], strict=True):
            part[name] = output[name][end : (end := end + size)]
    return parts

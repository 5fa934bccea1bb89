"""The processor: texts, and for training their summaries or labels, in; a batch of tensors out."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase
from transformers.utils import CONFIG_NAME, PROCESSOR_NAME

from configuration_differsum import DifferSumConfig
from differsum_core.jobs import document_of
from differsum_core.network.inputs import EncodedDocument, InputEncoder, collate
from differsum_core.network.labels import targets_of
from differsum_core.network.tokenizing import SpecialIds
from differsum_core.remote_code import write_code
from differsum_core.text.document import DocumentInput


class DifferSumProcessor:
    """Turns documents into a batch for `DifferSumModel`. Nothing is truncated.

    Load one with `AutoProcessor.from_pretrained(checkpoint)`.

    Args:
        tokenizer: The encoder's tokenizer.
        config: The model's config, which says what inputs it needs.

    Raises:
        ValueError: The tokenizer has no `cls_token` or no `sep_token`.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: DifferSumConfig) -> None:
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise ValueError(f"{type(tokenizer).__name__} has no cls_token or no sep_token. Use a BERT-family encoder.")
        self.tokenizer = tokenizer
        self.config = config
        self._added_tokens = -1

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), (self.tokenizer, self.config)  # a pickled backend forgets how to treat "[SEP]"

    @property
    def encoder(self) -> InputEncoder:
        """It has its own copy of the tokenizer, so it is made again after `tokenizer.add_tokens`."""
        tokenizer = self.tokenizer
        if (added := len(tokenizer.added_tokens_decoder)) != self._added_tokens:
            ids = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id, tokenizer.all_special_ids
            self._encoder = InputEncoder(tokenizer.backend_tokenizer.to_str(), SpecialIds(*ids), self.config)
            self._added_tokens = added
        return self._encoder

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike[str], **kwargs: Any) -> "DifferSumProcessor":
        """Loads the processor of a checkpoint, or one that was saved alone, as it is beside a LoRA adapter.

        Args:
            name_or_path: A folder or a Hub id.
            kwargs: The Hub's usual arguments, such as `revision` and `token`.

        Returns:
            The processor.

        Raises:
            OSError: No checkpoint or processor is there.
        """
        kwargs.pop("trust_remote_code", None)  # this is that code, and the tokenizer needs none
        for file in (CONFIG_NAME, PROCESSOR_NAME):
            if values := DifferSumConfig.get_config_dict(name_or_path, _configuration_file=file, **kwargs)[0]:
                config = DifferSumConfig.from_dict(values)
                return cls(AutoTokenizer.from_pretrained(name_or_path, config=config.encoder_config, **kwargs), config)
        raise OSError(f"{name_or_path} has no {CONFIG_NAME} and no {PROCESSOR_NAME}.")

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Writes the tokenizer, the settings and the code. A model's own `config.json` is left as it is.

        Args:
            save_directory: The folder. It is made if it is missing.
            kwargs: Passed to the tokenizer's `save_pretrained`.

        Raises:
            NotADirectoryError: `save_directory` is a file.
        """
        if os.path.isfile(save_directory):
            raise NotADirectoryError(f"{save_directory} is a file. Give a folder.")
        self.tokenizer.save_pretrained(save_directory, **kwargs)
        settings = json.loads(self.config.to_json_string()) | {"processor_class": type(self).__name__}
        Path(save_directory, PROCESSOR_NAME).write_text(json.dumps(settings, indent=2) + "\n")
        write_code(Path(save_directory))

    @classmethod
    def register_for_auto_class(cls, auto_class: str = "AutoProcessor") -> None:
        """`AutoProcessor` calls this on remote code. The config already names this class."""

    def __call__(
        self,
        text: DocumentInput | Iterable[DocumentInput],
        text_target: Any = None,
        labels: Any = None,
        return_tensors: str | None = "pt",
    ) -> BatchFeature:
        """Makes one batch.

        Args:
            text: A document as the pipeline takes it, or a list of them.
            text_target: To train, each document's reference summary: a string or a list of sentences.
            labels: Or, for each document, a list with a number in 0..1 for each of its sentences.
            return_tensors: `"pt"` for torch tensors, or `"np"` for NumPy arrays.

        Returns:
            The arguments of `DifferSumModel.forward`, to pass as `model(**batch)`.

        Raises:
            TypeError: A document is of a kind that cannot be read.
            ValueError: A document is too large, or the summaries or labels do not match the documents.
        """
        is_one = isinstance(text, str | Mapping) or not isinstance(text, Iterable)
        given: list[Any] = [text] if is_one else list(text)  # type: ignore[arg-type]
        summaries = _one_each(text_target, "text_target", is_one, len(given))
        label_lists = _one_each(labels, "labels", is_one, len(given))
        encoded = []
        for number, (source, summary, own_labels) in enumerate(zip(given, summaries, label_lists, strict=True)):
            name = f"Document {number}"
            document = document_of(source, name)
            is_training = text_target is not None or labels is not None
            targets = targets_of(document.sentences, summary, own_labels, name) if is_training else None
            encoded.append(self.encoder.encode(document, targets))
        return self.collate(encoded, return_tensors)

    @staticmethod
    def collate(documents: Sequence[EncodedDocument], return_tensors: str | None = "pt") -> BatchFeature:
        return BatchFeature(collate(documents), tensor_type=return_tensors)


def _one_each(values: Any, name: str, is_one: bool, count: int) -> list[Any]:
    if values is None or is_one:
        return [values] * count
    if isinstance(values, str) or len(values) != count:
        raise ValueError(f"{name} must have one entry for each of the {count} documents.")
    return list(values)

"""The settings of a DifferSum model, as stored in `config.json`."""

import copy
import os
from pathlib import Path
from typing import Any

from transformers import AutoConfig, PretrainedConfig

from differsum_core.remote_code import write_code
from differsum_core.settings import COVERAGE_SELECTIONS, SELECTIONS, TASK

FORMAT_VERSION = 2
_AUTO_MAP = {
    "AutoConfig": "configuration_differsum.DifferSumConfig",
    "AutoModel": "modeling_differsum.DifferSumModel",
    "AutoProcessor": "processing_differsum.DifferSumProcessor",
}
_PIPELINES = {TASK: {"impl": "pipeline_differsum.DifferSumPipeline", "pt": ["AutoModel"], "type": "text"}}


class DifferSumConfig(PretrainedConfig):
    """Describes the network, and how text is fed to it.

    Args:
        encoder_config: The config of any BERT-family encoder, or its dict.
        window_size: The most tokens that the encoder reads at once, special tokens included.
        pooling: `"weighted"` (Eq. 2), or `"marker"` for a `[CLS]` before each sentence (Table 7).
        sentence_features: Whether sentences are told their length, place and centrality.
        reads_structure: Whether sentences are also told their block's kind, their heading and their centrality in a
            sentence embedding, and the model finds the gist. Format 1 has none of this.
        layout_gist: Whether a second head finds the gist from structure and centrality alone. It helps where
            training documents are few.
        search_layers: The depth of the sentence encoder that answers queries. Zero means that there is none.
        document_layers: The depth of the document Transformer (Eq. 3).
        document_block_size: The most sentences that attend to each other. It keeps the cost linear.
        use_amplifier: `False` leaves the residual stack without its subtraction (Table 4).
        gain: The form of A_d in Eq. 9: `"mlp"` or `"linear"`.
        num_iterations: K in Eq. 12. One gives the paper's "w/o Iteration".
        class_weighted: Whether the loss weights positive sentences up, as in Eq. 12.
        coverage_head: Whether the model also predicts the reference's words and length.
        coverage_hidden_size: The width of that head.
        coverage_loss_weight: The weight of its loss against one iteration's sentence loss.
        dropout: The dropout rate above the encoder.
        selection: The default way to choose sentences: `"reader"`, `"coverage"`, `"trigram"` or `"top"`.
        summary_sentences: The default summary length of a model without a coverage head.
        trained_document_words: The length of a long training document. Past it, default summaries grow.
        int8_on_cpu: Whether the pipeline runs the encoder in int8 by default. Measure before setting it.
        english_only: Whether to warn of text in another language.
        format_version: The checkpoint format.

    Raises:
        ValueError: A value is out of range, or the checkpoint is from a later release than this one.
    """

    model_type = "differsum"
    sub_configs = {"encoder_config": AutoConfig}
    keys_to_ignore_at_inference = [  # `Trainer.predict` then returns the logits alone
        *("sentence_mask", "document_losses", "unigram_logits", "bigram_logits", "log_lengths"),
        *("gist_logits", "sentence_embeddings", "hidden_states"),
    ]
    pipelines_type: type[dict[str, Any]] = dict  # the installed package replaces it; see its `register`

    def __init__(
        self,
        encoder_config: PretrainedConfig | dict[str, Any] | None = None,
        window_size: int = 128,
        pooling: str = "weighted",
        sentence_features: bool = True,
        document_layers: int = 2,
        document_block_size: int = 256,
        use_amplifier: bool = True,
        gain: str = "mlp",
        num_iterations: int = 4,
        class_weighted: bool = False,
        coverage_head: bool = True,
        coverage_hidden_size: int = 256,
        coverage_loss_weight: float = 3.0,
        dropout: float = 0.1,
        selection: str | None = None,
        summary_sentences: int = 3,
        trained_document_words: int = 1500,
        int8_on_cpu: bool = False,
        format_version: int = FORMAT_VERSION,
        reads_structure: bool | None = None,
        layout_gist: bool = False,
        search_layers: int = 0,
        english_only: bool = False,
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format {format_version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade differsum."
            )
        if not isinstance(encoder_config, PretrainedConfig):
            encoder_config = AutoConfig.for_model(**(encoder_config or {"model_type": "bert"}))
        # A copy, because wrapping a live encoder's config would reset its attention implementation.
        self.encoder_config = copy.deepcopy(encoder_config)
        self.window_size = window_size
        self.pooling = pooling
        self.sentence_features = sentence_features
        self.reads_structure = format_version > 1 if reads_structure is None else reads_structure
        self.layout_gist = layout_gist and self.reads_structure
        self.search_layers = search_layers
        self.document_layers = document_layers
        self.document_block_size = document_block_size
        self.use_amplifier = use_amplifier
        self.gain = gain
        self.num_iterations = num_iterations
        self.class_weighted = class_weighted
        self.coverage_head = coverage_head
        self.coverage_hidden_size = coverage_hidden_size
        self.coverage_loss_weight = coverage_loss_weight
        self.dropout = dropout
        self.selection = selection or (
            "trigram" if not coverage_head else "reader" if self.reads_structure else "coverage"
        )
        self.summary_sentences = summary_sentences
        self.trained_document_words = trained_document_words
        self.int8_on_cpu = int8_on_cpu
        self.english_only = english_only
        self.format_version = FORMAT_VERSION if self.reads_structure or search_layers else format_version
        self._check_values()
        super().__init__(**{**kwargs, "custom_pipelines": self.pipelines_type(copy.deepcopy(_PIPELINES))})

    def _check_values(self) -> None:
        choices = {"pooling": ("weighted", "marker"), "gain": ("mlp", "linear"), "selection": SELECTIONS}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {getattr(self, name)!r}.")
        for name in (
            "sentence_features",
            "reads_structure",
            "layout_gist",
            "use_amplifier",
            "class_weighted",
            "coverage_head",
            "int8_on_cpu",
            "english_only",
        ):
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        minimums = {
            "window_size": 4,
            "search_layers": 0,
            "document_layers": 0,
            "document_block_size": 1,
            "num_iterations": 1,
            "summary_sentences": 1,
            "trained_document_words": 1,
        }
        for name, minimum in minimums.items():
            if not isinstance(value := getattr(self, name), int) or value < minimum:
                raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
        if self.selection in COVERAGE_SELECTIONS and not self.coverage_head:
            raise ValueError(f'selection="{self.selection}" needs coverage_head=True. Use "trigram" or "top".')

    def to_dict(self) -> dict[str, Any]:
        """Every saved config names the code beside it, so that any saved folder serves the task."""
        # From the constants, because `pipeline` writes classes into the config's own entry.
        return super().to_dict() | copy.deepcopy({"auto_map": _AUTO_MAP, "custom_pipelines": _PIPELINES})

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Writes `config.json` and the code that it names. Saving a model calls this."""
        Path(save_directory).mkdir(parents=True, exist_ok=True)
        write_code(Path(save_directory))
        super().save_pretrained(save_directory, *args, **kwargs)

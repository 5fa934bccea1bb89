"""DifferSum, an extractive summarizer. Importing it registers the model and the pipeline task."""

from . import own_modules  # noqa: F401

# isort: split
from configuration_differsum import DifferSumConfig
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.reading.files import read
from differsum_core.settings import VERSION as __version__
from differsum_core.text.blocks import Block
from differsum_core.text.document import Document
from modeling_differsum import DifferSumModel, DifferSumOutput
from pipeline_differsum import DifferSumPipeline

from .registration import DEFAULT_CHECKPOINT, SAMPLE_ARTICLE, register

__all__ = [
    "DEFAULT_CHECKPOINT",
    "SAMPLE_ARTICLE",
    "DifferSumConfig",
    "DifferSumModel",
    "DifferSumOutput",
    "DifferSumPipeline",
    "DifferSumProcessor",
    "Block",
    "Document",
    "__version__",
    "read",
]

register()

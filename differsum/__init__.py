"""DifferSum, an extractive summarizer. Importing it registers the model and the pipeline task with transformers.

Attributes:
    DEFAULT_CHECKPOINT: The folder of the bundled English checkpoint, which the pipeline uses unless you name another.
    FAST_CHECKPOINT: The folder of the bundled small checkpoint, which is faster and reads many languages.
    SAMPLE_ARTICLE: The path of a short news story to try.
"""

from . import own_modules  # noqa: F401

# isort: split
from configuration_differsum import DifferSumConfig
from differsum_core.bundled import DEFAULT_CHECKPOINT, FAST_CHECKPOINT, SAMPLE_ARTICLE
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.reading.files import read
from differsum_core.settings import VERSION as __version__
from differsum_core.text.blocks import Block
from differsum_core.text.document import Document
from modeling_differsum import DifferSumModel, DifferSumOutput
from pipeline_differsum import DifferSumPipeline

from .registration import register

__all__ = [
    "DEFAULT_CHECKPOINT",
    "FAST_CHECKPOINT",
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

"""DifferSum, an extractive summarizer. Importing it registers the model and the pipeline task."""

from .configuration_differsum import DifferSumConfig
from .modeling_differsum import DifferSumModel, DifferSumOutput
from .pipeline_differsum import DifferSumPipeline
from .processing_differsum import DifferSumProcessor
from .registration import DEFAULT_CHECKPOINT, SAMPLE_ARTICLE, register

__all__ = [
    "DEFAULT_CHECKPOINT",
    "SAMPLE_ARTICLE",
    "DifferSumConfig",
    "DifferSumModel",
    "DifferSumOutput",
    "DifferSumPipeline",
    "DifferSumProcessor",
]

register()

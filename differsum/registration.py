"""Makes the model and its task known to transformers."""

import logging
from typing import Any

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY

from configuration_differsum import DifferSumConfig
from differsum_core.bundled import DEFAULT_CHECKPOINT
from differsum_core.network.processing import DifferSumProcessor
from differsum_core.settings import TASK
from modeling_differsum import DifferSumModel
from pipeline_differsum import DifferSumPipeline


class _ServedByThisPackage(dict[str, Any]):
    """A config's `custom_pipelines`, once the package is imported.

    `pipeline` lists it to infer the task, then tests membership to decide whether to run a folder's own code.
    Answering no gives every checkpoint the installed pipeline, as it gets the installed model,
    with no need for `trust_remote_code`.
    """

    def __contains__(self, task: object) -> bool:
        return False


def register() -> None:
    AutoConfig.register(DifferSumConfig.model_type, DifferSumConfig)
    AutoModel.register(DifferSumConfig, DifferSumModel)
    AutoProcessor.register(DifferSumConfig, DifferSumProcessor)
    PIPELINE_REGISTRY.register_pipeline(
        TASK, DifferSumPipeline, pt_model=AutoModel, default={"model": (DEFAULT_CHECKPOINT, "main")}, type="text"
    )
    DifferSumConfig.pipelines_type = _ServedByThisPackage
    # The warning that a default model may change is about the Hub. Ours is fixed by the installed release.
    logging.getLogger("transformers.pipelines").addFilter(
        lambda record: f"defaulted to {DEFAULT_CHECKPOINT}" not in record.getMessage()
    )

"""Trims retrieved passages to what bears on a query, for the LangChain and LlamaIndex classes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ConfigDict
from transformers import pipeline

from differsum_core.bundled import checkpoint_of
from differsum_core.settings import TASK
from pipeline_differsum import DifferSumPipeline

SENTENCES_KEY = "differsum_sentences"
_OPTIONS = ("max_tokens", "count_tokens", "num_sentences")


@cache
def _pipeline_of(model: str) -> DifferSumPipeline:
    return pipeline(TASK, model=checkpoint_of(model), trust_remote_code=False)  # type: ignore[call-overload]


class Trimmer(BaseModel):
    """What both classes share. They document the options."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    model: str | DifferSumPipeline = "default"
    max_tokens: int | None = None
    count_tokens: Callable[[str], int] | None = None
    num_sentences: int | None = None

    def trim(self, texts: Sequence[str], query: str | None) -> Iterator[tuple[int, str, list[dict[str, Any]]]]:
        """For each text that keeps something: its number, what it keeps, and those sentences' offsets and scores."""
        summarize = _pipeline_of(self.model) if isinstance(self.model, str) else self.model
        options = {name: value for name in _OPTIONS if (value := getattr(self, name)) is not None}
        (result,) = summarize({"documents": texts, "query": query}, **options)
        for number, own in groupby(result["sentences"], lambda sentence: sentence["document"]):
            sentences = list(own)
            places = [{name: sentence[name] for name in ("start", "end", "score")} for sentence in sentences]
            yield number, " ".join(sentence["text"] for sentence in sentences), places

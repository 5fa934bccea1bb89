"""Serves a DifferSum checkpoint on Hugging Face Inference Endpoints. Each saved folder has this as `handler.py`."""

from collections.abc import Mapping
from typing import Any

from transformers import pipeline

_FUNCTIONS = ("count_tokens", "progress")  # options that JSON cannot hold


class EndpointHandler:
    """The server makes one of these from the repository's folder, and calls it with each request's JSON."""

    def __init__(self, path: str = "") -> None:
        self.summarize = pipeline("extractive-summarization", model=path or ".", trust_remote_code=True)  # type: ignore[call-overload]

    def __call__(self, data: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Summarizes `data["inputs"]`, with the pipeline's options in `data["parameters"]`.

        Returns:
            One result for each input, as the pipeline gives them.

        Raises:
            ValueError, TypeError: The request is malformed. The server sends the message back, with status 400.
        """
        if not isinstance(data, Mapping) or not isinstance(data.get("inputs"), str | list | Mapping):
            raise ValueError('Send JSON with "inputs": a text, a list of texts, or {"documents": [...]}.')
        if unknown := sorted(data.keys() - {"inputs", "parameters", "options"}):  # some clients add "options"
            raise ValueError(f'The request has {unknown} beside "inputs". Put options in "parameters".')
        parameters = {} if data.get("parameters") is None else data["parameters"]
        if not isinstance(parameters, Mapping):
            raise ValueError('"parameters" must be an object, such as {"num_sentences": 3}.')
        if functions := [name for name in _FUNCTIONS if name in parameters]:
            raise ValueError(f"{functions[0]} takes a Python function, so a request cannot set it.")
        return self.summarize(data["inputs"], **parameters)

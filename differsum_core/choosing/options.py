"""A summary's options, checked once, with messages that say what to use instead."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from differsum_core.choosing.budgets import Budget
from differsum_core.jobs import checked_query
from differsum_core.settings import COVERAGE_SELECTIONS, LENGTH_OPTIONS, SELECTIONS, ModelSettings


@dataclass(frozen=True)
class Length:
    """At most one of these is set. With none, the model picks the length."""

    num_sentences: int | None = None
    max_words: int | None = None
    ratio: float | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} conflict. Give one of {', '.join(vars(self))}.")
        for name, value in given.items():
            if name == "ratio":
                if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
                    raise ValueError(f"ratio is a share of the sentences, above 0 and up to 1, not {value!r}.")
            elif isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")

    def sentences_of(self, total: int) -> int | None:
        """The number of sentences that this asks for, if it asks for one."""
        return self.num_sentences if self.ratio is None else max(1, math.floor(self.ratio * total + 0.5))


_OPTIONS = (*LENGTH_OPTIONS, "query", "count_tokens", "selection", "by_section", "return_all_sentences", "precision")
_USE_LENGTH = "Set the length with num_sentences, max_words, max_tokens or ratio."
_GENERATION_ADVICE = {
    **dict.fromkeys(("max_length", "min_length", "max_new_tokens", "min_new_tokens", "length_penalty"), _USE_LENGTH),
    **dict.fromkeys(
        ("do_sample", "num_beams", "temperature", "top_k", "top_p", "no_repeat_ngram_size", "repetition_penalty"),
        f"Remove it; selection, one of {SELECTIONS}, decides how sentences are chosen.",
    ),
    "truncation": "Remove it; the whole document is always read.",
}


@dataclass(frozen=True)
class Options:
    length: Length
    budget: Budget | None
    query: str | None
    selection: str
    by_section: bool
    return_all_sentences: bool
    precision: str

    @classmethod
    def settle(cls, given: Mapping[str, Any], defaults: Mapping[str, Any], config: ModelSettings) -> "Options":
        """A call's options, over the constructor's, over the checkpoint's."""
        check_names(given)
        # A call's length replaces the constructor's, whichever way each is put.
        lengths = given if given.keys() & set(LENGTH_OPTIONS) else defaults
        options = {name: value for name, value in (*defaults.items(), *given.items()) if value is not None}
        selection = options.get("selection", config.selection)
        if selection not in SELECTIONS:
            raise ValueError(f"selection must be one of {SELECTIONS}, not {selection!r}.")
        if selection in COVERAGE_SELECTIONS and not config.coverage_head:
            raise ValueError('This model has no coverage head. Use selection="trigram" or "top".')
        switches = {name: options.get(name, False) for name in ("by_section", "return_all_sentences")}
        for name, value in switches.items():
            if not isinstance(value, bool):
                raise ValueError(f"{name} must be True or False, not {value!r}.")
        length = Length(**{name: lengths.get(name) for name in LENGTH_OPTIONS})
        query = checked_query(given.get("query", defaults.get("query")))  # a call's None asks for a plain summary
        if not callable(options["count_tokens"]):
            raise TypeError("count_tokens must be a function that takes a string and returns its number of tokens.")
        budget = Budget.of(length.max_words, length.max_tokens, options["count_tokens"])
        if switches["by_section"] and budget:
            raise ValueError(
                f"by_section and {'max_words' if length.max_words else 'max_tokens'} conflict. "
                "Set each section's length with num_sentences or ratio."
            )
        settled = cls(length, budget, query, selection, precision=options.get("precision", "auto"), **switches)
        settled.check(query, False, config)
        return settled

    def check(self, query: str | None, is_group: bool, config: ModelSettings) -> None:
        """Refuses an input that these options, or this model, cannot serve."""
        if query and not config.search_layers:
            raise ValueError(
                "This checkpoint cannot answer a query. Use a bundled one, or train it with --search_encoder."
            )
        if self.by_section and (query or is_group):
            raise ValueError("by_section outlines one whole document, so it takes no query and no group of documents.")


def check_names(names: Iterable[str]) -> None:
    for name in names:
        if name in _GENERATION_ADVICE:
            raise ValueError(f"{name} is for models that generate text. {_GENERATION_ADVICE[name]}")
        if name not in _OPTIONS:
            raise ValueError(f"Unknown option {name!r}. Use {', '.join(_OPTIONS)} or batch_size.")

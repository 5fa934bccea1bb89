"""The encoder's output for every token of a batch, in bounded memory."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from differsum_core.network.packing import run_starts

MOST_HELD_VALUES = 200_000_000  # 800 MB, or about half a million tokens of the bundled model


class TokenStates:
    """Indexed like a `(tokens, width)` tensor. States past the memory limit are computed again when asked for."""

    def __init__(
        self, encode: Callable[[Tensor, Tensor], Tensor], inputs: Tensor, window_lengths: Tensor, width: int
    ) -> None:
        """`encode(inputs, window_lengths)` gives the states of some windows."""
        self._encode, self._inputs, self._lengths = encode, inputs, window_lengths
        self._ends = window_lengths.cumsum(0)
        # A gradient needs every state anyway.
        held = window_lengths if torch.is_grad_enabled() else window_lengths[self._ends <= MOST_HELD_VALUES // width]
        self._held = encode(inputs[: int(held.sum())], held)

    def __getitem__(self, places: Tensor) -> Tensor:
        if len(self._held) == len(self._inputs) or bool((places < len(self._held)).all()):
            return F.embedding(places, self._held)
        windows, owners = torch.searchsorted(self._ends, places, right=True).unique(return_inverse=True)
        lengths = self._lengths[windows]
        shifts = self._ends[windows] - lengths - run_starts(lengths)
        tokens = torch.arange(int(lengths.sum()), device=places.device) + shifts.repeat_interleave(lengths)
        return F.embedding(places - shifts[owners], self._encode(self._inputs[tokens], lengths))

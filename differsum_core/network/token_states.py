"""The encoder's output for every token of a batch, in bounded memory."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from differsum_core.arrays import run_starts
from differsum_core.network.engine import Progress

MOST_HELD_VALUES = 200_000_000  # 800 MB, or about half a million tokens of the bundled model


def encode_windows(
    encoder: nn.Module, windows: Tensor, mask: Tensor, all_layers: bool = False, progress: Progress = None
) -> Tensor:
    """Eq. 1, on padded ids or embeddings. With `all_layers`, each layer's states lie side by side."""
    given = {"inputs_embeds" if windows.is_floating_point() else "input_ids": windows}
    output = encoder(**given, attention_mask=mask.long(), output_hidden_states=all_layers, return_dict=True)
    if progress is not None:
        progress(int(mask.sum()))
    last = output.last_hidden_state
    return torch.cat([*output.hidden_states[:-1], last], dim=2) if all_layers else last


class TokenStates:
    """Indexed like a `(tokens, width)` tensor. Past the memory limit, states are computed when asked for."""

    def __init__(
        self, encode: Callable[[Tensor, Tensor], Tensor], inputs: Tensor, window_lengths: Tensor, width: int
    ) -> None:
        """`encode(inputs, window_lengths)` gives the states of some windows."""
        self._encode, self._inputs, self._lengths = encode, inputs, window_lengths
        self._ends = window_lengths.cumsum(0)
        # A gradient needs every state anyway.
        is_held = torch.is_grad_enabled() or len(inputs) * width <= MOST_HELD_VALUES
        self._held = encode(inputs, window_lengths) if is_held else None

    def __getitem__(self, places: Tensor) -> Tensor:
        if self._held is not None:
            return F.embedding(places, self._held)
        windows, owners = torch.searchsorted(self._ends, places, right=True).unique(return_inverse=True)
        lengths = self._lengths[windows]
        shifts = self._ends[windows] - lengths - run_starts(lengths)
        tokens = torch.arange(int(lengths.sum()), device=places.device) + shifts.repeat_interleave(lengths)
        return F.embedding(places - shifts[owners], self._encode(self._inputs[tokens], lengths))

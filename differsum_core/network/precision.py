"""Runs the network in a cheaper number format, without changing the model or what it saves."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from differsum_core.settings import PRECISIONS

# Seven bits for activations: with eight, CPUs without VNNI overflow their 16-bit sums.
_ACTIVATION_STEPS = _WEIGHT_STEPS = 127


@cache
def has_fast_int8() -> bool:
    """Whether this CPU gains from int8, and this torch has the private operators for it, working as we expect."""
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        return False
    identity = torch.eye(16, dtype=torch.float32, device="cpu")
    try:
        return torch.allclose(_Int8Weight(identity).linear(_Int8Input(identity), None), identity, atol=0.02)
    except (AttributeError, RuntimeError, TypeError):
        return False


def resolve_precision(precision: str, model: Any) -> str:
    """What `"auto"` means for this model on its device. `"fp32"` runs the weights as they are."""
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {PRECISIONS}, not {precision!r}.")
    allows_int8 = model.device.type == "cpu" and model.dtype == torch.float32 and has_fast_int8()
    if precision == "int8" and not allows_int8:
        raise ValueError('precision="int8" needs float32 weights, AVX2 and a torch with oneDNN. Use "auto".')
    if precision != "auto":
        return precision
    if model.device.type == "cuda" and model.dtype == torch.float32:
        return "fp16"
    return "int8" if allows_int8 and model.config.int8_on_cpu else "fp32"


def _fingerprint(weight: Tensor) -> Tensor:
    """Moves with every element. A tensor's version counter would miss writes through `.data`."""
    return weight.detach() @ torch.linspace(1, 2, weight.shape[1], dtype=weight.dtype, device=weight.device).sqrt()


class _Int8Input:
    """Activations as `low + step * levels`. Each token has its own range, so no document sets another's rounding."""

    def __init__(self, source: Tensor) -> None:
        self.source = source
        rows = source.reshape(-1, source.shape[-1])
        self.low = rows.amin(1, keepdim=True)
        self.step = (rows.amax(1, keepdim=True) - self.low).clamp_(min=1e-12) / _ACTIVATION_STEPS
        # The cast truncates, so half a step is added. The signed cast is several times faster.
        self.levels = (rows - (self.low - self.step / 2)).mul_(1 / self.step).to(torch.int8).view(torch.uint8)


class _Int8Weight:
    """A linear layer's weight in int8, with a scale for each output."""

    def __init__(self, weight: Tensor) -> None:
        self.fingerprint = _fingerprint(weight)
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_STEPS
        steps = (weight / self.scales[:, None]).round()
        self.packed = torch.ops.onednn.qlinear_prepack(steps.to(torch.int8), None)
        self.sums = steps.sum(1) * self.scales
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)

    def linear(self, inputs: _Int8Input, bias: Tensor | None) -> Tensor:
        weight = self.packed, self.scales, self.zero_points
        products = torch.ops.onednn.qlinear_pointwise(
            inputs.levels, 1.0, 0, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        products.mul_(inputs.step).addcmul_(inputs.low, self.sums)
        return (products if bias is None else products.add_(bias)).view(*inputs.source.shape[:-1], -1)


class _Int8Mode(TorchFunctionMode):
    def __init__(self, weights: dict[int, _Int8Weight]) -> None:
        super().__init__()
        self.weights = weights
        self.latest: _Int8Input | None = None

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not F.linear or len(args) != 3 or id(args[1]) not in self.weights:
            return func(*args, **(kwargs or {}))
        inputs, weight, bias = args
        if self.latest is None or self.latest.source is not inputs:  # query, key and value share theirs
            self.latest = _Int8Input(inputs)
        return self.weights[id(weight)].linear(self.latest, bias)


class Precision:
    """Gives the context in which to call a model, and keeps its encoders' int8 weights up to date."""

    def __init__(self) -> None:
        self._weights: WeakKeyDictionary[nn.Module, dict[int, _Int8Weight]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()  # packed weights cannot be pickled, and `datasets.map` pickles a pipeline

    def context(self, encoder: Any, precision: str) -> AbstractContextManager[Any]:
        if precision == "fp32":
            return nullcontext()
        if precision != "int8":
            return torch.autocast(encoder.device.type, torch.bfloat16 if precision == "bf16" else torch.float16)
        current = {}
        for weight in (layer.weight for layer in encoder.modules() if isinstance(layer, nn.Linear)):
            known = self._weights.get(encoder, {}).get(id(weight))
            is_current = known is not None and torch.equal(known.fingerprint, _fingerprint(weight))
            current[id(weight)] = known if known and is_current else _Int8Weight(weight)
        self._weights[encoder] = current
        return _Int8Mode(current)

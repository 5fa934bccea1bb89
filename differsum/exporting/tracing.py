"""Turns a function of a torch model into an ONNX graph that names its weights and does not hold them."""

import contextlib
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import onnx
import onnx_ir as ir
import torch
from onnxscript import opset20, optimizer
from torch import Tensor, nn

from differsum_core.settings import WEIGHTS_FILE

op: Any = opset20  # its annotations refuse the plain numbers that it takes
_PREFIX = "model."


class _Function(nn.Module):
    def __init__(self, model: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, inputs: dict[str, Tensor]) -> Any:
        return self.function(**inputs)


def _index_add(self: Any, dim: int, index: Any, source: Any, alpha: float = 1) -> Any:
    """The exporter's own uses ScatterND, whose threads overwrite each other where an index repeats."""
    places = op.Reshape(index, [-1] + [1] * (len(source.shape) - 1))
    return op.ScatterElements(self, op.Expand(places, op.Shape(source)), source, axis=dim, reduction="add")


def _run_numbers(lengths: Any, output_size: Any = None) -> Any:
    """The exporter's own compares every element with every run."""
    ends, total = op.CumSum(lengths, 0), op.ReduceSum(lengths)
    zeros = op.Expand(op.Constant(value_int=0), op.Add(total, 1))
    steps = op.ScatterElements(zeros, ends, op.Expand(op.Constant(value_int=1), op.Shape(ends)), reduction="add")
    return op.Slice(op.CumSum(steps, 0), [0], total)


_TRANSLATIONS = {torch.ops.aten.index_add.default: _index_add, torch.ops.aten.repeat_interleave.Tensor: _run_numbers}


def trace(
    model: nn.Module,
    function: Callable[..., Any],
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    free_axes: Sequence[int] = (0,),
    opset: int = 20,
) -> ir.Model:
    """The inputs may have any size on their `free_axes`. The weights become inputs too, until `without_weights`."""
    shapes = {name: dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC) for name in inputs}
    with _quietly():
        program = torch.onnx.export(
            _Function(model, function).eval(),
            kwargs={"inputs": dict(inputs)},
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes={"inputs": shapes},
            opset_version=opset,
            custom_translation_table=_TRANSLATIONS,  # type: ignore[arg-type]
            optimize=False,
            verbose=False,
        )
        assert program is not None
        graph = program.model.graph
        # As inputs, the weights are safe from being folded into constants.
        for name in [f"{_PREFIX}{name}" for name, _ in model.named_parameters(remove_duplicate=False)]:
            if name in graph.initializers:
                weight = graph.initializers.pop(name)
                weight.name, weight.const_value = name.removeprefix(_PREFIX), None
                graph.inputs.append(weight)
        optimizer.optimize(program.model)  # the exporter's own also fuses rotary positions, wrongly
    for unused in [value for value in graph.inputs if not value.uses()]:
        graph.inputs.remove(unused)
    return program.model


def without_weights(traced: ir.Model, weight_names: set[str]) -> onnx.ModelProto:
    """The file's form. It has none of the tracer's notes, which name local paths."""
    model = ir.to_proto(traced)
    graph = model.graph
    for weight in [value for value in graph.input if value.name in weight_names]:
        graph.input.remove(weight)
        sizes = [size.dim_value for size in weight.type.tensor_type.shape.dim]
        stub = graph.initializer.add(name=weight.name, data_type=onnx.TensorProto.FLOAT, dims=sizes)
        stub.data_location = onnx.TensorProto.EXTERNAL
        stub.external_data.add(key="location", value=WEIGHTS_FILE)
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info):
        part.ClearField("metadata_props")
    return model


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports much that is no concern of the user's."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)

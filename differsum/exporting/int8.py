"""Rewrites a traced encoder so that its linear layers run in int8."""

import onnx_ir as ir

# Seven bits for weights: with eight, CPUs without VNNI overflow their 16-bit sums.
_WEIGHT_STEPS = 63.0
_RUNTIME_OPERATORS = "com.microsoft"


def use_int8(traced: ir.Model, weight_names: set[str]) -> None:
    """The graph rounds the weights itself. ONNX Runtime does that once, as it loads them."""
    graph = traced.graph
    graph.opset_imports[_RUNTIME_OPERATORS] = 1
    for node in [node for node in graph if _is_linear_layer(node, weight_names)]:
        inputs, matrix = node.inputs
        tape = ir.tape.Tape()
        product = tape.op("DynamicQuantizeMatMul", [inputs, *_rounded(matrix, tape)], domain=_RUNTIME_OPERATORS)
        ir.convenience.replace_nodes_and_values(graph, node, [node], tape.nodes, node.outputs, [product])


def _is_linear_layer(node: ir.Node, weight_names: set[str]) -> bool:
    """torch writes one as a product with its transposed weight."""
    matrix = node.inputs[1] if node.op_type == "MatMul" else None
    source = matrix.producer() if matrix else None
    weight = source.inputs[0] if source and source.op_type == "Transpose" else None
    return weight is not None and weight.name in weight_names


def _rounded(matrix: ir.Value | None, tape: ir.tape.Tape) -> tuple[ir.Value, ir.Value]:
    """The matrix in whole steps, and the size of a step in each column."""
    sizes, rows = tape.op("Abs", [matrix]), tape.op("Constant", [], {"value_ints": [0]})
    largest = tape.op("ReduceMax", [sizes, rows], {"keepdims": 0})
    scales = tape.op("Div", [largest, tape.op("Constant", [], {"value_float": _WEIGHT_STEPS})])
    scales = tape.op("Max", [scales, tape.op("Constant", [], {"value_float": 1e-12})])
    steps = tape.op("Round", [tape.op("Div", [matrix, scales])])
    return tape.op("Cast", [steps], {"to": ir.DataType.INT8}), scales

"""Rewrites a traced encoder so that its linear layers run in int8."""

import onnx_ir as ir

# Seven bits for weights: with eight, CPUs without VNNI overflow their 16-bit sums.
_WEIGHT_STEPS = 63.0
_RUNTIME_OPERATORS = "com.microsoft"


def use_int8(traced: ir.Model, weight_names: set[str]) -> None:
    """The graph rounds the weights itself. ONNX Runtime does that once, as it loads them."""
    graph = traced.graph
    graph.opset_imports[_RUNTIME_OPERATORS] = 1
    for node in [node for node in graph if node.op_type == "MatMul"]:
        inputs, matrix = node.inputs
        source = matrix.producer() if matrix else None
        if source and source.op_type == "Transpose" and source.inputs[0] and source.inputs[0].name in weight_names:
            tape = ir.tape.Tape()
            largest = tape.op(
                "ReduceMax", [tape.op("Abs", [matrix]), tape.op("Constant", [], {"value_ints": [0]})], {"keepdims": 0}
            )
            scales = tape.op("Div", [largest, tape.op("Constant", [], {"value_float": _WEIGHT_STEPS})])
            scales = tape.op("Max", [scales, tape.op("Constant", [], {"value_float": 1e-12})])
            steps = tape.op("Cast", [tape.op("Round", [tape.op("Div", [matrix, scales])])], {"to": ir.DataType.INT8})
            product = tape.op("DynamicQuantizeMatMul", [inputs, steps, scales], domain=_RUNTIME_OPERATORS)
            ir.convenience.replace_nodes_and_values(graph, node, [node], tape.nodes, node.outputs, [product])

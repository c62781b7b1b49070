"""Writes the models that the tests run. Run it with onnx installed: python integration/models/make.py"""
from pathlib import Path

import onnx
from onnx import TensorProto, helper

TYPES = "FLOAT DOUBLE FLOAT16 INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 BOOL STRING".split()
NAMES = {"FLOAT": "float32", "DOUBLE": "float64"}


def save(name, nodes, inputs, outputs, constants=()):
    """Inputs and outputs map names to types, and take any shape."""
    declared = [[helper.make_tensor_value_info(*pair, None) for pair in side.items()] for side in (inputs, outputs)]
    graph = helper.make_graph(nodes, name, *declared, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    onnx.save(model, Path(__file__).with_name(f"{name}.onnx"))


# An input named after each dtype, and its copy in an output such as "float32 copy".
inputs = {NAMES.get(name, name.lower()): getattr(TensorProto, name) for name in TYPES}
copies = [helper.make_node("Identity", [name], [f"{name} copy"]) for name in inputs]
save("echo", copies, inputs, {f"{name} copy": code for name, code in inputs.items()})

floats = {"x": TensorProto.FLOAT}, {"y": TensorProto.FLOAT}
save("negate", [helper.make_node("Neg", ["x"], ["y"])], *floats)

one = helper.make_tensor("one", TensorProto.FLOAT, [], [1])
widen = helper.make_node("DequantizeLinear", ["x", "one"], ["y"])
save("from-int4", [widen], {"x": TensorProto.INT4}, floats[1], [one])
narrow = helper.make_node("QuantizeLinear", ["x", "one"], ["y"], output_dtype=TensorProto.INT4)
save("to-int4", [narrow], floats[0], {"y": TensorProto.INT4}, [one])

"""Reads a model and its inputs, in a worker."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from onnx import TensorProto, helper

from gk_bench.programs import Failure

QUANTISED_OPS = ("Quantize", "QLinear", "Integer", "NBits")


def read_graph(file: str) -> onnx.GraphProto:
    try:
        graph = onnx.load(file, load_external_data=False).graph
    except DecodeError:
        graph = onnx.GraphProto()
    if not graph.output:
        raise Failure(f"{file} is not an ONNX model")
    return graph


def read_arrays(file: Path) -> dict[str, Any]:
    try:
        with numpy.load(file) as archive:
            return {name: archive[name] for name in archive.files}
    except (AttributeError, BadZipFile, EOFError, TypeError, ValueError):
        raise Failure(f"{file} is not an .npz file of numeric arrays") from None


def unpack(model: str, folder: str) -> dict[str, Any]:
    """Writes each input as a .npy file, and gives the fields of a `Model`."""
    graph, archive = read_graph(model), Path(model).with_suffix(".npz")
    arrays = read_arrays(archive)
    declared = {value.name: value.type.tensor_type.shape.dim for value in graph.input}
    if lacking := declared.keys() - arrays.keys() - {value.name for value in graph.initializer}:
        raise Failure(f"{archive} has no array for the input '{min(lacking)}'")
    if extra := arrays.keys() - declared.keys():
        raise Failure(f"{archive} has the array '{min(extra)}', which is not an input")
    inputs: dict[str, str] = {}
    sizes: dict[str, int] = {}
    for index, (name, array) in enumerate(arrays.items()):
        inputs[name] = f"{folder}/input{index}.npy"
        numpy.save(inputs[name], array.astype(array.dtype.newbyteorder("="), order="C"))
        axes = zip(declared[name], array.shape)
        sizes |= {axis.dim_param: size for axis, size in axes if axis.dim_param}
    outputs = {value.name: f"{folder}/output{i}.npy" for i, value in enumerate(graph.output)}
    quantised = any(part in node.op_type for node in graph.node for part in QUANTISED_OPS)
    return dict(file=model, inputs=inputs, outputs=outputs, sizes=sizes, quantised=quantised)


def write_trivial(model: str) -> None:
    """A model that takes next to no memory of its own."""
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [4]) for name in "xy")
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "trivial", [x], [y])
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), model)
    numpy.savez(Path(model).with_suffix(".npz"), x=numpy.ones(4, "float32"))

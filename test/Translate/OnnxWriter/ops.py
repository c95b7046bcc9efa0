# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# REQUIRES: onnx
"""Each op is written as the nodes that its opset has, and means the same when it is read back."""

import re
from pathlib import Path

import numpy as np
import onnx
from driver import call, compare, normal, run

TYPES = {"X": "2x4x5x6xf32", "M": "4x6xf32", "B": "4x6xi1", "I": "4x6xi32", "K": "3xi64"}
INPUTS = {
    "x": normal(2, 4, 5, 6),
    "m": normal(4, 6),
    "n": np.where(normal(4, 6) > 1, np.nan, normal(4, 6).round()).astype(np.float32),
    "i": (normal(4, 6) * 9).astype(np.int32),
    "k": np.array([3, -1, 0]),
    "w": normal(4, 2, 3, 3),
    "c": normal(4),
}
SIGNATURE = "%x: X, %m: M, %n: M, %i: I, %k: K, %w: <4x2x3x3xf32>, %c: <4xf32>"
PRELUDE = """
%zero = gk.constant dense<0.0> : M
%half = gk.constant dense<0.5> : <f32>
%seven = gk.constant dense<-7> : I
%rising = gk.compare gt %m, %zero : M
%codes = gk.cast %i : I -> <4x6xi8>
%scales = gk.slice %m starts [0, 0] steps [1, 1] : M -> <4x2xf32>
%column = gk.reshape %c : <4xf32> -> <4x1xf32>
%columns = gk.broadcast_to %column : <4x1xf32> -> M
"""
WINDOW = "window [3, 2] strides [2, 2] dilations [1, 1] low [1, 0] high [0, 1]"
FILTER = "strides [2, 1] dilations [1, 2] low [1, 2] high [0, 1] groups 2"

# An op, the nodes that it must have in opset 11, and those in opset 17 if they differ. Opset 9
# lacks some of the first, and is checked by its values.
CASES = [
    ("gk.mul %columns, %m : M", "Mul"),
    ("gk.add %columns, %zero : M", "Add"),
    ("gk.rem %i, %seven : I", "Mod"),
    ("gk.floor_mod %i, %seven : I, I -> I", "Mod"),
    ("gk.compare le %n, %zero : M -> B", "Less Equal Or", "LessOrEqual"),
    ("gk.compare ne %n, %m : M -> B", "Equal Not"),
    ("gk.select %rising, %n, %columns : M", "Where"),
    ("gk.cast %i : I -> M", "Cast"),
    ("gk.clip %m high(%half : <f32>) : M -> M", "Clip"),
    ("gk.leaky_relu %m, %half : M, <f32> -> M", "LeakyRelu"),
    ("gk.leaky_relu %m, %column : M, <4x1xf32> -> M", "PRelu"),
    ("gk.hard_sigmoid %m : M", "HardSigmoid"),
    ("gk.selu %m alpha 1.5 gamma 2.0 : M", "Selu"),
    ("gk.shrink %m threshold 0.5 bias 0.25 : M", "Shrink"),
    ("gk.softmax %x axes [2, 3] : X", "Softmax", ""),
    ("gk.log_softmax %x axes [1] : X", "", "LogSoftmax"),
    ("gk.reduce sum %x axes [1, 3] : X -> <2x1x5x1xf32>", "ReduceSum"),
    ("gk.reduce max %w axes [2, 3] : <4x2x3x3xf32> -> <4x2x1x1xf32>", "GlobalMaxPool"),
    ("gk.mean %x axes [-1, 2] : X -> <2x4xf32>", "GlobalAveragePool"),
    ("gk.mean %m axes [0] : M -> <6xf32>", "ReduceMean"),
    ("gk.lp_norm %m axes [1] keep_dims : M -> <4x1xf32>", "ReduceL2"),
    ("gk.cumsum %m axis 1 exclusive reverse : M", "CumSum"),
    (
        "gk.batch_norm %x, %c, %c, %c, %c axis 1 epsilon 9.0 : X" + ", <4xf32>" * 4 + " -> X",
        "BatchNormalization",
    ),
    ("gk.transpose %x permutation [3, 0, 2, 1] : X -> <6x2x5x4xf32>", "Transpose"),
    ("gk.slice %m starts [3, 1] steps [-1, 2] : M -> <4x3xf32>", "Slice"),
    ("gk.tile %m repeats [2, 1] : M -> <8x6xf32>", "Tile"),
    ("gk.broadcast_to %m : M -> <2x4x6xf32>", "Expand"),
    ("gk.concat %m, %column axis 1 : M, <4x1xf32> -> <4x7xf32>", "Concat"),
    ("gk.pad %m with %half low [0, 1] high [2, 0] : M, <f32> -> <6x7xf32>", "Pad"),
    ('gk.extend %m mode "reflect" low [0, 2] high [1, 0] : M -> <5x8xf32>', "Pad"),
    ("gk.triangle %m upper : M -> M", "", "Trilu"),
    ("gk.depth_to_space %x block 2 channels_first : X -> <2x1x10x12xf32>", "DepthToSpace"),
    ("gk.take %m, %k axis 1 : M, K -> <4x3xf32>", "Gather"),
    ("gk.dense %m, %m, %c transpose_rhs : M, M, <4xf32> -> <4x4xf32>", "Gemm"),
    (f"gk.conv %x, %w, %c {FILTER} : X, <4x2x3x3xf32>, <4xf32> -> <2x4x2x5xf32>", "Conv"),
    (f"gk.conv_transpose %x, %w {FILTER} : X, <4x2x3x3xf32> -> <2x4x10x7xf32>", "ConvTranspose"),
    (f"gk.max_pool %x {WINDOW} : X -> <2x4x2x3xf32>", "MaxPool"),
    (f"gk.average_pool %x {WINDOW} count_padding : X -> <2x4x2x3xf32>", "AveragePool"),
    ('gk.resize %x axes [3] sizes [9] mode "linear" : X -> <2x4x5x9xf32>', "Resize"),
    (
        "gk.dequantize %codes, %scales axis 1 block 3 : <4x6xi8>, <4x2xf32> -> M",
        "",
        "DequantizeLinear",
    ),
    ("gk.quantize %m, %half : M, <f32> -> <4x6xi8>", "QuantizeLinear"),
]


def write_source():
    lines, results = [], []
    for index, (text, *_) in enumerate(CASES):
        results.append(text.split()[-1])
        lines.append(f'%r{index} = {text.removesuffix(" -> B")} loc("case{index}.")')
    values = ", ".join(f"%r{index}" for index in range(len(CASES)))
    arguments = re.sub(r"%(\w): [^,]*", r'\g<0> {gk.name = "\1"}', SIGNATURE)
    text = f"func.func @main({arguments}) -> ({', '.join(results)}) {{{PRELUDE}"
    text += "\n".join([*lines, f"return {values} : {', '.join(results)}", "}"])
    text = re.sub(r"\b[XMBIK]\b", lambda alias: f"<{TYPES[alias[0]]}>", text)
    Path("source.mlir").write_text(re.sub(r"(?<!dense)<", "tensor<", text))


write_source()
OUTPUTS = [f"result{index}" for index in range(len(CASES))]
expected = run("source.mlir", INPUTS, OUTPUTS, "--interpret")
for opset, column in (9, None), (11, 0), (17, -1):
    call("gk-compile", "source.mlir", f"--target=onnx-{opset}", "-o", path := f"{opset}.onnx")
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    assert [entry.version for entry in model.opset_import] == [opset]
    for index, (text, *spellings) in enumerate(CASES if opset > 9 else []):
        nodes = {node.op_type for node in model.graph.node if f"case{index}." in node.name}
        assert nodes >= set(spellings[column].split()), (opset, text, nodes)
    assert not any(node.op_type == "Expand" and "case0." in node.name for node in model.graph.node)
    compare(run(path, INPUTS, OUTPUTS, "--interpret"), expected)

// What a profile yields runs on the CPU, and gives the interpreter's values for the source.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: gk-run shapes.mlir --check --target=concat-only
// RUN: gk-run shapes.mlir --check --target=tile-only
// RUN: gk-run shapes.mlir --check --target=permute-squeeze
// RUN: gk-run shapes.mlir --check --target=npu-v1
// RUN: gk-run shapes.mlir --check --target=%S/Inputs/narrow.json

// RUN: not gk-run shapes.mlir --target=npu-v3 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: unknown target 'npu-v3'; did you mean 'npu-v{{[12]}}'?

//--- shapes.mlir
func.func @main(%x: tensor<2x1x3x1xf32>, %h: tensor<1xbf16>, %s: tensor<i8>)
    -> (tensor<2x3xf32>, tensor<4x2x5x3x2xf32>, tensor<100000xbf16>, tensor<2x0xi8>,
        tensor<1x2x3x1xf32>, tensor<2x2x2x3x2x3x2xf32>) {
  %squeezed = gk.squeeze %x : tensor<2x1x3x1xf32> -> tensor<2x3xf32>
  %grown = gk.expand %x shape [4, -1, 5, 3, 2] : tensor<2x1x3x1xf32> -> tensor<4x2x5x3x2xf32>
  %long = gk.expand_as %h target_shape [100000] : tensor<1xbf16> -> tensor<100000xbf16>
  %none = gk.expand %s shape [2, 0] : tensor<i8> -> tensor<2x0xi8>
  %deeper = gk.expand_dims %squeezed axis [2, 0] : tensor<2x3xf32> -> tensor<1x2x3x1xf32>
  %apart = gk.expand_dims %x axis [2, 2] : tensor<2x1x3x1xf32> -> tensor<2x1x1x1x3x1xf32>
  %rank7 = gk.expand %apart shape [2, 2, 2, 3, 2, 3, 2]
      : tensor<2x1x1x1x3x1xf32> -> tensor<2x2x2x3x2x3x2xf32>
  return %squeezed, %grown, %long, %none, %deeper, %rank7
      : tensor<2x3xf32>, tensor<4x2x5x3x2xf32>, tensor<100000xbf16>, tensor<2x0xi8>,
        tensor<1x2x3x1xf32>, tensor<2x2x2x3x2x3x2xf32>
}

// An op that falls back is a kernel of its own, between those of the main unit.
// RUN: gk-run fallback.mlir --check --json --target=npu-v1 | FileCheck %s --check-prefix=V1
// RUN: gk-run fallback.mlir --check --json --target=npu-v2 | FileCheck %s --check-prefix=V2
// V1: "kernels":3
// V2: "kernels":1

//--- fallback.mlir
func.func @main(%x: tensor<1x8xbf16>) -> tensor<4x8xf32> {
  %wide = gk.expand %x shape [4, 8] : tensor<1x8xbf16> -> tensor<4x8xbf16>
  %single = gk.cast %wide : tensor<4x8xbf16> -> tensor<4x8xf32>
  %e = gk.exp %single : tensor<4x8xf32>
  %y = gk.add %e, %single : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// A kept composite runs too. One whose formula needs f32 falls back whole on a target without it.
// RUN: gk-opt half.mlir --gk-expand=target=half.json | FileCheck %s --check-prefix=HALF
// RUN: gk-run half.mlir --check --target=half.json
// HALF:      gk.softmax %arg0 axes [1] {gk.fallback}
// HALF-NEXT: gk.gelu %{{.+}} : tensor<4x8xf16>

//--- half.json
{"version": 1, "types": ["f16"], "ops": {"primitives": true, "gk.gelu": true},
 "on_illegal": "fallback"}

//--- half.mlir
func.func @main(%x: tensor<4x8xf16>) -> tensor<4x8xf16> {
  %a = gk.softmax %x axes [1] : tensor<4x8xf16>
  %y = gk.gelu %a : tensor<4x8xf16>
  return %y : tensor<4x8xf16>
}

// Kernel JSON names the ops Expand and ExpandAs.
// RUN: gk-run repeat.json --check --target=concat-only | FileCheck %s --check-prefix=JSON
// JSON: y: tensor<2x2x2xf32> = {{\[}}[[A:[^,]+]], [[A]], [[B:[^,]+]], [[B]], [[A]], [[A]], [[B]], [[B]]{{\]}}

//--- repeat.json
{"op": "repeat",
 "input_desc": [[{"tensor_name": "x", "data_type": "float32", "shape": [2, 1]}],
                [{"tensor_name": "other", "data_type": "int8", "shape": [2, 2, 2]}]],
 "op_desc": [
   {"name": "Expand", "attr": [{"name": "shape", "data_type": "listInt", "value": [-1, 2]}],
    "input_desc": [[{"tensor_name": "x", "data_type": "float32", "shape": [2, 1]}]],
    "output_desc": [{"tensor_name": "a", "data_type": "float32", "shape": [2, 2]}]},
   {"name": "ExpandAs", "attr": null,
    "input_desc": [[{"tensor_name": "a", "data_type": "float32", "shape": [2, 2]}],
                   [{"tensor_name": "other", "data_type": "int8", "shape": [2, 2, 2]}]],
    "output_desc": [{"tensor_name": "y", "data_type": "float32", "shape": [2, 2, 2]}]}],
 "output_desc": [{"tensor_name": "y", "data_type": "float32", "shape": [2, 2, 2]}]}

// A back end's native op needs no expander.
// RUN: echo '{"version": 1, "ops": {"primitives": true, "Normalize": true}}' > %t.json
// RUN: gk-opt %s --gk-expand=target=%t.json | FileCheck %s
// RUN: gk-opt %s --gk-expand=skip=Normalize | FileCheck %s

// CHECK: gk.opaque "Normalize"
func.func @f(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = gk.opaque "Normalize"(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// RUN: gk-opt %s --allow-unregistered-dialect --gk-expand --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: gk-opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   --pass-pipeline='builtin.module(func.func(gk-expand))' | FileCheck %s

// CHECK-LABEL: @locations_are_kept
// CHECK-NEXT:    gk.broadcast_to {{.*}} loc("layer3/expand")
func.func @locations_are_kept(%x: tensor<1xf32>) -> tensor<4xf32> {
  %y = gk.expand %x shape [4] : tensor<1xf32> -> tensor<4xf32> loc("layer3/expand")
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @inside_regions
// CHECK:         scf.for
// CHECK-NEXT:      gk.broadcast_to
// CHECK-NEXT:      gk.add
func.func @inside_regions(%x: tensor<1xf32>, %start: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %y = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> tensor<4xf32> {
    %wide = gk.expand_as %x, %sum : tensor<1xf32>, tensor<4xf32> -> tensor<4xf32>
    %next = gk.add %sum, %wide : tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @foreign_ops_are_not_folded_merged_or_erased
// CHECK-NEXT:    arith.constant
// CHECK-NEXT:    arith.addf
// CHECK-NEXT:    arith.addf
// CHECK-NEXT:    "other.op"
func.func @foreign_ops_are_not_folded_merged_or_erased(%x: tensor<4xf32>) {
  %one = arith.constant 1.0 : f32
  %a = arith.addf %one, %one : f32
  %b = arith.addf %one, %one : f32
  %c = "other.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

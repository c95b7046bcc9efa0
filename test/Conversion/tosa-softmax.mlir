// RUN: mlir-opt %s -o %t.linalg.mlir --pass-pipeline='builtin.module(func.func( \
// RUN:   tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith, tosa-to-tensor))'
// RUN: gk-opt %t.linalg.mlir --convert-linalg-to-gk -o %t.gk.mlir
// RUN: gk-opt %t.gk.mlir --gk-expand --gk-fuse \
// RUN:   | FileCheck %s --implicit-check-not=gk.kernel --implicit-check-not=linalg.
// RUN: %if numpy %{ %python %S/Inputs/same-values.py %t.linalg.mlir %t.gk.mlir %}

// CHECK:      func.func @f
// CHECK-NEXT:   %[[Y:.+]] = gk.kernel(%arg0)
// CHECK:        return %[[Y]]

!x = tensor<4x50xf32>
!column = tensor<4x1xf32>

func.func @f(%x: !x) -> !x {
  %highest = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %highest : (!x, !column) -> !x
  %weights = tosa.exp %shifted : (!x) -> !x
  %total = tosa.reduce_sum %weights {axis = 1 : i32} : (!x) -> !column
  %scale = tosa.reciprocal %total : (!column) -> !column
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %weights, %scale, %shift : (!x, !column, tensor<1xi8>) -> !x
  return %y : !x
}

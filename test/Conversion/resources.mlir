// The stock tools translate no resource of i1 or complex numbers, such as a large folded mask.
// RUN: gk-opt %s --gk-optimize --convert-gk-to-linalg -o %t && FileCheck %s < %t
// RUN: mlir-opt %t --one-shot-bufferize=bufferize-function-boundaries --convert-to-llvm \
// RUN:   --reconcile-unrealized-casts | mlir-translate --mlir-to-llvmir -o %t.ll

// CHECK-DAG: arith.constant dense<"{{.+}}"> : tensor<70x70xi1>
// CHECK-DAG: arith.constant dense<[(1.{{0+}}e+00,2.{{0+}}e+00), (2.{{0+}}e+00,1.{{0+}}e+00)]>
// CHECK-DAG: arith.constant dense_resource<numbers> : tensor<4xf32>
func.func @main() -> (tensor<70x70xi1>, tensor<2xcomplex<f32>>, tensor<4xf32>) {
  %row = gk.iota axis 0 : tensor<70x70xi32>
  %column = gk.iota axis 1 : tensor<70x70xi32>
  %rest = gk.rem %row, %column : tensor<70x70xi32>
  %mask = gk.compare ge %rest, %row : tensor<70x70xi32>
  %complex = gk.constant dense_resource<numbers> : tensor<2xcomplex<f32>>
  %real = gk.constant dense_resource<numbers> : tensor<4xf32>
  return %mask, %complex, %real : tensor<70x70xi1>, tensor<2xcomplex<f32>>, tensor<4xf32>
}

{-#
  dialect_resources: {
    builtin: {
      numbers: "0x040000000000803F00000040000000400000803F"
    }
  }
#-}

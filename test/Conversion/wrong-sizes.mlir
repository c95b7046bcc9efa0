// An operand whose sizes are swapped fails the call, though it has as many elements.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: %python -c "import numpy as np; [np.save(f'{m}x{n}', np.ones((m, n), 'f')) for m, n in ((2, 3), (3, 2))]"
// RUN: gk-opt linalg.mlir --convert-linalg-to-gk --canonicalize -o gk.mlir
// DEFINE: %{name} =
// DEFINE: %{run} = gk-run gk.mlir --entry %{name} --input arg0
// DEFINE: %{check} = %{run}=2x3.npy --check && not %{run}=3x2.npy 2>&1 | FileCheck %s \
// DEFINE:   && not %{run}=3x2.npy --interpret 2>&1 | FileCheck %s
// CHECK: error: {{.*}}size

// REDEFINE: %{name} = beside_a_static_operand
// RUN: %{check}
// REDEFINE: %{name} = transposed
// RUN: %{check}
// REDEFINE: %{name} = reduced
// RUN: %{check}
// REDEFINE: %{name} = only_written
// RUN: %{check}
// REDEFINE: %{name} = factor
// RUN: %{check}
// REDEFINE: %{name} = cast
// RUN: %{check}
// REDEFINE: %{name} = expanded
// RUN: %{check}
// REDEFINE: %{name} = softmax
// RUN: %{check}

//--- linalg.mlir
!any = tensor<?x?xf32>
!m = tensor<2x3xf32>
func.func @beside_a_static_operand(%x: !any) -> !m {
  %ones = arith.constant dense<1.0> : !m
  %y = linalg.add ins(%x, %ones : !any, !m) outs(%ones : !m) -> !m
  return %y : !m
}
func.func @transposed(%x: !any) -> tensor<3x2xf32> {
  %empty = tensor.empty() : tensor<3x2xf32>
  %y = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}
      ins(%x : !any) outs(%empty : tensor<3x2xf32>) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
func.func @reduced(%x: !any) -> tensor<f32> {
  %ones = arith.constant dense<1.0> : !m
  %zero = arith.constant dense<0.0> : tensor<f32>
  %y = linalg.generic {iterator_types = ["reduction", "reduction"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> ()>]}
      ins(%x, %ones : !any, !m) outs(%zero : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %total: f32):
    %term = arith.subf %a, %b : f32
    %sum = arith.addf %total, %term : f32
    linalg.yield %sum : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}
func.func @only_written(%x: !any) -> !any {
  %ones = arith.constant dense<1.0> : !m
  %y = linalg.exp ins(%ones : !m) outs(%x : !any) -> !any
  return %y : !any
}
func.func @factor(%x: !any) -> tensor<2x4xf32> {
  %w = arith.constant dense<1.0> : tensor<3x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x4xf32>
  %y = linalg.matmul ins(%x, %w : !any, tensor<3x4xf32>) outs(%zeros : tensor<2x4xf32>)
      -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}
func.func @cast(%x: !any) -> !m {
  %y = tensor.cast %x : !any to !m
  return %y : !m
}
func.func @expanded(%x: !any) -> tensor<?x?x1xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = tensor.expand_shape %x [[0], [1, 2]] output_shape [%c2, %c3, 1] : !any into tensor<?x?x1xf32>
  return %y : tensor<?x?x1xf32>
}
func.func @softmax(%x: !any) -> !m {
  %empty = tensor.empty() : !m
  %y = linalg.softmax dimension(1) ins(%x : !any) outs(%empty : !m) -> !m
  return %y : !m
}

// RUN: gk-opt %s --gk-expand=target=permute-squeeze --canonicalize | FileCheck %s

// CHECK-LABEL: @dropped_axes_move_to_the_front
// CHECK-NEXT:    %[[T:.+]] = gk.transpose %arg0 permutation [1, 3, 0, 2]
// CHECK-NEXT:    gk.reshape %[[T]] : tensor<1x1x2x3xf32> -> tensor<2x3xf32>
func.func @dropped_axes_move_to_the_front(%x: tensor<2x1x3x1xf32>) -> tensor<2x3xf32> {
  %y = gk.squeeze %x axis [1, 3] : tensor<2x1x3x1xf32> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @leading_axes_need_no_transpose
// CHECK-NEXT:    gk.reshape %arg0 : tensor<1x3x1xf32> -> tensor<3x1xf32>
func.func @leading_axes_need_no_transpose(%x: tensor<1x3x1xf32>) -> tensor<3x1xf32> {
  %y = gk.squeeze %x axis 0 : tensor<1x3x1xf32> -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

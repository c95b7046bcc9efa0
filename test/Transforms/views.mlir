// RUN: gk-opt %s --gk-optimize | FileCheck %s
// RUN: gk-check %s

// CHECK-LABEL: @transpose_of_unit_axes_is_a_reshape
// CHECK-NEXT:    gk.reshape %arg0 : tensor<2x1x3xf32> -> tensor<1x2x3xf32>
// CHECK-NEXT:    gk.transpose %arg0
func.func @transpose_of_unit_axes_is_a_reshape(%x: tensor<2x1x3xf32>)
    -> (tensor<1x2x3xf32>, tensor<3x1x2xf32>) {
  %a = gk.transpose %x permutation [1, 0, 2] : tensor<2x1x3xf32> -> tensor<1x2x3xf32>
  %b = gk.transpose %x permutation [2, 1, 0] : tensor<2x1x3xf32> -> tensor<3x1x2xf32>
  return %a, %b : tensor<1x2x3xf32>, tensor<3x1x2xf32>
}

// CHECK-LABEL: @transposes_meet_across_unit_axes
// CHECK-NEXT:    %[[T:.+]] = gk.transpose %arg0 permutation [2, 1, 0]
// CHECK-NEXT:    %[[Y:.+]] = gk.reshape %[[T]] : tensor<4x3x2xf32> -> tensor<4x1x3x2xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @transposes_meet_across_unit_axes(%x: tensor<2x3x4xf32>) -> tensor<4x1x3x2xf32> {
  %a = gk.transpose %x permutation [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %b = gk.reshape %a : tensor<3x2x4xf32> -> tensor<1x3x2x4xf32>
  %y = gk.transpose %b permutation [3, 0, 1, 2] : tensor<1x3x2x4xf32> -> tensor<4x1x3x2xf32>
  return %y : tensor<4x1x3x2xf32>
}

// CHECK-LABEL: @transposes_stay_apart_across_regrouped_axes
// CHECK-NEXT:    gk.transpose
// CHECK-NEXT:    gk.reshape
// CHECK-NEXT:    gk.transpose
func.func @transposes_stay_apart_across_regrouped_axes(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %a = gk.transpose %x permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %b = gk.reshape %a : tensor<3x2xf32> -> tensor<2x3xf32>
  %y = gk.transpose %b permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @broadcast_adds_its_own_axes
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<3xf32> -> tensor<4x2x3xf32>
// CHECK-NEXT:    return
func.func @broadcast_adds_its_own_axes(%x: tensor<3xf32>) -> tensor<4x2x3xf32> {
  %a = gk.reshape %x : tensor<3xf32> -> tensor<1x3xf32>
  %b = gk.broadcast_to %a : tensor<1x3xf32> -> tensor<2x3xf32>
  %y = gk.broadcast_to %b : tensor<2x3xf32> -> tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

// CHECK-LABEL: @broadcast_that_repeats_nothing_is_a_reshape
// CHECK-NEXT:    gk.reshape %arg0 : tensor<3xf32> -> tensor<1x1x3xf32>
// CHECK-NEXT:    return
func.func @broadcast_that_repeats_nothing_is_a_reshape(%x: tensor<3xf32>) -> tensor<1x1x3xf32> {
  %y = gk.broadcast_to %x : tensor<3xf32> -> tensor<1x1x3xf32>
  return %y : tensor<1x1x3xf32>
}

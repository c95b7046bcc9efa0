// RUN: gk-opt %s --gk-expand | FileCheck %s

// CHECK-LABEL: @repeated_and_dead_ops_go
// CHECK-NEXT:    %[[E:.+]] = gk.exp %arg0
// CHECK-NEXT:    %[[Y:.+]] = gk.add %[[E]], %[[E]]
// CHECK-NEXT:    return %[[Y]]
func.func @repeated_and_dead_ops_go(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = gk.exp %x : tensor<4xf32>
  %b = gk.exp %x : tensor<4xf32>
  %dead = gk.log %b : tensor<4xf32>
  %y = gk.add %a, %b : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @views_that_cancel
// CHECK-NEXT:    return %arg0
func.func @views_that_cancel(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = gk.expand_dims %x axis 1 : tensor<2x3xf32> -> tensor<2x1x3xf32>
  %b = gk.transpose %a permutation [1, 0, 2] : tensor<2x1x3xf32> -> tensor<1x2x3xf32>
  %c = gk.broadcast_to %b : tensor<1x2x3xf32> -> tensor<1x1x2x3xf32>
  %y = gk.squeeze %c : tensor<1x1x2x3xf32> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @marked_ops_stay
// CHECK-NEXT:    gk.broadcast_to {{.*}} {gk.boundary}
// CHECK-NEXT:    gk.exp {{.*}} : tensor<4x8xf32>
func.func @marked_ops_stay(%x: tensor<8xf32>) -> tensor<4x8xf32> {
  %b = gk.broadcast_to %x {gk.boundary} : tensor<8xf32> -> tensor<4x8xf32>
  %y = gk.exp %b : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

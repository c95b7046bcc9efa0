// RUN: gk-opt %s --gk-optimize | FileCheck %s

// CHECK-LABEL: func.func @positions_come_from_the_input
// CHECK-SAME:    (%[[X:[^:]+]]:
// CHECK:         %[[LENGTH:.+]] = gk.dim %[[X]] axis 2
// CHECK-NEXT:    %[[REACH:.+]] = arith.constant 4
// CHECK-NEXT:    %[[STARTS:.+]] = arith.subi %[[LENGTH]], %[[REACH]]
// CHECK:         %[[SOME:.+]] = arith.maxsi %[[STARTS]], %c0
// CHECK:         arith.ceildivsi %[[SOME]], %c3
// CHECK-NOT:     gk.convolve
func.func @positions_come_from_the_input(%x: tensor<1x2x?xf32>, %w: tensor<4x2x3xf32>) -> tensor<i64> {
  %y = gk.convolve %x, %w strides [3] dilations [2] : tensor<1x2x?xf32>, tensor<4x2x3xf32> -> tensor<1x4x?xf32>
  %positions = gk.dim %y axis 2 : tensor<1x4x?xf32>
  %count = gk.from_size %positions : tensor<i64>
  return %count : tensor<i64>
}

// RUN: split-file %s %t
// RUN: gk-opt %t/graph.mlir --gk-expand=target=%t/small.json --canonicalize | FileCheck %s

//--- small.json
{
  "version": 1,
  "types": ["f32", "i1"],
  "ops": {
    "primitives": true, "gk.broadcast_to": false, "gk.tile": false, "gk.pad": false,
    "gk.iota": false, "gk.neg": false, "gk.tanh": false, "gk.expm1": false, "gk.squeeze": ["f16"]
  },
  "max_rank": 4,
  "reductions": "last-axis",
  "self_broadcasting": true
}

//--- graph.mlir
// CHECK-LABEL: @a_composite_is_kept_for_its_types
// CHECK-NEXT:    gk.squeeze %arg0
// CHECK-NEXT:    gk.reshape %arg1
func.func @a_composite_is_kept_for_its_types(%x: tensor<1x2xf16>, %y: tensor<1x2xf32>)
    -> (tensor<2xf16>, tensor<2xf32>) {
  %a = gk.squeeze %x : tensor<1x2xf16> -> tensor<2xf16>
  %b = gk.squeeze %y : tensor<1x2xf32> -> tensor<2xf32>
  return %a, %b : tensor<2xf16>, tensor<2xf32>
}

// CHECK-LABEL: @a_broadcast_may_feed_an_elementwise_op
// CHECK-NEXT:    gk.broadcast_to %arg1
// CHECK-NEXT:    gk.add
func.func @a_broadcast_may_feed_an_elementwise_op(%x: tensor<2x3xf32>, %b: tensor<3xf32>)
    -> tensor<2x3xf32> {
  %wide = gk.expand %b shape [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %y = gk.add %x, %wide : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @but_may_not_give_it_its_shape
// CHECK-NEXT:    gk.exp %arg0 : tensor<3xf32>
// CHECK-NEXT:    gk.reshape
// CHECK-NEXT:    gk.concat
func.func @but_may_not_give_it_its_shape(%b: tensor<3xf32>) -> tensor<2x3xf32> {
  %wide = gk.expand %b shape [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %y = gk.exp %wide : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @axes_merge_within_a_broadcast
// CHECK-NEXT:    gk.reshape %arg0 {{.*}} -> tensor<6x4x30xf32>
// CHECK-NEXT:    gk.reshape %arg1 {{.*}} -> tensor<1x4x1xf32>
// CHECK-NEXT:    gk.broadcast_to
// CHECK-NEXT:    gk.mul {{.*}} : tensor<6x4x30xf32>
// CHECK-NEXT:    gk.reshape
// CHECK-NEXT:    return
func.func @axes_merge_within_a_broadcast(%x: tensor<2x3x4x5x6xf32>, %s: tensor<4x1x1xf32>)
    -> tensor<2x3x4x5x6xf32> {
  %wide = gk.broadcast_to %s : tensor<4x1x1xf32> -> tensor<2x3x4x5x6xf32>
  %y = gk.mul %x, %wide : tensor<2x3x4x5x6xf32>
  return %y : tensor<2x3x4x5x6xf32>
}

// CHECK-LABEL: @other_reductions_go_through_a_transpose
// CHECK-NEXT:    gk.transpose %arg0 permutation [1, 0, 2]
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<3x8xf32>
// CHECK-NEXT:    gk.reduce max %{{.+}} axes [1]
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<1x3x1xf32>
func.func @other_reductions_go_through_a_transpose(%x: tensor<2x3x4xf32>) -> tensor<1x3x1xf32> {
  %y = gk.reduce max %x axes [0, 2] : tensor<2x3x4xf32> -> tensor<1x3x1xf32>
  return %y : tensor<1x3x1xf32>
}

// CHECK-LABEL:   @a_transpose_that_does_not_merge_takes_steps
// CHECK-COUNT-4:   gk.transpose %{{.+}} permutation [{{[0-3](, [0-3])+}}]
// CHECK-NOT:       gk.transpose
func.func @a_transpose_that_does_not_merge_takes_steps(%x: tensor<2x3x4x5x6xf32>)
    -> tensor<6x5x4x3x2xf32> {
  %y = gk.transpose %x permutation [4, 3, 2, 1, 0] : tensor<2x3x4x5x6xf32> -> tensor<6x5x4x3x2xf32>
  return %y : tensor<6x5x4x3x2xf32>
}

// CHECK-LABEL: @chains_of_expanders
// CHECK-NOT:     gk.{{iota|pad|tanh|expm1|neg}}
// CHECK:         gk.exp
// CHECK-NOT:     gk.{{iota|pad|tanh|expm1|neg}}
// CHECK:         return
func.func @chains_of_expanders(%x: tensor<3xf32>) -> tensor<5xf32> {
  %zero = gk.constant dense<0.0> : tensor<f32>
  %padded = gk.pad %x with %zero low [1] high [1] : tensor<3xf32>, tensor<f32> -> tensor<5xf32>
  %index = gk.iota axis 0 : tensor<5xf32>
  %sum = gk.add %padded, %index : tensor<5xf32>
  %y = gk.tanh %sum : tensor<5xf32>
  return %y : tensor<5xf32>
}

// What makes the expansions cheap and fusible. Their values are the subject of test/Expand/Proof.

// RUN: gk-opt %s --gk-expand | FileCheck %s --implicit-check-not=gk.concat --implicit-check-not=gk.div --implicit-check-not=gk.exp --implicit-check-not=gk.tanh --implicit-check-not=gk.reduce

!x = tensor<4x8xf32>

// CHECK-LABEL: func.func @softmax_divides_once_a_row
// CHECK: gk.reduce max
// CHECK: %[[WEIGHT:.+]] = gk.exp
// CHECK: %[[SUM:.+]] = gk.reduce sum %[[WEIGHT]]
// CHECK: gk.div %{{.+}}, %[[SUM]] : tensor<4x1xf32>
// CHECK: gk.mul %[[WEIGHT]],
func.func @softmax_divides_once_a_row(%x: !x) -> !x {
  %y = gk.softmax %x axes [-1] : !x
  return %y : !x
}

// CHECK-LABEL: func.func @mish_is_one_exp_and_one_division
// CHECK: gk.exp
// CHECK-NOT: gk.log
// CHECK: gk.div
func.func @mish_is_one_exp_and_one_division(%x: !x) -> !x {
  %y = gk.mish %x : !x
  return %y : !x
}

// CHECK-LABEL: func.func @narrow_floats_widen_once
// CHECK-NEXT: gk.cast %{{.+}} : tensor<8xf16> -> tensor<8xf32>
// CHECK-NOT: f16
// CHECK: gk.exp
// CHECK-NOT: f16
// CHECK: %[[Y:.+]] = gk.div
// CHECK-NEXT: gk.cast %[[Y]] : tensor<8xf32> -> tensor<8xf16>
func.func @narrow_floats_widen_once(%x: tensor<8xf16>) -> tensor<8xf16> {
  %y = gk.gelu %x approximate : tensor<8xf16>
  return %y : tensor<8xf16>
}

// The second and third sums read the same offsets, so they share a pass.
// CHECK-LABEL: func.func @layer_norm_reduces_in_two_passes
// CHECK-SAME: (%[[X:[^:]+]]:
// CHECK: gk.reduce sum %[[X]]
// CHECK: gk.div {{.+}} : tensor<4x1xf32>
// CHECK: %[[OFFSET:.+]] = gk.sub %[[X]],
// CHECK: gk.reduce sum %[[OFFSET]]
// CHECK: gk.div {{.+}} : tensor<4x1xf32>
// CHECK: %[[SQUARE:.+]] = gk.mul %[[OFFSET]], %[[OFFSET]]
// CHECK: gk.reduce sum %[[SQUARE]]
// CHECK: gk.div {{.+}} : tensor<4x1xf32>
// CHECK: gk.rsqrt {{.+}} : tensor<4x1xf32>
func.func @layer_norm_reduces_in_two_passes(%x: !x, %gamma: tensor<8xf32>) -> !x {
  %y:3 = gk.layer_norm %x, %gamma axis 1 epsilon 1.0e-5
      : !x, tensor<8xf32> -> !x, tensor<4x1xf32>, tensor<4x1xf32>
  return %y#0 : !x
}

// CHECK-LABEL: func.func @conv_stays_an_op
// CHECK: %[[PADDED:.+]] = gk.pad
// CHECK-NEXT: gk.convolve %[[PADDED]], %{{.+}} strides [2, 2] dilations [1, 1] {{.*}} -> tensor<1x16x4x4xf32>
func.func @conv_stays_an_op(%x: tensor<1x3x8x8xf16>, %w: tensor<16x3x3x3xf16>)
    -> tensor<1x16x4x4xf16> {
  %y = gk.conv %x, %w strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      : tensor<1x3x8x8xf16>, tensor<16x3x3x3xf16> -> tensor<1x16x4x4xf16>
  return %y : tensor<1x16x4x4xf16>
}

!q = tensor<1x8x5x16xf32>
!kv = tensor<1x2x7x16xf32>

// CHECK-LABEL: func.func @grouped_keys_repeat_by_a_broadcast
// CHECK: gk.broadcast_to {{.+}} : tensor<1x2x1x7x16xf32> -> tensor<1x2x4x7x16xf32>
// CHECK: gk.matmul
// CHECK: gk.reduce max
// CHECK: gk.exp
// CHECK: gk.reduce sum
// CHECK: gk.div
// CHECK: gk.matmul
func.func @grouped_keys_repeat_by_a_broadcast(%q: !q, %k: !kv, %v: !kv) -> !q {
  %y = gk.attention %q, %k, %v : !q, !kv, !kv -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @rotation_swaps_by_a_slice
// CHECK: gk.slice %{{.+}} starts [0, 0, 0, 1, 0] steps [1, 1, 1, -1, 1]
func.func @rotation_swaps_by_a_slice(%x: !q, %cos: tensor<5x8xf32>, %sin: tensor<5x8xf32>) -> !q {
  %y = gk.rotary_embedding %x, %cos, %sin : !q, tensor<5x8xf32>, tensor<5x8xf32> -> !q
  return %y : !q
}

// CHECK-LABEL: func.func @einsum_is_a_product
// CHECK: gk.matmul {{.+}} : tensor<1x8x5x16xf32>, tensor<1x8x16x5xf32> -> tensor<1x8x5x5xf32>
func.func @einsum_is_a_product(%q: !q, %k: !q) -> tensor<1x8x5x5xf32> {
  %y = gk.einsum "...id,...jd->...ij" %q, %k : !q, !q -> tensor<1x8x5x5xf32>
  return %y : tensor<1x8x5x5xf32>
}

// CHECK-LABEL: func.func @open_slice_of_a_dynamic_axis_keeps_it
// CHECK-SAME: (%[[X:[^:]+]]:
// CHECK-NEXT: return %[[X]]
func.func @open_slice_of_a_dynamic_axis_keeps_it(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.strided_slice %x begins [0] ends [9223372036854775807] steps [1]
      : tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

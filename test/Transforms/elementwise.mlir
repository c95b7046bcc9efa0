// RUN: gk-opt %s --gk-optimize | FileCheck %s
// RUN: gk-check %s

// CHECK-LABEL: @work_happens_at_the_small_shape
// CHECK:         gk.add {{.*}} : tensor<4x1xf32>
// CHECK-NEXT:    %[[R:.+]] = gk.rsqrt {{.*}} : tensor<4x1xf32>
// CHECK-NEXT:    %[[B:.+]] = gk.broadcast_to %[[R]]
// CHECK-NEXT:    gk.mul %arg0, %[[B]] : tensor<4x8xf32>
func.func @work_happens_at_the_small_shape(%x: tensor<4x8xf32>, %v: tensor<4x1xf32>)
    -> tensor<4x8xf32> {
  %epsilon = gk.constant dense<1.0e-5> : tensor<4x8xf32>
  %wide = gk.broadcast_to %v : tensor<4x1xf32> -> tensor<4x8xf32>
  %sum = gk.add %wide, %epsilon : tensor<4x8xf32>
  %scale = gk.rsqrt %sum : tensor<4x8xf32>
  %y = gk.mul %x, %scale : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @only_axes_that_all_operands_repeat_shrink
// CHECK:         %[[Y:.+]] = gk.compare lt {{.*}} : tensor<4x8xf32>
// CHECK-NEXT:    gk.broadcast_to %[[Y]] sizes(%{{.+}}) : tensor<4x8xi1> -> tensor<?x4x8xi1>
func.func @only_axes_that_all_operands_repeat_shrink(%a: tensor<4x1xf32>, %b: tensor<8xf32>,
    %like: tensor<?xf32> {case.shape = array<i64: 3>}) -> tensor<?x4x8xi1> {
  %n = gk.dim %like axis 0 : tensor<?xf32>
  %p = gk.broadcast_to %a sizes(%n) : tensor<4x1xf32> -> tensor<?x4x8xf32>
  %q = gk.broadcast_to %b sizes(%n) : tensor<8xf32> -> tensor<?x4x8xf32>
  %y = gk.compare lt %p, %q : tensor<?x4x8xf32>
  return %y : tensor<?x4x8xi1>
}

// CHECK-LABEL: @a_sum_keeps_its_broadcast
// CHECK-NEXT:    %[[B:.+]] = gk.broadcast_to
// CHECK-NEXT:    gk.reduce sum %[[B]]
func.func @a_sum_keeps_its_broadcast(%x: tensor<2xf32>) -> tensor<1x1xf32> {
  %b = gk.broadcast_to %x : tensor<2xf32> -> tensor<3x2xf32>
  %y = gk.reduce sum %b axes [0, 1] : tensor<3x2xf32> -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CHECK-LABEL: @exact_casts_go
// CHECK-NEXT:    %[[WIDE:.+]] = gk.cast %arg0 : tensor<4xf16> -> tensor<4xf64>
// CHECK-NEXT:    return %arg0, %[[WIDE]], %arg1
func.func @exact_casts_go(%x: tensor<4xf16>, %n: tensor<4xi16>)
    -> (tensor<4xf16>, tensor<4xf64>, tensor<4xi16>) {
  %a = gk.cast %x : tensor<4xf16> -> tensor<4xf32>
  %b = gk.cast %a : tensor<4xf32> -> tensor<4xf16>
  %c = gk.cast %a : tensor<4xf32> -> tensor<4xf64>
  %d = gk.cast %n : tensor<4xi16> -> tensor<4xf32>
  %e = gk.cast %d : tensor<4xf32> -> tensor<4xi16>
  return %b, %c, %e : tensor<4xf16>, tensor<4xf64>, tensor<4xi16>
}

// CHECK-LABEL: @casts_that_round_wrap_or_saturate_stay
// CHECK-COUNT-8: gk.cast
func.func @casts_that_round_wrap_or_saturate_stay(
    %x: tensor<4xf32>, %n: tensor<4xi32>, %s: tensor<4xi16>)
    -> (tensor<4xf32>, tensor<4xi32>, tensor<4xi8>, tensor<4xi64>) {
  %a = gk.cast %x : tensor<4xf32> -> tensor<4xbf16>
  %b = gk.cast %a : tensor<4xbf16> -> tensor<4xf32>
  %c = gk.cast %n : tensor<4xi32> -> tensor<4xf32>
  %d = gk.cast %c : tensor<4xf32> -> tensor<4xi32>
  %e = gk.cast %s : tensor<4xi16> -> tensor<4xf32>
  %f = gk.cast %e : tensor<4xf32> -> tensor<4xi8>
  %g = gk.cast %s : tensor<4xi16> -> tensor<4xui32>
  %h = gk.cast %g : tensor<4xui32> -> tensor<4xi64>
  return %b, %d, %f, %h : tensor<4xf32>, tensor<4xi32>, tensor<4xi8>, tensor<4xi64>
}

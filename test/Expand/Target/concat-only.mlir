// RUN: gk-opt %s --gk-expand=target=concat-only --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=gk.broadcast_to \
// RUN:   --implicit-check-not=gk.tile --implicit-check-not=gk.concat

// CHECK-LABEL: @copies_follow_the_aligned_axis
// CHECK-NEXT:    %[[X:.+]] = gk.reshape %arg0 : tensor<2x1xf32> -> tensor<1x2x1xf32>
// CHECK-NEXT:    gk.concat %[[X]], %[[X]], %[[X]] axis 2
func.func @copies_follow_the_aligned_axis(%x: tensor<2x1xf32>) -> tensor<1x2x3xf32> {
  %y = gk.expand %x shape [1, 2, 3] : tensor<2x1xf32> -> tensor<1x2x3xf32>
  return %y : tensor<1x2x3xf32>
}

// CHECK-LABEL: @two_axes_grow_beside_a_dynamic_one
// CHECK:         gk.concat {{.*}} axis 2
// CHECK-NEXT:    gk.concat {{.*}} axis 0
func.func @two_axes_grow_beside_a_dynamic_one(%x: tensor<?x1xf32>) -> tensor<2x?x2xf32> {
  %y = gk.expand %x shape [2, -1, 2] : tensor<?x1xf32> -> tensor<2x?x2xf32>
  return %y : tensor<2x?x2xf32>
}

// CHECK-LABEL:    @long_axes_double
// CHECK-COUNT-15:   gk.concat
func.func @long_axes_double(%x: tensor<1xf32>) -> tensor<100000xf32> {
  %y = gk.expand %x shape [100000] : tensor<1xf32> -> tensor<100000xf32>
  return %y : tensor<100000xf32>
}

// CHECK-LABEL: @no_copies_are_an_empty_constant
// CHECK-NEXT:    gk.constant dense<{{.*}}> : tensor<0x3xf32>
// CHECK-NEXT:    return
func.func @no_copies_are_an_empty_constant(%x: tensor<1x3xf32>) -> tensor<0x3xf32> {
  %y = gk.expand %x shape [0, 3] : tensor<1x3xf32> -> tensor<0x3xf32>
  return %y : tensor<0x3xf32>
}

// CHECK-LABEL: @tiles_too
// CHECK-NEXT:    gk.concat %arg0, %arg0 axis 0
func.func @tiles_too(%x: tensor<2x3xi8>) -> tensor<4x3xi8> {
  %y = gk.tile %x repeats [2, 1] : tensor<2x3xi8> -> tensor<4x3xi8>
  return %y : tensor<4x3xi8>
}

// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --gk-pack-constants="cpu=haswell triple=x86_64-linux-gnu" --mlir-print-local-scope | FileCheck %s

// Narrow integers are factors as they are, and their sums are exact: two products of 255 and -128
// would already saturate 16 bits.

// CHECK-LABEL: @unsigned_by_signed
// CHECK-NEXT: gk.kernel
// CHECK: when rows = 1 use
// CHECK: panels = in_place
// CHECK: panels = copied
// CHECK-NOT: gk.kernel
// CALL: 255 in (20, 300); -128 in (300, 21) -> -9792000 in (20, 21)
// CALL: 255 in (3, 300); -128 in (300, 131) -> -9792000 in (3, 131)
// CALL: 255 in (1, 300); -128 in (300, 21) -> -9792000 in (1, 21)
// CALL: random in (20, 530); random in (530, 21)
// CALL: random in (3, 37); random in (37, 131)
// CALL: random in (1, 37); random in (37, 21)
// CALL: random in (21, 37); random in (37, 1)
func.func @unsigned_by_signed(%a: tensor<?x?xui8>, %b: tensor<?x?xi8>) -> tensor<?x?xi32> {
  %x = gk.cast %a : tensor<?x?xui8> -> tensor<?x?xi32>
  %w = gk.cast %b : tensor<?x?xi8> -> tensor<?x?xi32>
  %y = gk.matmul %x, %w : tensor<?x?xi32>, tensor<?x?xi32> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CHECK-LABEL: @convolution_with_an_epilogue
// CHECK-NEXT: gk.kernel({{.*}}#gk.contraction<{{.*}} : (tensor<2x6x9x8xui8>, tensor<20x3x3x2xi8>) -> tensor<2x20x4x6xf32>
// CALL: 255; -128 -> -293760
// CALL: random; random
func.func @convolution_with_an_epilogue(%a: tensor<2x6x9x8xui8>, %b: tensor<20x3x3x2xi8>)
    -> tensor<2x20x4x6xf32> {
  %x = gk.cast %a : tensor<2x6x9x8xui8> -> tensor<2x6x9x8xi32>
  %w = gk.cast %b : tensor<20x3x3x2xi8> -> tensor<20x3x3x2xi32>
  %sums = gk.convolve %x, %w strides [2, 1] dilations [1, 2] groups 2
      : tensor<2x6x9x8xi32>, tensor<20x3x3x2xi32> -> tensor<2x20x4x6xi32>
  %real = gk.cast %sums : tensor<2x20x4x6xi32> -> tensor<2x20x4x6xf32>
  %scale = gk.constant dense<0.5> : tensor<2x20x4x6xf32>
  %y = gk.mul %real, %scale : tensor<2x20x4x6xf32>
  return %y : tensor<2x20x4x6xf32>
}

// CHECK-LABEL: @packed_bytes_stay_bytes
// CHECK-NEXT: gk.constant {{.*}} : tensor<1x1x8x2xi8>
// CALL: random in (1, 2)
// CALL: random in (31, 2)
func.func @packed_bytes_stay_bytes(%a: tensor<?x2xui8>) -> tensor<?x7xi32> {
  %b = gk.constant dense<[[-128, 127, -1, 0, 1, 2, 3], [4, 5, 6, -7, 8, -128, 127]]> : tensor<2x7xi8>
  %r = gk.kernel(%a, %b) : (tensor<?x2xui8>, tensor<2x7xi8>) -> tensor<?x7xi32> {
  ^bb0(%narrow_x: tensor<?x2xui8>, %narrow_w: tensor<2x7xi8>):
    %x = gk.cast %narrow_x : tensor<?x2xui8> -> tensor<?x2xi32>
    %w = gk.cast %narrow_w : tensor<2x7xi8> -> tensor<2x7xi32>
    %y = gk.matmul %x, %w : tensor<?x2xi32>, tensor<2x7xi32> -> tensor<?x7xi32>
    gk.yield %y : tensor<?x7xi32>
  }
  return %r : tensor<?x7xi32>
}

// The first cast changes negative numbers, so it cannot be skipped.
// CHECK-LABEL: @only_the_last_cast_is_a_prologue
// CHECK-COUNT-2: gk.kernel
// CALL: -1; 1 -> 196605
func.func @only_the_last_cast_is_a_prologue(%a: tensor<5x3xi8>, %b: tensor<3x9xi32>) -> tensor<5x9xi32> {
  %wrapped = gk.cast %a : tensor<5x3xi8> -> tensor<5x3xui16>
  %x = gk.cast %wrapped : tensor<5x3xui16> -> tensor<5x3xi32>
  %y = gk.matmul %x, %b : tensor<5x3xi32>, tensor<3x9xi32> -> tensor<5x9xi32>
  return %y : tensor<5x9xi32>
}

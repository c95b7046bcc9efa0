// RUN: gk-check %s
// RUN: gk-opt %s --gk-lower-to-llvm="cpu=haswell triple=x86_64-linux-gnu" | FileCheck %s

// Schedules that would never be chosen give right results too. The `basic` microkernels run on
// every processor.

!any = tensor<?x?xf32>

// The short tile starts at row 16 and ends past the last row, though its height divides 20.
// CHECK-LABEL: llvm.func internal @gk.matmul
// CHECK: llvm.intr.fma{{.*}} -> vector<4xf32>
// CHECK-NOT: llvm.intr.fma{{.*}} -> vector<16xf32>
// CHECK: llvm.return
// CALL: small; small
func.func @mixed_heights(%a: tensor<20x7xf32>, %b: tensor<7x9xf32>) -> tensor<20x9xf32> {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.contraction<
      microkernel = basic_f32, panel_factor = rhs, tiles = [8x4, 5x4], block_terms = 3>]}
      : (tensor<20x7xf32>, tensor<7x9xf32>) -> tensor<20x9xf32> {
  ^bb0(%x: tensor<20x7xf32>, %w: tensor<7x9xf32>):
    %y = gk.matmul %x, %w : tensor<20x7xf32>, tensor<7x9xf32> -> tensor<20x9xf32>
    gk.yield %y : tensor<20x9xf32>
  }
  return %r : tensor<20x9xf32>
}

// One version for all sizes, in the smallest blocks.
// CALL: small in (1, 1); small in (1, 1)
// CALL: small in (1, 70); small in (70, 21)
// CALL: small in (37, 5); small in (5, 1)
// CALL: small in (18, 3); small in (3, 7)
// CALL: [] in (2, 0); [] in (0, 3) -> 0 in (2, 3)
// CALL: [] in (0, 2); 1 in (2, 1) -> [] in (0, 1)
func.func @panels_of_the_left_factor(%a: !any, %b: !any) -> !any {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.contraction<
      microkernel = basic_f32, panel_factor = lhs, tiles = [3x16, 1x16, 1x4], block_rows = 1,
      block_terms = 1>]} : (!any, !any) -> !any {
  ^bb0(%x: !any, %w: !any):
    %y = gk.matmul %x, %w : !any, !any -> !any
    gk.yield %y : !any
  }
  return %r : !any
}

// CALL: small in (1, 3); small in (3, 7)
// CALL: small in (1, 3); small in (3, 8)
// CALL: small in (70, 700); small in (700, 9)
// CALL: small in (3, 11); small in (11, 43)
// CALL: [] in (2, 0); [] in (0, 9) -> 0 in (2, 9)
func.func @in_place_from_one_panel_on(%a: !any, %b: !any) -> !any {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.versions<
      when columns in [8, inf] use #gk.contraction<
          microkernel = basic_f32, panel_factor = rhs, panels = in_place, tiles = [1x8],
          block_rows = 64, block_columns = 16, block_terms = 10>,
      otherwise #gk.contraction<microkernel = basic_f32, tiles = [2x4]>>]} : (!any, !any) -> !any {
  ^bb0(%x: !any, %w: !any):
    %y = gk.matmul %x, %w : !any, !any -> !any
    gk.yield %y : !any
  }
  return %r : !any
}

// The last of three panels has one column, and the filter is read from end to start.
// CALL: small in (1, 2, 2)
// CALL: small in (1, 2, 3)
// CALL: small in (3, 2, 12)
func.func @narrow_packed_filter(%image: tensor<?x2x?xf16>) -> tensor<?x9x?xf32> {
  %filter = gk.constant dense<[
    [[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]], [[9.0, -1.0], [-2.0, -3.0]],
    [[-4.0, -5.0], [-6.0, -7.0]], [[-8.0, -9.0], [0.5, 1.5]], [[2.5, 3.5], [4.5, 5.5]],
    [[6.5, 7.5], [8.5, 9.5]], [[-0.5, -1.5], [-2.5, -3.5]], [[-4.5, -5.5], [-6.5, -7.5]]]> : tensor<9x2x2xf16>
  %r = gk.kernel(%image, %filter) {gk.schedule = [#gk.contraction<
      microkernel = basic_f32, panel_factor = lhs, panels = packed, tiles = [2x4], block_terms = 3,
      widen_rhs = #gk.map<lanes = 4>>]} : (tensor<?x2x?xf16>, tensor<9x2x2xf16>) -> tensor<?x9x?xf32> {
  ^bb0(%x: tensor<?x2x?xf16>, %w: tensor<9x2x2xf16>):
    %turned = gk.slice %w starts [8, 0, 1] steps [-1, 1, -1] : tensor<9x2x2xf16> -> tensor<9x2x2xf16>
    %y = gk.convolve %x, %turned strides [1] dilations [1]
        : tensor<?x2x?xf16>, tensor<9x2x2xf16> -> tensor<?x9x?xf32>
    gk.yield %y : tensor<?x9x?xf32>
  }
  return %r : tensor<?x9x?xf32>
}

// CALL: 255; -128 -> -9792000
// CALL: random; random
func.func @sixteen_bit_operands(%a: tensor<9x300xui8>, %b: tensor<300x11xi8>) -> tensor<9x11xi32> {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.contraction<microkernel = basic_i16_i32>]}
      : (tensor<9x300xui8>, tensor<300x11xi8>) -> tensor<9x11xi32> {
  ^bb0(%narrow_x: tensor<9x300xui8>, %narrow_w: tensor<300x11xi8>):
    %x = gk.cast %narrow_x : tensor<9x300xui8> -> tensor<9x300xi32>
    %w = gk.cast %narrow_w : tensor<300x11xi8> -> tensor<300x11xi32>
    %y = gk.matmul %x, %w : tensor<9x300xi32>, tensor<300x11xi32> -> tensor<9x11xi32>
    gk.yield %y : tensor<9x11xi32>
  }
  return %r : tensor<9x11xi32>
}

// Units start at multiples of 6 rows, so a tile of 8 crosses from one line of 40 into the next.
// CALL: small; small in (3, 3)
func.func @taller_narrow_tile(%a: tensor<10x41x3xf32>, %b: tensor<3x?xf32>) -> tensor<400x?xf32> {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.contraction<
      microkernel = basic_f32, panel_factor = rhs, tiles = [6x8, 8x4], block_rows = 30>]}
      : (tensor<10x41x3xf32>, tensor<3x?xf32>) -> tensor<400x?xf32> {
  ^bb0(%x: tensor<10x41x3xf32>, %w: tensor<3x?xf32>):
    %s = gk.slice %x starts [0, 0, 0] steps [1, 1, 1] : tensor<10x41x3xf32> -> tensor<10x40x3xf32>
    %m = gk.reshape %s : tensor<10x40x3xf32> -> tensor<400x3xf32>
    %y = gk.matmul %m, %w : tensor<400x3xf32>, tensor<3x?xf32> -> tensor<400x?xf32>
    gk.yield %y : tensor<400x?xf32>
  }
  return %r : tensor<400x?xf32>
}

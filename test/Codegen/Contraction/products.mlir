// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --gk-pack-constants="cpu=haswell triple=x86_64-linux-gnu" --mlir-print-local-scope | FileCheck %s

// Each way to multiply matrices, and a check that it is the one that runs on haswell. Calls with
// dynamic sizes lie on both sides of each choice.

// CHECK-LABEL: @deep_product(
// CHECK: panels = copied, {{.*}} block_terms = 512>
func.func @deep_product(%a: tensor<23x530xf32>, %b: tensor<530x70xf32>) -> tensor<23x70xf32> {
  %y = gk.matmul %a, %b : tensor<23x530xf32>, tensor<530x70xf32> -> tensor<23x70xf32>
  return %y : tensor<23x70xf32>
}

// CHECK-LABEL: @halves_are_widened_once(
// CHECK: panels = copied, {{.*}} widen_lhs = {{.*}} widen_rhs = 
func.func @halves_are_widened_once(%a: tensor<23x19xf16>, %b: tensor<70x19xf16>)
    -> tensor<23x70xf32> {
  %t = gk.transpose %b permutation [1, 0] : tensor<70x19xf16> -> tensor<19x70xf16>
  %y = gk.matmul %a, %t : tensor<23x19xf16>, tensor<19x70xf16> -> tensor<23x70xf32>
  return %y : tensor<23x70xf32>
}

// CHECK-LABEL: @constant_on_the_left_is_packed(
// CHECK: gk.unpack
// CHECK: panel_factor = lhs, panels = packed
func.func @constant_on_the_left_is_packed(%x: tensor<8x3xf32>) -> tensor<7x3xf32> {
  %w = gk.constant dense<[
    [-5.0, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0, 2.0],
    [3.0, 4.0, 5.0, -5.0, -4.0, -3.0, -2.0, -1.0],
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, -5.0, -4.0],
    [-3.0, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0, 4.0],
    [5.0, -5.0, -4.0, -3.0, -2.0, -1.0, 0.0, 1.0],
    [2.0, 3.0, 4.0, 5.0, -5.0, -4.0, -3.0, -2.0],
    [-1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, -5.0]]> : tensor<7x8xf32>
  %y = gk.matmul %w, %x : tensor<7x8xf32>, tensor<8x3xf32> -> tensor<7x3xf32>
  return %y : tensor<7x3xf32>
}

// CHECK-LABEL: @constant_halves_stay_narrow(
// CHECK: gk.unpack {{.*}} : tensor<1x2x8xf16>
func.func @constant_halves_stay_narrow(%x: tensor<40x2xf16>) -> tensor<40x5xf32> {
  %w = gk.constant dense<[[1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 0.5]]> : tensor<2x5xf16>
  %y = gk.matmul %x, %w : tensor<40x2xf16>, tensor<2x5xf16> -> tensor<40x5xf32>
  return %y : tensor<40x5xf32>
}

// CHECK-LABEL: @shared_constant_is_packed_once(
// CHECK: gk.unpack
// CHECK-NOT: gk.unpack
// CHECK: panels = packed
// CHECK-NOT: gk.unpack
// CHECK: panels = packed
func.func @shared_constant_is_packed_once(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %w = gk.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]> : tensor<3x3xf32>
  %once = gk.matmul %x, %w : tensor<2x3xf32>, tensor<3x3xf32> -> tensor<2x3xf32>
  %twice = gk.matmul %once, %w : tensor<2x3xf32>, tensor<3x3xf32> -> tensor<2x3xf32>
  return %twice : tensor<2x3xf32>
}

// CALL: small in (1, 300); small in (300, 70)
// CALL: small in (1, 31); small in (31, 1030)
// CALL: small in (70, 300); small in (300, 1)
// CALL: small in (1, 40000); small in (40000, 1)
// CALL: small in (1, 1); small in (1, 1)
// CALL: small in (2, 515); small in (515, 2)
// CALL: small in (3, 13); small in (13, 8)
// CALL: small in (4, 14); small in (14, 9)
// CALL: small in (5, 15); small in (15, 16)
// CALL: small in (7, 16); small in (16, 17)
// CALL: small in (9, 40); small in (40, 33)
// CALL: small in (11, 40); small in (40, 65)
// CALL: small in (200, 5); small in (5, 24)
// CALL: small in (2, 17); small in (17, 127)
// CALL: small in (2, 17); small in (17, 128)
// CALL: small in (7, 3); small in (3, 257)
// CALL: small in (16, 40); small in (40, 2055)
// CALL: small in (2, 20); small in (20, 4111)
// CALL: small in (17, 40); small in (40, 130)
// CALL: small in (2, 16384); small in (16384, 129)
// CALL: small in (2, 16385); small in (16385, 129)
// CALL: [] in (1, 0); [] in (0, 3) -> 0 in (1, 3)
// CALL: [] in (0, 2); 1 in (2, 1) -> [] in (0, 1)
// CHECK-LABEL: @product(
// CHECK: when columns = 1 use
// CHECK: when rows = 1 use
// CHECK: panels = in_place
// CHECK: panels = copied
func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Few rows read their panels in place. The last unit is thinner than a panel.
// CALL: small in (2, 5, 37); small in (2, 37, 775); small in (2, 775, 5)
// CHECK-LABEL: @halves_in_place(
// CHECK: panels = in_place
func.func @halves_in_place(%a: tensor<2x5x37xf16>, %b: tensor<2x37x775xf16>,
                           %c: tensor<2x775x5xf32>) -> tensor<2x5x775xf32> {
  %product = gk.matmul %a, %b : tensor<2x5x37xf16>, tensor<2x37x775xf16> -> tensor<2x5x775xf32>
  %turned = gk.transpose %c permutation [0, 2, 1] : tensor<2x775x5xf32> -> tensor<2x5x775xf32>
  %y = gk.add %product, %turned : tensor<2x5x775xf32>
  return %y : tensor<2x5x775xf32>
}

// CALL: small in (1, 40); small in (20, 40)
// CALL: small in (20, 40); small in (1, 40)
// CALL: small in (4, 3); small in (20, 3)
// CALL: small in (6, 21); small in (3, 21)
// CALL: small in (7, 21); small in (20, 21)
// CALL: small in (8, 7); small in (20, 7)
// CALL: small in (12, 21); small in (5, 21)
// CALL: small in (13, 21); small in (20, 21)
// CALL: small in (16, 21); small in (41, 21)
// CALL: small in (17, 21); small in (41, 21)
// CALL: small in (32, 5); small in (7, 5)
// CHECK-LABEL: @product_with_transpose(
// CHECK: when rows in [7, 8] or [13, 16] use {{.*}} panel_factor = lhs
// CHECK: otherwise {{.*}} panel_factor = rhs
func.func @product_with_transpose(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>) -> tensor<?x?xf32> {
  %turned = gk.transpose %b permutation [1, 0] : tensor<?x?xf16> -> tensor<?x?xf16>
  %y = gk.matmul %a, %turned : tensor<?x?xf16>, tensor<?x?xf16> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: small in (1, 11)
// CALL: small in (2, 11)
// CALL: small in (3, 11)
// CALL: small in (5, 11)
// CALL: small in (9, 11)
// CALL: small in (193, 11)
// CHECK-LABEL: @packed_halves(
// CHECK: panels = packed, tiles = [8x8, 6x8, 4x8, 3x8, 2x8], {{.*}} widen_lhs
func.func @packed_halves(%x: tensor<?x11xf16>) -> tensor<?x3xf32> {
  %w = gk.constant dense<[
    [-3.0, 2.0, 0.0], [0.0, -2.0, 3.0], [3.0, 1.0, -1.0], [-1.0, -3.0, 2.0], [2.0, 0.0, -2.0],
    [-2.0, 3.0, 1.0], [1.0, -1.0, -3.0], [-3.0, 2.0, 0.0], [0.0, -2.0, 3.0], [3.0, 1.0, -1.0],
    [-1.0, -3.0, 2.0]]> : tensor<11x3xf16>
  %y = gk.matmul %x, %w : tensor<?x11xf16>, tensor<11x3xf16> -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

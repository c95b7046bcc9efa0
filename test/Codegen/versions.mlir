// RUN: gk-check %s
// RUN: gk-opt %s --gk-pipeline="cpu=skylake-avx512 triple=x86_64-linux-gnu" | FileCheck %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=PLAN

// Dynamic sizes choose among schedules and tiles at run time. The calls lie on both sides of each
// choice.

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
// CHECK: @product_run{{.*}}schedule = "matmul, column, split, row"
func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Few rows read their panels unpacked. The last unit is thinner than a panel.
// CALL: small in (2, 5, 37); small in (2, 37, 775); small in (2, 775, 5)
func.func @unpacked_halves(%a: tensor<2x5x37xf16>, %b: tensor<2x37x775xf16>,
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
// CHECK: @packed_halves_run{{.*}}schedule = "map, matmul"
func.func @packed_halves(%x: tensor<?x11xf16>) -> tensor<?x3xf32> {
  %w = gk.constant dense<[
    [-3.0, 2.0, 0.0], [0.0, -2.0, 3.0], [3.0, 1.0, -1.0], [-1.0, -3.0, 2.0], [2.0, 0.0, -2.0],
    [-2.0, 3.0, 1.0], [1.0, -1.0, -3.0], [-3.0, 2.0, 0.0], [0.0, -2.0, 3.0], [3.0, 1.0, -1.0],
    [-1.0, -3.0, 2.0]]> : tensor<11x3xf16>
  %y = gk.matmul %x, %w : tensor<?x11xf16>, tensor<11x3xf16> -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// CALL: small in (1, 70)
// CALL: small in (32, 70)
// CALL: small in (33, 70)
// CALL: small in (127, 7)
// CALL: small in (128, 7)
// CALL: small in (129, 15360)
// CALL: small in (128, 15361)
// CALL: [] in (0, 9) -> 0 in (1, 9)
// CHECK: @columns_run{{.*}}schedule = "column, map, split"
// PLAN-LABEL: @columns(
// PLAN: when column_groups in [1, 15] and terms in [128, inf] use #gk.split<
// PLAN-NEXT: when terms = 1 use #gk.map<
// PLAN-NEXT: otherwise #gk.column<{{[^>]*}}short_terms = 32,
func.func @columns(%x: tensor<?x?xf16>) -> tensor<1x?xf16> {
  %sum = gk.reduce sum %x axes [0] : tensor<?x?xf16> -> tensor<1x?xf16>
  %y = gk.abs %sum : tensor<1x?xf16>
  return %y : tensor<1x?xf16>
}

// CALL: small in (1, 70)
// CALL: small in (2, 70)
// PLAN-LABEL: @columns_of_one(
// PLAN: when terms = 1 use #gk.map<
func.func @columns_of_one(%x: tensor<?x?xi32>) -> (tensor<?x?xi32>, tensor<1x?xi32>) {
  %rows = gk.dim %x axis 0 : tensor<?x?xi32>
  %length = gk.dim %x axis 1 : tensor<?x?xi32>
  %most = gk.reduce max %x axes [0] : tensor<?x?xi32> -> tensor<1x?xi32>
  %wide = gk.broadcast_to %most sizes(%rows, %length) : tensor<1x?xi32> -> tensor<?x?xi32>
  %y = gk.add %x, %wide : tensor<?x?xi32>
  %sum = gk.reduce sum %y axes [0] : tensor<?x?xi32> -> tensor<1x?xi32>
  return %y, %sum : tensor<?x?xi32>, tensor<1x?xi32>
}

// CALL: small in (1, 32767)
// CALL: small in (1, 32768)
// CALL: small in (2, 32768)
// CALL: small in (1, 43)
// CALL: small in (4, 40)
// CALL: small in (5, 40)
// CALL: small in (9, 40)
// CALL: small in (21, 40)
// CHECK: @one_long_row_run{{.*}}schedule = "row, split, {{.*}}map"
// PLAN-LABEL: @one_long_row(
// PLAN: when results = 1 and terms in [32768, inf] use #gk.split<
// PLAN-NEXT: otherwise #gk.row<
func.func @one_long_row(%x: tensor<?x?xi32>) -> (tensor<?x?xi32>, tensor<?x1xi32>) {
  %rows = gk.dim %x axis 0 : tensor<?x?xi32>
  %length = gk.dim %x axis 1 : tensor<?x?xi32>
  %sum = gk.reduce sum %x axes [1] : tensor<?x?xi32> -> tensor<?x1xi32>
  %wide = gk.broadcast_to %sum sizes(%rows, %length) : tensor<?x1xi32> -> tensor<?x?xi32>
  %y = gk.sub %x, %wide : tensor<?x?xi32>
  return %y, %sum : tensor<?x?xi32>, tensor<?x1xi32>
}

// Twelve heads are never one row.
// CHECK: @never_one_row_run{{.*}}schedule = "row"
// CALL: 5 in (1, 12, 4) ~> 0.25 in (1, 12, 4)
// PLAN-LABEL: @never_one_row(
// PLAN: gk.schedule = [#gk.row<
func.func @never_one_row(%x: tensor<?x12x?xf32>) -> tensor<?x12x?xf32> {
  %y = gk.softmax %x axes [2] : tensor<?x12x?xf32>
  return %y : tensor<?x12x?xf32>
}

// CALL: random in (1, 70)
// CALL: random in (70, 1)
// CALL: random in (1, 1)
// CALL: random in (2, 70)
// CALL: random in (70, 3)
// CALL: random in (5, 70)
// CALL: random in (70, 7)
// CALL: random in (3, 5)
// CALL: random in (8, 70)
// CALL: random in (12, 9)
// CALL: random in (16, 70)
// CALL: random in (17, 70)
// CALL: random in (39, 70)
// CALL: random in (41, 70)
// CALL: random in (70, 15)
// CHECK: @thin_transpose_run{{.*}}schedule = "tile, map"
// PLAN-LABEL: @thin_transpose(
// PLAN: when columns = 1 use #gk.map<
// PLAN-NEXT: when rows = 1 use #gk.map<
// PLAN-NEXT: otherwise #gk.tile<
func.func @thin_transpose(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %turned = gk.transpose %x permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  %y = gk.neg %turned : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Equal rows give equal bits, in tiles of any height.
// CALL: random in (1, 40); random in (40, 18); 11 -> 0 in (1, 18)
// CALL: random in (1, 40); random in (40, 18); 9 -> 0 in (1, 18)
// PLAN-LABEL: @rows_round_alike(
func.func @rows_round_alike(%row: tensor<1x?xf32>, %b: tensor<?x?xf32>, %count: tensor<i64>)
    -> tensor<1x?xf32> {
  %rows = gk.read_size %count at 0 : tensor<i64>
  %depth = gk.dim %row axis 1 : tensor<1x?xf32>
  %a = gk.broadcast_to %row sizes(%rows, %depth) {gk.boundary} : tensor<1x?xf32> -> tensor<?x?xf32>
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  %most = gk.reduce max %y axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  %least = gk.reduce min %y axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  %spread = gk.sub %most, %least : tensor<1x?xf32>
  return %spread : tensor<1x?xf32>
}

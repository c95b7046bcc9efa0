// RUN: gk-check %s
// RUN: gk-opt %s --gk-pipeline="cpu=skylake-avx512 triple=x86_64-linux-gnu" | FileCheck %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=PLAN

// Dynamic sizes choose among schedules and tiles at run time. The calls lie on both sides of each
// choice.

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

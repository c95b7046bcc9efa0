// DEFINE: %{haswell} = "cpu=haswell triple=x86_64-linux-gnu"
// RUN: gk-opt %s --gk-schedule=%{haswell} | FileCheck %s
// RUN: gk-opt %s --gk-pipeline=%{haswell} | FileCheck %s --check-prefix=CODE
// RUN: gk-check %s

// A schedule that is written by hand is kept, completed and obeyed.

// CHECK-LABEL: @fields_are_filled_in(
// CHECK: [#gk.map<order = [0], lanes = 2, vector_axes = 1, overlap_tail = true, unit = 8192, prefetch = never>]
// CODE-LABEL: llvm.func internal @gk.map.0
// CODE-NOT: {{fneg.*vector<[48]x|prefetch}}
// CODE: llvm.fneg {{.*}} : vector<2xf32>
// CODE-NOT: {{fneg.*vector<[48]x|prefetch}}
// CALL: small in (3, 7)
// CALL: small in (1, 1)
func.func @fields_are_filled_in(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<lanes = 2, prefetch = never>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @other_tiles(
// CHECK: rows = 5, columns = 200,
// CODE-LABEL: llvm.func internal @gk.tile.1
// CODE: llvm.mlir.constant(200 : i64)
// CALL: small in (70, 9)
// CALL: small in (1, 7)
// CALL: small in (403, 11)
func.func @other_tiles(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.tile<rows = 5, columns = 200, prefetch = always>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @loops_in_the_order_of_the_input(
// CHECK: [#gk.map<order = [1, 0],
// CODE-LABEL: llvm.func internal @gk.map.2
// CODE: llvm.intr.masked.scatter
// CALL: small in (70, 9)
// CALL: small in (3, 40)
func.func @loops_in_the_order_of_the_input(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<order = [1, 0]>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @never_split(
// CHECK: [#gk.row<{{.*}}batch = 3, batch_points = 32768, block = 7, short_terms = 0,
// CODE-LABEL: llvm.func internal @gk.row.3
// CODE: vector<128xf32>
// CALL: small in (3, 70)
// CALL: small in (1, 1)
// CALL: small in (17, 1500)
// CALL: small in (2, 0)
// CALL: small in (1, 33000)
func.func @never_split(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.row<lanes = 128, batch = 3, block = 7, short_terms = 0>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// CHECK-LABEL: @always_split(
// CHECK: [#gk.split<chunk = 20, partial = [#gk.row<{{.*}}>], combine = [#gk.column<{{.*}}lanes = 4,
// CODE-LABEL: llvm.func internal @gk.split.4
// CODE-LABEL: llvm.func internal @gk.column.5
// CALL: small in (3, 70)
// CALL: small in (1, 1)
// CALL: small in (17, 1500)
// CALL: small in (2, 0)
// CALL: small in (1, 33000)
func.func @always_split(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.split<chunk = 20, combine = [#gk.column<lanes = 4>]>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// CHECK-LABEL: @row_turns_the_loops_round(
// CHECK: [#gk.row<order = [1, 0],
// CALL: small in (70, 3)
// CALL: small in (1, 9)
// CALL: small in (600, 130)
// CALL: small in (0, 2)
func.func @row_turns_the_loops_round(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.row<>]}
      : (tensor<?x?xf32>) -> tensor<1x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
    gk.yield %b : tensor<1x?xf32>
  }
  return %y : tensor<1x?xf32>
}

// CHECK-LABEL: @versions_of_ones_own(
// CHECK:      when terms = 1 use #gk.map<
// CHECK-NEXT: when results in [1, 3] or [9, 9] and terms in [2, inf] use #gk.row<
// CHECK-NEXT: otherwise #gk.column<{{.*}}batch = 100,
// CALL: small in (70, 3)
// CALL: small in (1, 9)
// CALL: small in (600, 130)
// CALL: small in (0, 2)
func.func @versions_of_ones_own(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms = 1 use auto,
      when results in [1, 3] or [9, 9] and terms in [2, inf] use #gk.row<>,
      otherwise #gk.column<batch = 100, streams = 3>>]}
      : (tensor<?x?xf32>) -> tensor<1x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
    gk.yield %b : tensor<1x?xf32>
  }
  return %y : tensor<1x?xf32>
}

// CHECK-LABEL: @condition_allows_a_narrow_total(
// CHECK:      when terms in [3, 20] use #gk.scan<order = [0, 1], lanes = 32, wide_total = false,
// CHECK-NEXT: otherwise #gk.scan<order = [1, 0], {{.*}}wide_total = true,
// CALL: small in (3, 20)
// CALL: small in (9, 21)
// CALL: small in (2, 2)
func.func @condition_allows_a_narrow_total(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms in [3, 20] use #gk.scan<wide_total = false, lanes = 32>,
      otherwise #gk.scan<order = [1, 0]>>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.scan sum %a axis 1 : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

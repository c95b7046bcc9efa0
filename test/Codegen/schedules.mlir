// RUN: gk-check %s
// RUN: gk-opt %s --gk-pipeline="cpu=skylake-avx512 triple=x86_64-linux-gnu" | FileCheck %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=PLAN

// Each form of each schedule, on sizes that leave ragged blocks and partial vectors.

// CHECK: @short_rows_share_a_vector_run{{.*}}schedule = "map"
// PLAN-LABEL: @short_rows_share_a_vector(
// PLAN: [#gk.map<{{[^>]*}}vector_axes = 2,
func.func @short_rows_share_a_vector(%x: tensor<701x3xf32>, %s: tensor<701x1xf32>)
    -> tensor<701x3xf32> {
  %b = gk.broadcast_to %s : tensor<701x1xf32> -> tensor<701x3xf32>
  %y = gk.mul %x, %b : tensor<701x3xf32>
  return %y : tensor<701x3xf32>
}

// CHECK: @bare_transpose_run{{.*}}schedule = "tile"
// PLAN-LABEL: @bare_transpose(
// PLAN: [#gk.tile<{{[^>]*}}row_axis = 1, rows = 64, columns = 64,
func.func @bare_transpose(%x: tensor<2x83x150xf16>) -> tensor<2x150x83xf16> {
  %y = gk.transpose %x permutation [0, 2, 1] : tensor<2x83x150xf16> -> tensor<2x150x83xf16>
  return %y : tensor<2x150x83xf16>
}

// CHECK: @staged_transpose_run{{.*}}schedule = "tile"
// PLAN-LABEL: @staged_transpose(
// PLAN: [#gk.tile<{{[^>]*}}row_axis = 0, rows = 64, columns = 64,
func.func @staged_transpose(%x: tensor<83x150xf32>, %z: tensor<150x83xf32>)
    -> tensor<150x83xf32> {
  %t = gk.transpose %x permutation [1, 0] : tensor<83x150xf32> -> tensor<150x83xf32>
  %y = gk.sub %t, %z : tensor<150x83xf32>
  return %y : tensor<150x83xf32>
}

// CHECK: @values_wait_in_scratch_run{{.*}}schedule = "row"
// PLAN-LABEL: @values_wait_in_scratch(
// PLAN: [#gk.row<{{[^>]*}}batch = 16, {{[^>]*}}keep = true,
func.func @values_wait_in_scratch(%x: tensor<37x10xf32>) -> tensor<37x10xf32> {
  %e = gk.exp %x : tensor<37x10xf32>
  %m = gk.reduce max %e axes [1] : tensor<37x10xf32> -> tensor<37x1xf32>
  %b = gk.broadcast_to %m : tensor<37x1xf32> -> tensor<37x10xf32>
  %y = gk.sub %e, %b : tensor<37x10xf32>
  return %y : tensor<37x10xf32>
}

// CHECK: @values_wait_in_the_output_run{{.*}}schedule = "row"
// PLAN-LABEL: @values_wait_in_the_output(
// PLAN: [#gk.row<{{[^>]*}}batch = 1, {{[^>]*}}keep = true,
func.func @values_wait_in_the_output(%x: tensor<5x1030xf32>) -> tensor<5x1030xf32> {
  %e = gk.exp %x : tensor<5x1030xf32>
  %m = gk.reduce max %e axes [1] : tensor<5x1030xf32> -> tensor<5x1xf32>
  %b = gk.broadcast_to %m : tensor<5x1xf32> -> tensor<5x1030xf32>
  %y = gk.sub %e, %b : tensor<5x1030xf32>
  return %y : tensor<5x1030xf32>
}

// CHECK: @alternating_axes_run{{.*}}schedule = "row"
// PLAN-LABEL: @alternating_axes(
// PLAN: [#gk.row<order = [0, 1, 2], {{[^>]*}}streams = 16,
func.func @alternating_axes(%x: tensor<35x19x49xf32>) -> tensor<1x19x1xf32> {
  %y = gk.reduce sum %x axes [0, 2] : tensor<35x19x49xf32> -> tensor<1x19x1xf32>
  return %y : tensor<1x19x1xf32>
}

// CHECK: @rows_of_three_run{{.*}}schedule = "column"
// PLAN-LABEL: @rows_of_three(
// PLAN: [#gk.column<{{[^>]*}}vector_axes = 1,
func.func @rows_of_three(%x: tensor<101x3xf32>) -> tensor<101x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<101x3xf32> -> tensor<101x1xf32>
  return %y : tensor<101x1xf32>
}

// CHECK: @wide_columns_run{{.*}}schedule = "column"
// PLAN-LABEL: @wide_columns(
// PLAN: [#gk.column<{{[^>]*}}batch = 1024, {{[^>]*}}streams = 16,
func.func @wide_columns(%x: tensor<37x1100xf32>) -> tensor<1x1100xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<37x1100xf32> -> tensor<1x1100xf32>
  return %y : tensor<1x1100xf32>
}

// CHECK: @three_columns_run{{.*}}schedule = "column"
// PLAN-LABEL: @three_columns(
// PLAN: [#gk.column<{{[^>]*}}vector_axes = 2,
func.func @three_columns(%x: tensor<1001x3xf32>) -> tensor<1x3xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<1001x3xf32> -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// CHECK: @sweeps_over_columns_run{{.*}}schedule = "column"
// PLAN-LABEL: @sweeps_over_columns(
// PLAN: [#gk.column<{{[^>]*}}batch = 128, {{[^>]*}}keep = true,
func.func @sweeps_over_columns(%x: tensor<2x21x150xf32>) -> tensor<2x21x150xf32> {
  %e = gk.exp %x : tensor<2x21x150xf32>
  %m = gk.reduce max %e axes [1] : tensor<2x21x150xf32> -> tensor<2x1x150xf32>
  %b = gk.broadcast_to %m : tensor<2x1x150xf32> -> tensor<2x21x150xf32>
  %y = gk.sub %e, %b : tensor<2x21x150xf32>
  return %y : tensor<2x21x150xf32>
}

// CHECK: @one_sum_run{{.*}}schedule = "split, row"
// PLAN-LABEL: @one_sum(
// PLAN: [#gk.split<chunk = 16384, partial = [#gk.row<
func.func @one_sum(%x: tensor<70001xf32>) -> tensor<1xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<70001xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK: @long_columns_run{{.*}}schedule = "split, column"
// PLAN-LABEL: @long_columns(
// PLAN: [#gk.split<chunk = 256, partial = [#gk.column<
func.func @long_columns(%x: tensor<700x100xf32>) -> tensor<1x100xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<700x100xf32> -> tensor<1x100xf32>
  return %y : tensor<1x100xf32>
}

// CHECK: @sweeps_over_one_long_row_run{{.*}}schedule = "split, row, map"
// PLAN-LABEL: @sweeps_over_one_long_row(
// PLAN: [#gk.split<chunk = 16384, {{.*}}finish = #gk.map<
func.func @sweeps_over_one_long_row(%x: tensor<70001xf32>) -> tensor<70001xf32> {
  %e = gk.exp %x : tensor<70001xf32>
  %m = gk.reduce max %e axes [0] : tensor<70001xf32> -> tensor<1xf32>
  %b = gk.broadcast_to %m : tensor<1xf32> -> tensor<70001xf32>
  %y = gk.sub %e, %b : tensor<70001xf32>
  return %y : tensor<70001xf32>
}

// CHECK: @strided_padding_run{{.*}}schedule = "column"
// PLAN-LABEL: @strided_padding(
// PLAN: [#gk.column<
func.func @strided_padding(%x: tensor<3x70xf32>, %p: tensor<f32>) -> tensor<3x35x1xf32> {
  %padded = gk.pad %x with %p low [0, 1] high [0, 1]
      : tensor<3x70xf32>, tensor<f32> -> tensor<3x72xf32>
  %w = gk.windows %padded axis 1 size 3 stride 2 dilation 1
      : tensor<3x72xf32> -> tensor<3x35x3xf32>
  %y = gk.reduce max %w axes [2] : tensor<3x35x3xf32> -> tensor<3x35x1xf32>
  return %y : tensor<3x35x1xf32>
}

// CHECK: @running_sums_run{{.*}}schedule = "scan"
// PLAN-LABEL: @running_sums(
// PLAN: [#gk.scan<order = [0, 1], lanes = 16,
func.func @running_sums(%x: tensor<5x37xi32>) -> tensor<5x37xi32> {
  %y = gk.scan sum %x axis 1 : tensor<5x37xi32>
  return %y : tensor<5x37xi32>
}

// CHECK: @rows_by_index_run{{.*}}schedule = "map, scatter"
// PLAN-LABEL: @rows_by_index(
// PLAN: #gk.scatter<{{[^>]*}}wide_rows = none>
func.func @rows_by_index(%x: tensor<7x70xf32>, %i: tensor<30xi32>, %u: tensor<30x70xf32>)
    -> tensor<7x70xf32> {
  %y = gk.scatter sum %x, %i, %u : tensor<7x70xf32>, tensor<30xi32>, tensor<30x70xf32>
  return %y : tensor<7x70xf32>
}

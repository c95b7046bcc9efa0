// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s

// CHECK-LABEL: @inner_axis_makes_rows
// CHECK: [#gk.row<order = [0, 1], lanes = 32, vector_axes = 1, overlap_tail = true, batch = 16, block = 512, unit = 2048, prefetch = never>]
func.func @inner_axis_makes_rows(%x: tensor<99x1000xf32>) -> tensor<99x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<99x1000xf32> -> tensor<99x1xf32>
  return %y : tensor<99x1xf32>
}

// CHECK-LABEL: @long_rows_have_short_blocks
// CHECK: #gk.row<{{.*}}batch = 1, block = 64, {{.*}}prefetch = always,
func.func @long_rows_have_short_blocks(%x: tensor<99x16385xf32>) -> tensor<99x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<99x16385xf32> -> tensor<99x1xf32>
  return %y : tensor<99x1xf32>
}

// CHECK-LABEL: @batch_of_several_passes_fits_the_cache
// CHECK: #gk.row<{{.*}}batch = 2, block = 512, keep = true, {{.*}}prefetch_batch = never>
func.func @batch_of_several_passes_fits_the_cache(%x: tensor<99x1000xf32>) -> tensor<99x1000xf32> {
  %y = gk.softmax %x axes [1] : tensor<99x1000xf32>
  return %y : tensor<99x1000xf32>
}

// CHECK-LABEL: @long_pass_prefetches_the_next_batch
// CHECK: #gk.row<{{.*}}prefetch_batch = always>
func.func @long_pass_prefetches_the_next_batch(%x: tensor<999x1000xf32>) -> tensor<999x1000xf32> {
  %y = gk.softmax %x axes [1] : tensor<999x1000xf32>
  return %y : tensor<999x1000xf32>
}

// CHECK-LABEL: @open_rows_size_their_batch_in_each_call
// CHECK: [#gk.row<{{.*}}batch = 16, batch_points = 32768, block = 64, short_terms = 512,
// CHECK-SAME: prefetch = from 1048576,
func.func @open_rows_size_their_batch_in_each_call(%x: tensor<99x?xf32>) -> tensor<99x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<99x?xf32> -> tensor<99x1xf32>
  return %y : tensor<99x1xf32>
}

// CHECK-LABEL: @interleaved_rows_make_eight_batches
// CHECK: #gk.row<order = [0, 1, 2], {{.*}}batch = 5, block = 512, streams = 16,
func.func @interleaved_rows_make_eight_batches(%x: tensor<35x40x49xf32>) -> tensor<1x40x1xf32> {
  %y = gk.reduce sum %x axes [0, 2] : tensor<35x40x49xf32> -> tensor<1x40x1xf32>
  return %y : tensor<1x40x1xf32>
}

// CHECK-LABEL: @also_if_their_count_is_unknown
// CHECK: #gk.row<{{.*}}batch = 16, least_batches = 8,
func.func @also_if_their_count_is_unknown(%x: tensor<35x?x49xf32>) -> tensor<1x?x1xf32> {
  %y = gk.reduce sum %x axes [0, 2] : tensor<35x?x49xf32> -> tensor<1x?x1xf32>
  return %y : tensor<1x?x1xf32>
}

// CHECK-LABEL: @outer_axis_makes_columns
// CHECK: [#gk.column<order = [0, 1], lanes = 32, vector_axes = 1, overlap_tail = true, batch = 1024, block = 512, streams = 16, unit = 2048>]
func.func @outer_axis_makes_columns(%x: tensor<37x1100xf32>) -> tensor<1x1100xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<37x1100xf32> -> tensor<1x1100xf32>
  return %y : tensor<1x1100xf32>
}

// CHECK-LABEL: @rows_of_three_are_columns_too
// CHECK: [#gk.column<{{.*}}vector_axes = 1,
func.func @rows_of_three_are_columns_too(%x: tensor<101x3xf32>) -> tensor<101x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<101x3xf32> -> tensor<101x1xf32>
  return %y : tensor<101x1xf32>
}

// CHECK-LABEL: @few_columns_share_a_vector
// CHECK: [#gk.column<{{.*}}vector_axes = 2,
func.func @few_columns_share_a_vector(%x: tensor<1001x3xf32>) -> tensor<1x3xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<1001x3xf32> -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// CHECK-LABEL: @columns_of_several_passes_fit_the_cache
// CHECK: [#gk.column<{{.*}}batch = 256,
func.func @columns_of_several_passes_fit_the_cache(%x: tensor<8x2000xf32>) -> tensor<8x2000xf32> {
  %y = gk.softmax %x axes [0] : tensor<8x2000xf32>
  return %y : tensor<8x2000xf32>
}

// CHECK-LABEL: @fifteen_long_rows_are_split
// CHECK: [#gk.split<chunk = 16384, partial = [#gk.row<order = [0, 1, 2], {{[^>]*}}>], combine = [#gk.column<{{[^>]*}}>]>]
func.func @fifteen_long_rows_are_split(%x: tensor<15x32768xf32>) -> tensor<15x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<15x32768xf32> -> tensor<15x1xf32>
  return %y : tensor<15x1xf32>
}

// CHECK-LABEL: @sixteen_are_not
// CHECK: [#gk.row<
func.func @sixteen_are_not(%x: tensor<16x32768xf32>) -> tensor<16x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<16x32768xf32> -> tensor<16x1xf32>
  return %y : tensor<16x1xf32>
}

// CHECK-LABEL: @nor_are_shorter_ones
// CHECK: [#gk.row<
func.func @nor_are_shorter_ones(%x: tensor<15x32767xf32>) -> tensor<15x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<15x32767xf32> -> tensor<15x1xf32>
  return %y : tensor<15x1xf32>
}

// CHECK-LABEL: @longer_rows_have_longer_chunks
// CHECK: [#gk.split<chunk = 65536,
func.func @longer_rows_have_longer_chunks(%x: tensor<9000000xf32>) -> tensor<1xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<9000000xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @columns_are_split
// CHECK: [#gk.split<chunk = 256, partial = [#gk.column<
func.func @columns_are_split(%x: tensor<700x100xf32>) -> tensor<1x100xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<700x100xf32> -> tensor<1x100xf32>
  return %y : tensor<1x100xf32>
}

// CHECK-LABEL: @each_pass_of_one_row_is_split
// CHECK: partial = [#gk.row<{{[^>]*}}>, #gk.row<{{[^>]*}}>], combine = [#gk.row<{{[^>]*}}>, #gk.row<{{[^>]*}}>], finish = #gk.map<
func.func @each_pass_of_one_row_is_split(%x: tensor<70001xf32>) -> tensor<70001xf32> {
  %y = gk.softmax %x axes [0] : tensor<70001xf32>
  return %y : tensor<70001xf32>
}

// CHECK-LABEL: @versions_of_rows
// CHECK:      #gk.versions<
// CHECK-NEXT:   when results in [1, 15] and terms in [32768, inf] use #gk.split<
// CHECK-NEXT:   otherwise #gk.row<
func.func @versions_of_rows(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// CHECK-LABEL: @versions_of_several_passes
// CHECK:      #gk.versions<
// CHECK-NEXT:   when results = 1 and terms in [32768, inf] use #gk.split<
// CHECK-NEXT:   otherwise #gk.row<
func.func @versions_of_several_passes(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.softmax %x axes [1] : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @versions_of_columns
// CHECK:      #gk.versions<
// CHECK-NEXT:   when column_groups in [1, 15] and terms in [128, inf] use #gk.split<chunk = 64,
// CHECK-NEXT:   when terms = 1 use #gk.map<
// CHECK-NEXT:   otherwise #gk.column<{{.*}}short_terms = 32,
func.func @versions_of_columns(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  return %y : tensor<1x?xf32>
}

// CHECK-LABEL: @static_sizes_settle_a_condition
// CHECK: when terms in [32768, inf] use #gk.split<
func.func @static_sizes_settle_a_condition(%x: tensor<3x?xf32>) -> tensor<3x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<3x?xf32> -> tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @or_rule_a_version_out
// CHECK: [#gk.row<
func.func @or_rule_a_version_out(%x: tensor<?x16x?xf32>) -> tensor<?x16x1xf32> {
  %y = gk.reduce sum %x axes [2] : tensor<?x16x?xf32> -> tensor<?x16x1xf32>
  return %y : tensor<?x16x1xf32>
}

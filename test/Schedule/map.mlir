// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=AVX512

// CHECK-LABEL: @short_body_takes_four_registers
// CHECK: #gk.map<order = [0], lanes = 32, vector_axes = 1, overlap_tail = true, unit = 8192, prefetch = never>
// AVX512-LABEL: @short_body_takes_four_registers
// AVX512: #gk.map<order = [0], lanes = 64, vector_axes = 1, overlap_tail = false,
func.func @short_body_takes_four_registers(%x: tensor<10x100xf32>) -> tensor<10x100xf32> {
  %y = gk.neg %x : tensor<10x100xf32>
  return %y : tensor<10x100xf32>
}

// CHECK-LABEL: @long_body_takes_one_register_and_small_units
// CHECK: #gk.map<{{.*}}lanes = 4, {{.*}}unit = 1024,
func.func @long_body_takes_one_register_and_small_units(%x: tensor<999xf64>) -> tensor<999xf64> {
  %s = gk.sin %x : tensor<999xf64>
  %y = gk.exp %s : tensor<999xf64>
  return %y : tensor<999xf64>
}

// CHECK-LABEL: @rows_that_fill_registers_share_no_vector
// CHECK: #gk.map<order = [0, 1], lanes = 32, vector_axes = 1,
func.func @rows_that_fill_registers_share_no_vector(%x: tensor<99x1xf32>) -> tensor<99x8xf32> {
  %y = gk.broadcast_to %x : tensor<99x1xf32> -> tensor<99x8xf32>
  return %y : tensor<99x8xf32>
}

// CHECK-LABEL: @rows_of_three_share_a_vector
// CHECK: #gk.map<order = [0, 1], lanes = 32, vector_axes = 2,
func.func @rows_of_three_share_a_vector(%x: tensor<99x1xf32>) -> tensor<99x3xf32> {
  %y = gk.broadcast_to %x : tensor<99x1xf32> -> tensor<99x3xf32>
  return %y : tensor<99x3xf32>
}

// CHECK-LABEL: @one_megabyte_is_prefetched
// CHECK: prefetch = always, prefetch_bytes = 2048>
func.func @one_megabyte_is_prefetched(%x: tensor<131072xf32>) -> tensor<131072xf32> {
  %y = gk.neg %x : tensor<131072xf32>
  return %y : tensor<131072xf32>
}

// CHECK-LABEL: @less_is_not
// CHECK: prefetch = never>
func.func @less_is_not(%x: tensor<131071xf32>) -> tensor<131071xf32> {
  %y = gk.neg %x : tensor<131071xf32>
  return %y : tensor<131071xf32>
}

// CHECK-LABEL: @short_body_tests_its_size
// CHECK: prefetch = from 1048576,
func.func @short_body_tests_its_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.neg %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @long_body_always_prefetches
// CHECK: prefetch = always,
func.func @long_body_always_prefetches(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @concat_has_a_nest_for_each_operand
// CHECK: gk.schedule = [#gk.map<{{[^>]*}}>, #gk.map<{{[^>]*}}>]
func.func @concat_has_a_nest_for_each_operand(%a: tensor<5xf32>, %b: tensor<9xf32>)
    -> tensor<14xf32> {
  %y = gk.concat %a, %b axis 0 : tensor<5xf32>, tensor<9xf32> -> tensor<14xf32>
  return %y : tensor<14xf32>
}

// CHECK-LABEL: @transpose_is_tiled
// CHECK: [#gk.tile<order = [0, 1, 2], lanes = 32, row_axis = 0, rows = 64, columns = 64, unit = 4096, prefetch = never>]
func.func @transpose_is_tiled(%x: tensor<90x2x80xf32>) -> tensor<80x2x90xf32> {
  %y = gk.transpose %x permutation [2, 1, 0] : tensor<90x2x80xf32> -> tensor<80x2x90xf32>
  return %y : tensor<80x2x90xf32>
}

// CHECK-LABEL: @few_rows_make_long_tiles
// CHECK: #gk.tile<{{.*}}rows = 16, columns = 256,
func.func @few_rows_make_long_tiles(%x: tensor<900x10xf32>) -> tensor<10x900xf32> {
  %y = gk.transpose %x permutation [1, 0] : tensor<900x10xf32> -> tensor<10x900xf32>
  return %y : tensor<10x900xf32>
}

// CHECK-LABEL: @side_of_one_leaves_a_map
// CHECK:      #gk.versions<
// CHECK-NEXT:   when columns = 1 use #gk.map<order = [0],
// CHECK-NEXT:   when rows = 1 use #gk.map<order = [0],
// CHECK-NEXT:   otherwise #gk.tile<{{.*}}prefetch = from 1048576>
func.func @side_of_one_leaves_a_map(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.transpose %x permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @static_side_has_no_version
// CHECK:      #gk.versions<
// CHECK-NEXT:   when columns = 1 use #gk.map<
// CHECK-NEXT:   otherwise #gk.tile<
func.func @static_side_has_no_version(%x: tensor<?x70xf32>) -> tensor<70x?xf32> {
  %y = gk.transpose %x permutation [1, 0] : tensor<?x70xf32> -> tensor<70x?xf32>
  return %y : tensor<70x?xf32>
}

// CHECK-LABEL: @kernels_in_regions_are_scheduled_too
// CHECK: scf.if
// CHECK: gk.schedule = [#gk.map<
func.func @kernels_in_regions_are_scheduled_too(%x: tensor<?xf32>, %negates: i1) -> tensor<?xf32> {
  %y = scf.if %negates -> tensor<?xf32> {
    %n = gk.neg %x : tensor<?xf32>
    scf.yield %n : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

// DEFINE: %{schedule} = gk-opt %s --gk-expand --gk-fuse --mlir-print-local-scope --gk-schedule
// RUN: %{schedule}="cpu=haswell triple=x86_64-linux-gnu" | FileCheck %s --check-prefixes=ALL,CHECK
// RUN: %{schedule}="cpu=x86-64-v2 triple=x86_64-linux-gnu" | FileCheck %s --check-prefixes=ALL,SSE
// RUN: %{schedule}="cpu=znver4 triple=x86_64-linux-gnu" | FileCheck %s --check-prefixes=ALL,SMALL
// RUN: %{schedule}="cpu=sapphirerapids triple=x86_64-linux-gnu" | FileCheck %s --check-prefixes=ALL,LARGE
// RUN: %{schedule}="cpu=neoverse-n1 triple=aarch64-linux-gnu" | FileCheck %s --check-prefixes=ALL,NEON

// ALL-LABEL: @the_machine_picks_the_microkernel_and_its_tile
// CHECK: #gk.contraction<microkernel = avx2_f32, panel_factor = rhs, panels = copied, tiles = [6x16], block_rows = 192, block_terms = 512>
// SSE:   microkernel = basic_f32, {{.*}} tiles = [6x8]
// LARGE: microkernel = avx512_f32, {{.*}} tiles = [6x64]
// NEON:  microkernel = neon_f32, {{.*}} tiles = [6x16]
func.func @the_machine_picks_the_microkernel_and_its_tile(%a: tensor<600x900xf32>, %b: tensor<900x640xf32>)
    -> tensor<600x640xf32> {
  %y = gk.matmul %a, %b : tensor<600x900xf32>, tensor<900x640xf32> -> tensor<600x640xf32>
  return %y : tensor<600x640xf32>
}

// These two have the same microkernel, and second-level caches of 1 MB and 2 MB.
// ALL-LABEL: @blocks_follow_the_second_cache
// SMALL: tiles = [6x32], block_rows = 192, block_terms = 384>
// LARGE: tiles = [6x32], block_rows = 192, block_terms = 512>
func.func @blocks_follow_the_second_cache(%a: tensor<600x900xf64>, %b: tensor<900x640xf64>)
    -> tensor<600x640xf64> {
  %y = gk.matmul %a, %b : tensor<600x900xf64>, tensor<900x640xf64> -> tensor<600x640xf64>
  return %y : tensor<600x640xf64>
}

// Its blocks follow the first cache, which is 32 KB and 64 KB.
// ALL-LABEL: @few_rows_read_panels_in_place
// CHECK: panels = in_place, tiles = [5x16], block_rows = 16, block_columns = 1024, block_terms = 16>
// NEON:  panels = in_place, tiles = [5x16], block_rows = 16, block_columns = 2048, block_terms = 16>
func.func @few_rows_read_panels_in_place(%a: tensor<5x90xf32>, %b: tensor<90x640xf32>) -> tensor<5x640xf32> {
  %y = gk.matmul %a, %b : tensor<5x90xf32>, tensor<90x640xf32> -> tensor<5x640xf32>
  return %y : tensor<5x640xf32>
}

// ALL-LABEL: @few_columns_make_panels_of_the_left_factor
// CHECK: panel_factor = lhs, panels = copied, tiles = [2x16]
func.func @few_columns_make_panels_of_the_left_factor(%a: tensor<640x900xf32>, %b: tensor<900x2xf32>)
    -> tensor<640x2xf32> {
  %y = gk.matmul %a, %b : tensor<640x900xf32>, tensor<900x2xf32> -> tensor<640x2xf32>
  return %y : tensor<640x2xf32>
}

// ALL-LABEL: @tiles_waste_little
// CHECK: tiles = [7x8]
func.func @tiles_waste_little(%a: tensor<21x90xf32>, %b: tensor<90x24xf32>) -> tensor<21x24xf32> {
  %y = gk.matmul %a, %b : tensor<21x90xf32>, tensor<90x24xf32> -> tensor<21x24xf32>
  return %y : tensor<21x24xf32>
}

// ALL-LABEL: @a_constant_is_packed_and_has_no_versions
// CHECK: gk.schedule = [#gk.contraction<microkernel = avx2_f32, panel_factor = rhs, panels = packed, tiles = [8x8, 6x8, 4x8, 3x8, 2x8]
func.func @a_constant_is_packed_and_has_no_versions(%x: tensor<?x1xf32>) -> tensor<?x8xf32> {
  %w = gk.constant dense<[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]]> : tensor<1x8xf32>
  %y = gk.matmul %x, %w : tensor<?x1xf32>, tensor<1x8xf32> -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// ALL-LABEL: @dynamic_sizes_have_versions
// CHECK:      #gk.versions<
// CHECK:      when columns = 1 use
// CHECK:      when rows = 1 use
// CHECK:      when terms in [1, 16384] and rows in [1, 16] and columns in [128, inf] use #gk.contraction<{{[^>]*}}panels = in_place, tiles = [6x16, 4x16, 3x16, 2x16],
// CHECK:      otherwise #gk.contraction<{{[^>]*}}panels = copied, tiles = [6x16, 4x16, 3x16, 2x16, 8x8, 6x8, 4x8, 3x8, 2x8],
func.func @dynamic_sizes_have_versions(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// ALL-LABEL: @rows_that_fill_registers_become_the_panels
// CHECK: when rows in [7, 8] or [13, 16] use #gk.contraction<{{[^>]*}}panel_factor = lhs
// CHECK: otherwise #gk.contraction<{{[^>]*}}panel_factor = rhs
func.func @rows_that_fill_registers_become_the_panels(%a: tensor<?x64xf32>, %b: tensor<512x64xf32>)
    -> tensor<?x512xf32> {
  %t = gk.transpose %b permutation [1, 0] : tensor<512x64xf32> -> tensor<64x512xf32>
  %y = gk.matmul %a, %t : tensor<?x64xf32>, tensor<64x512xf32> -> tensor<?x512xf32>
  return %y : tensor<?x512xf32>
}

// ALL-LABEL: @a_vector_needs_no_panels
// CHECK: gk.schedule = [#gk.row<
func.func @a_vector_needs_no_panels(%a: tensor<64x90xf32>, %b: tensor<90x1xf32>) -> tensor<64x1xf32> {
  %y = gk.matmul %a, %b : tensor<64x90xf32>, tensor<90x1xf32> -> tensor<64x1xf32>
  return %y : tensor<64x1xf32>
}

// ALL-LABEL: @halves_accumulate_in_f32
// CHECK: microkernel = avx2_f32, {{.*}} widen_lhs = #gk.map<{{.*}}>, widen_rhs = #gk.map<
func.func @halves_accumulate_in_f32(%a: tensor<60x90xbf16>, %b: tensor<90x64xbf16>) -> tensor<60x64xbf16> {
  %y = gk.matmul %a, %b : tensor<60x90xbf16>, tensor<90x64xbf16> -> tensor<60x64xbf16>
  return %y : tensor<60x64xbf16>
}

// One kernel, whose operands are the 8-bit tensors.
// ALL-LABEL: @bytes_accumulate_in_i32
// CHECK-NEXT: gk.kernel({{.*}}microkernel = avx2_pairs, {{.*}} (tensor<60x90xui8>, tensor<90x64xi8>) -> tensor<60x64xi32>
// NEON-NEXT:  gk.kernel({{.*}}microkernel = neon_i16_i32,
func.func @bytes_accumulate_in_i32(%a: tensor<60x90xui8>, %b: tensor<90x64xi8>) -> tensor<60x64xi32> {
  %x = gk.cast %a : tensor<60x90xui8> -> tensor<60x90xi32>
  %w = gk.cast %b : tensor<90x64xi8> -> tensor<90x64xi32>
  %y = gk.matmul %x, %w : tensor<60x90xi32>, tensor<90x64xi32> -> tensor<60x64xi32>
  return %y : tensor<60x64xi32>
}

// ALL-LABEL: @wide_factors_need_a_wide_microkernel
// NEON: microkernel = neon_i32,
func.func @wide_factors_need_a_wide_microkernel(%a: tensor<60x90xui16>, %b: tensor<90x64xi8>)
    -> tensor<60x64xi32> {
  %x = gk.cast %a : tensor<60x90xui16> -> tensor<60x90xi32>
  %w = gk.cast %b : tensor<90x64xi8> -> tensor<90x64xi32>
  %y = gk.matmul %x, %w : tensor<60x90xi32>, tensor<90x64xi32> -> tensor<60x64xi32>
  return %y : tensor<60x64xi32>
}

// ALL-LABEL: @a_convolution_is_still_an_op
// CHECK:      gk.kernel({{.*}}#gk.contraction<microkernel = avx2_f32, panel_factor = lhs
// CHECK-NEXT: ^bb0
// CHECK-NEXT: gk.convolve
// CHECK-NEXT: gk.yield
func.func @a_convolution_is_still_an_op(%x: tensor<1x32x9x9xf32>, %w: tensor<64x32x3x3xf32>)
    -> tensor<1x64x7x7xf32> {
  %y = gk.conv %x, %w strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<1x32x9x9xf32>, tensor<64x32x3x3xf32> -> tensor<1x64x7x7xf32>
  return %y : tensor<1x64x7x7xf32>
}

// ALL-LABEL: @given_fields_stay_and_the_rest_suit_them
// ALL: #gk.contraction<microkernel = basic_f32, panel_factor = lhs, panels = copied, tiles = [6x8], block_rows = 192, block_terms = 7>
func.func @given_fields_stay_and_the_rest_suit_them(%a: tensor<64x90xf32>, %b: tensor<90x60xf32>)
    -> tensor<64x60xf32> {
  %r = gk.kernel(%a, %b) {gk.schedule = [#gk.contraction<microkernel = basic_f32, panel_factor = lhs, block_terms = 7>]}
      : (tensor<64x90xf32>, tensor<90x60xf32>) -> tensor<64x60xf32> {
  ^bb0(%x: tensor<64x90xf32>, %w: tensor<90x60xf32>):
    %y = gk.matmul %x, %w : tensor<64x90xf32>, tensor<90x60xf32> -> tensor<64x60xf32>
    gk.yield %y : tensor<64x60xf32>
  }
  return %r : tensor<64x60xf32>
}

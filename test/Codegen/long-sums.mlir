// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=PLAN

// Sums and products of many terms neither drift nor stall. Functions that return a slice return
// the last results of a scan.

// CALL: 0.1 -> 20000
// PLAN-LABEL: @scan_of_a_row(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_a_row(%x: tensor<200000xf32>) -> tensor<1xf32> {
  %y = gk.scan sum %x axis 0 : tensor<200000xf32>
  %last = gk.slice %y starts [199999] steps [1] : tensor<200000xf32> -> tensor<1xf32>
  return %last : tensor<1xf32>
}

// CALL: 0.1 -> 20000
// PLAN-LABEL: @scan_of_columns(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_columns(%x: tensor<200000x3xf32>) -> tensor<1x3xf32> {
  %y = gk.scan sum %x axis 0 : tensor<200000x3xf32>
  %last = gk.slice %y starts [199999, 0] steps [1, 1] : tensor<200000x3xf32> -> tensor<1x3xf32>
  return %last : tensor<1x3xf32>
}

// CALL: 0.1 in (2, 200003) -> 20000
// PLAN-LABEL: @scan_of_dynamic_rows(
// PLAN: when terms in [0, 32] use #gk.scan<{{[^>]*}}wide_total = false,
// PLAN-NEXT: otherwise #gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_dynamic_rows(%x: tensor<?x?xf32>) -> tensor<1x1xf32> {
  %y = gk.scan sum %x axis 1 : tensor<?x?xf32>
  %last = gk.slice %y starts [1, 199999] steps [1, 1] : tensor<?x?xf32> -> tensor<1x1xf32>
  return %last : tensor<1x1xf32>
}

// CALL: 0.1 in (200000, 3) -> 20000
// PLAN-LABEL: @scan_of_dynamic_columns(
// PLAN: when terms in [0, 32] use #gk.scan<{{[^>]*}}wide_total = false,
// PLAN-NEXT: otherwise #gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_dynamic_columns(%x: tensor<?x?xf32>) -> tensor<1x1xf32> {
  %y = gk.scan sum %x axis 0 : tensor<?x?xf32>
  %last = gk.slice %y starts [199999, 2] steps [1, 1] : tensor<?x?xf32> -> tensor<1x1xf32>
  return %last : tensor<1x1xf32>
}

// CALL: 0.1 -> 20000
// PLAN-LABEL: @scan_reversed_and_exclusive(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_reversed_and_exclusive(%x: tensor<200001xf32>) -> tensor<1xf32> {
  %y = gk.cumsum %x axis 0 exclusive reverse : tensor<200001xf32>
  %last = gk.slice %y starts [0] steps [1] : tensor<200001xf32> -> tensor<1xf32>
  return %last : tensor<1xf32>
}

// 0.1 is 0.09997559 in f16, where 19995.1 rounds to 20000.
// CALL: 0.1 -> 20000
// PLAN-LABEL: @scan_of_f16(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_f16(%x: tensor<200000x2xf16>) -> tensor<1x2xf16> {
  %y = gk.scan sum %x axis 0 : tensor<200000x2xf16>
  %last = gk.slice %y starts [199999, 0] steps [1, 1] : tensor<200000x2xf16> -> tensor<1x2xf16>
  return %last : tensor<1x2xf16>
}

// 0.1 is 0.10009766 in bf16, where 200195.3 rounds to 200704.
// CALL: 0.1 -> 200704
// PLAN-LABEL: @scan_of_bf16(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_bf16(%x: tensor<2000000x2xbf16>) -> tensor<1x2xbf16> {
  %y = gk.scan sum %x axis 0 : tensor<2000000x2xbf16>
  %last = gk.slice %y starts [1999999, 0] steps [1, 1] : tensor<2000000x2xbf16> -> tensor<1x2xbf16>
  return %last : tensor<1x2xbf16>
}

// CALL: 0.1 -> 20000
// CALL: 1, inf, 199998*1 -> inf
// CALL: 1e308 -> inf
// PLAN-LABEL: @scan_of_an_f64_row(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_an_f64_row(%x: tensor<200000xf64>) -> tensor<1xf64> attributes {case.large} {
  %y = gk.scan sum %x axis 0 : tensor<200000xf64>
  %last = gk.slice %y starts [199999] steps [1] : tensor<200000xf64> -> tensor<1xf64>
  return %last : tensor<1xf64>
}

// CALL: 0.1 -> 20000
// CALL: -inf -> -inf
// CALL: -0.0 -> -0.0
// PLAN-LABEL: @scan_of_f64_columns(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @scan_of_f64_columns(%x: tensor<200000x2xf64>)
    -> tensor<1x2xf64> attributes {case.large} {
  %y = gk.scan sum %x axis 0 : tensor<200000x2xf64>
  %last = gk.slice %y starts [199999, 0] steps [1, 1] : tensor<200000x2xf64> -> tensor<1x2xf64>
  return %last : tensor<1x2xf64>
}

// (1 + 2^-16)^200000.
// CALL: 1.0000152587890625 ~> 21.152001
// PLAN-LABEL: @running_product(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @running_product(%x: tensor<200000xf32>) -> tensor<1xf32> {
  %y = gk.scan product %x axis 0 : tensor<200000xf32>
  %last = gk.slice %y starts [199999] steps [1] : tensor<200000xf32> -> tensor<1xf32>
  return %last : tensor<1xf32>
}

// CALL: 1.0000152587890625 in (200000, 1) ~> 21.152001 in (1, 1)
// CALL: 1.0000152587890625 in (200000, 3) ~> 21.152001 in (1, 3)
// CALL: 1e30, 1e30, 1e-30, 1e-30 in (4, 1) ~> 1 in (1, 1)
// PLAN-LABEL: @products_of_columns(
// PLAN: otherwise #gk.column<
func.func @products_of_columns(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %y = gk.reduce product %x axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  return %y : tensor<1x?xf32>
}

// CALL: 1.0000152587890625 ~> 21.152001
// PLAN-LABEL: @products_of_rows(
// PLAN: partial = [#gk.row<
func.func @products_of_rows(%x: tensor<2x200000xf32>) -> tensor<2x1xf32> {
  %y = gk.reduce product %x axes [1] : tensor<2x200000xf32> -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CALL: 1e-30, 1e-8, 1e30, 1e30 ~> 1e-30, 1e-38, 1e-8, 1e22
// CALL: 0, 1, 1e30, 1e30 -> 0
// PLAN-LABEL: @only_results_overflow(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = true,
func.func @only_results_overflow(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.scan product %x axis 0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -0.0 -> -0.0
// PLAN-LABEL: @scan_of_negative_zeros(
// PLAN: [#gk.scan<{{[^>]*}}wide_total = false,
func.func @scan_of_negative_zeros(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.scan sum %x axis 0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// A small target is widened as a whole. Of a large one, only the crowded rows are.

// CALL: 0 in (2); 1 in (3000); 1 in (3000) -> 0, 3008 in (2)
// CALL: 0 in (30000); 1 in (3000); 1 in (3000) -> 0, 3008, 29998*0 in (30000)
// PLAN-LABEL: @scatter_of_bf16(
// PLAN: when updates_per_4_rows in [1, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_bf16(%x: tensor<?xbf16>, %ids: tensor<?xi32>, %u: tensor<?xbf16>)
    -> tensor<?xbf16> {
  %y = gk.scatter sum %x, %ids, %u : tensor<?xbf16>, tensor<?xi32>, tensor<?xbf16>
  return %y : tensor<?xbf16>
}

// CALL: 0 in (2); 1 in (3000); 1 in (3000) -> 0, 3000 in (2)
// CALL: 0 in (30000); 1 in (3000); 1 in (3000) -> 0, 3000, 29998*0 in (30000)
// PLAN-LABEL: @scatter_of_f16(
// PLAN: when updates_per_4_rows in [1, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_f16(%x: tensor<?xf16>, %ids: tensor<?xi32>, %u: tensor<?xf16>)
    -> tensor<?xf16> {
  %y = gk.scatter sum %x, %ids, %u : tensor<?xf16>, tensor<?xi32>, tensor<?xf16>
  return %y : tensor<?xf16>
}

// Rounding to f32 first would leave a tie, and so 256.
// CALL: 256; 0; 1, 0.00000095367431640625 -> 258
// PLAN-LABEL: @scatter_rounds_once(
// PLAN: wide_rows = all>]
func.func @scatter_rounds_once(%x: tensor<1xbf16>, %ids: tensor<2xi32>, %u: tensor<2xbf16>)
    -> tensor<1xbf16> {
  %y = gk.scatter sum %x, %ids, %u : tensor<1xbf16>, tensor<2xi32>, tensor<2xbf16>
  return %y : tensor<1xbf16>
}

// (1 + 2^-7)^100 is 2.1776.
// CALL: 1 in (1); 0 in (100); 1.0078125 in (100) -> 2.171875 in (1)
// CALL: 1 in (900); 0 in (100); 1.0078125 in (100) -> 2.171875, 899*1 in (900)
// PLAN-LABEL: @scatter_of_products(
// PLAN: when updates_per_4_rows in [1, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_products(%x: tensor<?xbf16>, %ids: tensor<?xi32>, %u: tensor<?xbf16>)
    -> tensor<?xbf16> {
  %y = gk.scatter product %x, %ids, %u : tensor<?xbf16>, tensor<?xi32>, tensor<?xbf16>
  return %y : tensor<?xbf16>
}

// CALL: 0 in (2); 1 in (200000); 0.1 in (200000) -> 0, 20000 in (2)
// CALL: 0 in (2000000); 0 in (200000); 0.1 in (200000) -> 20000, 1999999*0 in (2000000)
// CALL: -0.0 in (3); 0, 0, 1, 1 in (4); -0.0, -0.0, inf, 1 in (4) -> -0.0, inf, -0.0 in (3)
// CALL: -0.0 in (40); 0, 0, 1, 1 in (4); -0.0, -0.0, inf, 1 in (4) -> -0.0, inf, 38*-0.0 in (40)
// CALL: 7 in (3); [] in (0); [] in (0) -> 7 in (3)
// PLAN-LABEL: @scatter_of_f32(
// PLAN: when updates_per_4_rows in [4, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_f32(%x: tensor<?xf32>, %ids: tensor<?xi32>, %u: tensor<?xf32>)
    -> tensor<?xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<?xf32>, tensor<?xi32>, tensor<?xf32>
  return %y : tensor<?xf32>
}

// CALL: 0 in (2); 1 in (200000); 0.1 in (200000) -> 0, 20000 in (2)
// CALL: 0 in (2000000); 0 in (200000); 0.1 in (200000) -> 20000, 1999999*0 in (2000000)
// CALL: -0.0 in (3); 0, 0, 1, 1 in (4); -0.0, -0.0, inf, 1 in (4) -> -0.0, inf, -0.0 in (3)
// CALL: -0.0 in (40); 0, 0, 1, 1 in (4); -0.0, -0.0, inf, 1 in (4) -> -0.0, inf, 38*-0.0 in (40)
// CALL: 7 in (3); [] in (0); [] in (0) -> 7 in (3)
// PLAN-LABEL: @scatter_of_f64(
// PLAN: when updates_per_4_rows in [16, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_f64(%x: tensor<?xf64>, %ids: tensor<?xi32>, %u: tensor<?xf64>)
    -> tensor<?xf64> attributes {case.large} {
  %y = gk.scatter sum %x, %ids, %u : tensor<?xf64>, tensor<?xi32>, tensor<?xf64>
  return %y : tensor<?xf64>
}

// CALL: 0 in (2, 37); 1 in (20000); 0.1 in (20000, 37) -> 37*0, 37*2000 in (2, 37)
// CALL: 0 in (6000, 37); 0 in (20000); 0.1 in (20000, 37) -> 37*2000, 221963*0 in (6000, 37)
// CALL: random in (9, 70); small in (500); random in (500, 70)
// CALL: random in (200, 70); small in (500); random in (500, 70)
// PLAN-LABEL: @scatter_of_rows(
// PLAN: when updates_per_4_rows in [96, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>
// PLAN-NEXT: otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>
func.func @scatter_of_rows(%x: tensor<?x?xf32>, %ids: tensor<?xi32>, %u: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<?x?xf32>, tensor<?xi32>, tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: small; small
// PLAN-LABEL: @rows_that_collide_in_the_table(
// PLAN: wide_rows = crowded>]
func.func @rows_that_collide_in_the_table(%x: tensor<70000xbf16>, %u: tensor<3x1000xbf16>)
    -> tensor<70000xbf16> {
  %i = gk.iota axis 0 : tensor<3000xi32>
  %square = gk.mul %i, %i : tensor<3000xi32>
  %limit = gk.constant dense<72000> : tensor<3000xi32>
  %ids = gk.rem %square, %limit : tensor<3000xi32>
  %turned = gk.transpose %u permutation [1, 0] : tensor<3x1000xbf16> -> tensor<1000x3xbf16>
  %flat = gk.reshape %turned : tensor<1000x3xbf16> -> tensor<3000xbf16>
  %y = gk.scatter sum %x, %ids, %flat : tensor<70000xbf16>, tensor<3000xi32>, tensor<3000xbf16>
  return %y : tensor<70000xbf16>
}

// Below, every block has the same sum, which is exact. So any error comes of adding the blocks up.

// CALL: 1.00006103515625 -> 65540
// PLAN-LABEL: @column_sums(
// PLAN: [#gk.column<{{[^>]*}}block = 64, streams = 16,
func.func @column_sums(%x: tensor<65536x72xf32>) -> tensor<16x1x72xf32> attributes {case.large} {
  %all = gk.broadcast_to %x : tensor<65536x72xf32> -> tensor<16x65536x72xf32>
  %y = gk.reduce sum %all axes [1] : tensor<16x65536x72xf32> -> tensor<16x1x72xf32>
  return %y : tensor<16x1x72xf32>
}

// CALL: 1.00006103515625 in (16, 65536, 3) -> 65540 in (16, 1, 3)
// CALL: small in (16, 1024, 3)
// CALL: small in (16, 1025, 3)
// CALL: inf in (16, 3000, 3) -> inf in (16, 1, 3)
// CALL: -0.0 in (2, 1, 3) -> 0 in (2, 1, 3)
// CALL: -0.0 in (2, 2, 3) -> 0 in (2, 1, 3)
// PLAN-LABEL: @dynamic_column_sums(
// PLAN: when terms = 1 use #gk.map<
// PLAN-NEXT: otherwise #gk.column<{{[^>]*}}block = 64,
func.func @dynamic_column_sums(%x: tensor<?x?x?xf32>) -> tensor<?x1x?xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<?x?x?xf32> -> tensor<?x1x?xf32>
  return %y : tensor<?x1x?xf32>
}

// CALL: 1.00006103515625 in (2, 2097152); 1 in (2097152, 2) -> 2097280 in (2, 2)
// CALL: 1 in (7, 33000); 2 in (33000, 19) -> 66000 in (7, 19)
// PLAN-LABEL: @long_inner_axis(
func.func @long_inner_axis(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>)
    -> tensor<?x?xf32> attributes {case.large} {
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: 1.000030517578125; 1 -> 16384.5
func.func @unpacked_product(%a: tensor<3x16384xf32>, %b: tensor<16384x131xf32>)
    -> tensor<3x131xf32> attributes {case.large} {
  %y = gk.matmul %a, %b : tensor<3x16384xf32>, tensor<16384x131xf32> -> tensor<3x131xf32>
  return %y : tensor<3x131xf32>
}

// The inner axis is so short that there are very many blocks.
// CALL: 0.1 in (100000, 16, 3) ~> 30000 in (1, 16, 1)
// PLAN-LABEL: @short_blocks(
// PLAN: otherwise #gk.row<{{[^>]*}}streams = 16,
func.func @short_blocks(%x: tensor<?x?x?xf32>) -> tensor<1x?x1xf32> attributes {case.large} {
  %y = gk.reduce sum %x axes [0, 2] : tensor<?x?x?xf32> -> tensor<1x?x1xf32>
  return %y : tensor<1x?x1xf32>
}

// Three columns share a vector, and still no lane adds more than 512 terms in a run.
// CALL: 1.00006103515625 -> 12288.75
// PLAN-LABEL: @few_static_columns(
// PLAN: [#gk.column<{{[^>]*}}vector_axes = 2, {{[^>]*}}block = 512,
func.func @few_static_columns(%x: tensor<12288x3xf32>) -> tensor<1x3xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<12288x3xf32> -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// The products of the chunks are 2^200, 1 and 2^-200.
// CALL: 200*2, 39600*1, 200*0.5 -> 1
// PLAN-LABEL: @product_of_few_chunks(
// PLAN: [#gk.split<chunk = 16384,
func.func @product_of_few_chunks(%x: tensor<40000xf32>) -> tensor<1xf32> {
  %y = gk.reduce product %x axes [0] : tensor<40000xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// Rows of 17 leave lanes idle, so a block of 512 vectors has fewer terms than lanes times 512.
// CALL: 1.000030517578125 ~> 15300.467
// PLAN-LABEL: @rows_that_leave_lanes_idle(
// PLAN: [#gk.row<order = [0, 1, 2], {{[^>]*}}block = 512,
func.func @rows_that_leave_lanes_idle(%x: tensor<900x18xf32>) -> tensor<1x1xf32> {
  %part = gk.slice %x starts [0, 0] steps [1, 1] : tensor<900x18xf32> -> tensor<900x17xf32>
  %y = gk.reduce sum %part axes [0, 1] : tensor<900x17xf32> -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

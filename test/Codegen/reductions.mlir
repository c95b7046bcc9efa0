// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=skylake-avx512 triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s --check-prefix=PLAN

// Reductions, scans and matrix products.

// CALL: [1, -2, 3], [4, 5, -6] -> 2, 3; 4, -10, -18; 5; -2, -6
func.func @combiners(%x: tensor<2x3xi32>)
    -> (tensor<2x1xi32>, tensor<1x3xi32>, tensor<1x1xi32>, tensor<2x1xi32>) {
  %sum = gk.reduce sum %x axes [1] : tensor<2x3xi32> -> tensor<2x1xi32>
  %product = gk.reduce product %x axes [0] : tensor<2x3xi32> -> tensor<1x3xi32>
  %max = gk.reduce max %x axes [0, 1] : tensor<2x3xi32> -> tensor<1x1xi32>
  %min = gk.reduce min %x axes [1] : tensor<2x3xi32> -> tensor<2x1xi32>
  return %sum, %product, %max, %min
      : tensor<2x1xi32>, tensor<1x3xi32>, tensor<1x1xi32>, tensor<2x1xi32>
}

// CALL: [0, 0], [0, 1], [1, 1] -> 0, 1, 1; 0, 0, 1
func.func @truths(%x: tensor<3x2xi1>) -> (tensor<3x1xi1>, tensor<3x1xi1>) {
  %any = gk.reduce sum %x axes [1] : tensor<3x2xi1> -> tensor<3x1xi1>
  %all = gk.reduce min %x axes [1] : tensor<3x2xi1> -> tensor<3x1xi1>
  return %any, %all : tensor<3x1xi1>, tensor<3x1xi1>
}

// CALL: 1, nan, 2 -> nan
// CALL: nan, 1, 2 -> nan
// CALL: -inf -> -inf
func.func @max_keeps_nan(%x: tensor<3xf32>) -> tensor<1xf32> {
  %y = gk.reduce max %x axes [0] : tensor<3xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CALL: []; [] -> 0, 0; 1, 1; -inf, -inf; 127, 127
func.func @no_elements(%x: tensor<2x0xf32>, %n: tensor<2x0xi8>)
    -> (tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xi8>) {
  %sum = gk.reduce sum %x axes [1] : tensor<2x0xf32> -> tensor<2x1xf32>
  %product = gk.reduce product %x axes [1] : tensor<2x0xf32> -> tensor<2x1xf32>
  %max = gk.reduce max %x axes [1] : tensor<2x0xf32> -> tensor<2x1xf32>
  %min = gk.reduce min %n axes [1] : tensor<2x0xi8> -> tensor<2x1xi8>
  return %sum, %product, %max, %min
      : tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xi8>
}

// CALL: -1, 16*-2; 0 -> -1; 17
// PLAN-LABEL: @spare_lanes_hold_the_identity(
// PLAN: [#gk.row<
func.func @spare_lanes_hold_the_identity(%a: tensor<17xf32>, %b: tensor<17xf32>)
    -> (tensor<1xf32>, tensor<1xf32>) {
  %ones = gk.exp %b : tensor<17xf32>
  %max = gk.reduce max %a axes [0] : tensor<17xf32> -> tensor<1xf32>
  %sum = gk.reduce sum %ones axes [0] : tensor<17xf32> -> tensor<1xf32>
  return %max, %sum : tensor<1xf32>, tensor<1xf32>
}

// CALL: 1 -> 5000, 5000; 10000
// PLAN-LABEL: @f16_accumulates_wider(
// PLAN: [#gk.column<{{[^>]*}}vector_axes = 2,
// PLAN: [#gk.row<
func.func @f16_accumulates_wider(%x: tensor<5000x2xf16>) -> (tensor<1x2xf16>, tensor<1x1xf16>) {
  %columns = gk.reduce sum %x axes [0] : tensor<5000x2xf16> -> tensor<1x2xf16>
  %all = gk.reduce sum %x axes [0, 1] : tensor<5000x2xf16> -> tensor<1x1xf16>
  return %columns, %all : tensor<1x2xf16>, tensor<1x1xf16>
}

// CALL: 1 -> 1000
// PLAN-LABEL: @bf16_accumulates_wider(
func.func @bf16_accumulates_wider(%x: tensor<1000xbf16>) -> tensor<1xbf16> {
  %y = gk.reduce sum %x axes [0] : tensor<1000xbf16> -> tensor<1xbf16>
  return %y : tensor<1xbf16>
}

// CALL: 0.1 ~> 1000000
// PLAN-LABEL: @sum_is_blocked(
// PLAN: [#gk.split<chunk = 65536, partial = [#gk.row<{{[^>]*}}block = 64,
func.func @sum_is_blocked(%x: tensor<10000000xf32>) -> tensor<1xf32> attributes {case.large} {
  %y = gk.reduce sum %x axes [0] : tensor<10000000xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CALL: 1 -> 2e7, 2e7
// PLAN-LABEL: @outer_sum_is_blocked(
// PLAN: partial = [#gk.column<{{[^>]*}}block = 128,
func.func @outer_sum_is_blocked(%x: tensor<20000000x2xi8>)
    -> tensor<1x2xf32> attributes {case.large} {
  %wide = gk.cast %x : tensor<20000000x2xi8> -> tensor<20000000x2xf32>
  %y = gk.reduce sum %wide axes [0] : tensor<20000000x2xf32> -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// CALL: 1 -> 2147516416
// PLAN-LABEL: @counts_pass_two_to_the_31(
func.func @counts_pass_two_to_the_31(%x: tensor<i8>) -> tensor<1x1xi64> attributes {case.large} {
  %many = gk.broadcast_to %x : tensor<i8> -> tensor<65537x32768xi8>
  %wide = gk.cast %many : tensor<65537x32768xi8> -> tensor<65537x32768xi64>
  %y = gk.reduce sum %wide axes [0, 1] : tensor<65537x32768xi64> -> tensor<1x1xi64>
  return %y : tensor<1x1xi64>
}

// Every compiled call is repeated with other divisions of its work, and must give the same bits.
// CALL: random
// PLAN-LABEL: @bits_do_not_depend_on_threads(
// PLAN: [#gk.split<
func.func @bits_do_not_depend_on_threads(%x: tensor<1000000xf32>) -> tensor<1xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<1000000xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CALL: [1, -2, 3], [4, -5, 2] -> [1, -1, 2], [4, -1, 1]; [1, -2, 3], [4, -2, 3]
// PLAN-LABEL: @scans(
// PLAN: [#gk.scan<
// PLAN: [#gk.scan<
func.func @scans(%x: tensor<2x3xi32>) -> (tensor<2x3xi32>, tensor<2x3xi32>) {
  %sum = gk.scan sum %x axis 1 : tensor<2x3xi32>
  %max = gk.scan max %x axis 0 : tensor<2x3xi32>
  return %sum, %max : tensor<2x3xi32>, tensor<2x3xi32>
}

// CALL: [1, 2], [3, 4]; [1, 2, 3, 4], [5, 6, 7, 8] -> [7, 10], [43, 50]
// PLAN-LABEL: @matmul(
func.func @matmul(%a: tensor<2x1x2xf32>, %b: tensor<2x2x2xf32>) -> tensor<2x1x2xf32> {
  %y = gk.matmul %a, %b : tensor<2x1x2xf32>, tensor<2x2x2xf32> -> tensor<2x1x2xf32>
  return %y : tensor<2x1x2xf32>
}

// CALL: 300, 1; 300, 1 -> 90001
func.func @matmul_widens(%a: tensor<1x2xf16>, %b: tensor<2x1xf16>) -> tensor<1x1xf32> {
  %y = gk.matmul %a, %b : tensor<1x2xf16>, tensor<2x1xf16> -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CALL: []; [] -> 0
func.func @matmul_of_no_terms(%a: tensor<2x0xf32>, %b: tensor<0x2xf32>) -> tensor<2x2xf32> {
  %y = gk.matmul %a, %b : tensor<2x0xf32>, tensor<0x2xf32> -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

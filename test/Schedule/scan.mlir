// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s

// CHECK-LABEL: @along_the_lanes_takes_one_register
// CHECK: [#gk.scan<order = [0, 1], lanes = 8, wide_total = true, unit = 4096>]
func.func @along_the_lanes_takes_one_register(%x: tensor<5x33xf32>) -> tensor<5x33xf32> {
  %y = gk.scan sum %x axis 1 : tensor<5x33xf32>
  return %y : tensor<5x33xf32>
}

// CHECK-LABEL: @across_the_lanes_takes_several
// CHECK: [#gk.scan<order = [0, 1], lanes = 32, wide_total = true, unit = 64>]
func.func @across_the_lanes_takes_several(%x: tensor<33x500xf32>) -> tensor<33x500xf32> {
  %y = gk.scan sum %x axis 0 : tensor<33x500xf32>
  return %y : tensor<33x500xf32>
}

// CHECK-LABEL: @short_sum_needs_no_wide_total
// CHECK: [#gk.scan<{{.*}}wide_total = false,
func.func @short_sum_needs_no_wide_total(%x: tensor<5x32xf32>) -> tensor<5x32xf32> {
  %y = gk.scan sum %x axis 1 : tensor<5x32xf32>
  return %y : tensor<5x32xf32>
}

// CHECK-LABEL: @short_product_does
// CHECK: [#gk.scan<{{.*}}wide_total = true,
func.func @short_product_does(%x: tensor<5x?xf32>) -> tensor<5x?xf32> {
  %y = gk.scan product %x axis 1 : tensor<5x?xf32>
  return %y : tensor<5x?xf32>
}

// CHECK-LABEL: @integers_have_none
// CHECK: [#gk.scan<order = [0, 1], lanes = 8, unit = 4096>]
func.func @integers_have_none(%x: tensor<5x?xi32>) -> tensor<5x?xi32> {
  %y = gk.scan sum %x axis 1 : tensor<5x?xi32>
  return %y : tensor<5x?xi32>
}

// CHECK-LABEL: @versions_of_f32
// CHECK:      #gk.versions<
// CHECK-NEXT:   when terms in [0, 32] use #gk.scan<{{.*}}wide_total = false,
// CHECK-NEXT:   otherwise #gk.scan<{{.*}}wide_total = true,
func.func @versions_of_f32(%x: tensor<5x?xf32>) -> tensor<5x?xf32> {
  %y = gk.scan sum %x axis 1 : tensor<5x?xf32>
  return %y : tensor<5x?xf32>
}

// CHECK-LABEL: @versions_of_f16
// CHECK:      #gk.versions<
// CHECK-NEXT:   when terms in [0, 1024] use #gk.scan<{{.*}}wide_total = false,
// CHECK-NEXT:   otherwise #gk.scan<{{.*}}wide_total = true,
func.func @versions_of_f16(%x: tensor<5x?xf16>) -> tensor<5x?xf16> {
  %y = gk.scan sum %x axis 1 : tensor<5x?xf16>
  return %y : tensor<5x?xf16>
}

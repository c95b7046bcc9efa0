// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --mlir-print-local-scope | FileCheck %s

// The last tile of 13 positions reaches back, and 21 channels leave a tail.
// CHECK-LABEL: @overlapping_windows
// CHECK: gk.schedule = [#gk.window<lanes = 8, positions = 7, unit = 8192>]
func.func @overlapping_windows(%x: tensor<3x15x21xf32>) -> tensor<3x13x1x21xf32> {
  %w = gk.windows %x axis 1 size 3 stride 1 dilation 1 : tensor<3x15x21xf32> -> tensor<3x13x3x21xf32>
  %y = gk.reduce max %w axes [2] : tensor<3x13x3x21xf32> -> tensor<3x13x1x21xf32>
  return %y : tensor<3x13x1x21xf32>
}

// CHECK-LABEL: @windows_that_share_nothing
// CHECK: gk.schedule = [#gk.column
func.func @windows_that_share_nothing(%x: tensor<15x21xf32>) -> tensor<5x1x21xf32> {
  %w = gk.windows %x axis 0 size 3 stride 3 dilation 1 : tensor<15x21xf32> -> tensor<5x3x21xf32>
  %y = gk.reduce sum %w axes [1] : tensor<5x3x21xf32> -> tensor<5x1x21xf32>
  return %y : tensor<5x1x21xf32>
}

// CHECK-LABEL: @smallest_units
// CHECK: gk.schedule = [#gk.window<lanes = 2, positions = 3, unit = 1>]
func.func @smallest_units(%a: tensor<23x5xi32>) -> tensor<10x1x5xi32> {
  %r = gk.kernel(%a) {gk.schedule = [#gk.window<lanes = 2, positions = 3, unit = 1>]}
      : (tensor<23x5xi32>) -> tensor<10x1x5xi32> {
  ^bb0(%x: tensor<23x5xi32>):
    %w = gk.windows %x axis 0 size 3 stride 2 dilation 2 : tensor<23x5xi32> -> tensor<10x3x5xi32>
    %y = gk.reduce sum %w axes [1] : tensor<10x3x5xi32> -> tensor<10x1x5xi32>
    gk.yield %y : tensor<10x1x5xi32>
  }
  return %r : tensor<10x1x5xi32>
}

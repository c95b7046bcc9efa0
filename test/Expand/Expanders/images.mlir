// The ops on images, compiled and compared with their definitions.

// RUN: gk-opt %s --verify-roundtrip -o /dev/null
// RUN: gk-run %s --entry=resize --check
// RUN: gk-run %s --entry=transposed --check
// RUN: gk-run %s --entry=sample --check
// RUN: gk-run %s --entry=adaptive --check
// RUN: gk-opt %s --gk-expand | FileCheck %s

// CHECK-LABEL: @doubling_is_a_view
// CHECK-NOT:     gk.gather
func.func @doubling_is_a_view(%x: tensor<1x3x?x?xf32>) -> tensor<1x3x?x?xf32> {
  %y = gk.resize %x axes [2, 3] scales [2.0, 2.0] coordinates "asymmetric" rounding "floor"
      : tensor<1x3x?x?xf32> -> tensor<1x3x?x?xf32>
  return %y : tensor<1x3x?x?xf32>
}

// CHECK-LABEL: @no_zeros_are_inserted
// CHECK:         gk.convolve {{.*}} : tensor<1x16x6x6xf32>, tensor<12x16x2x2xf32>
func.func @no_zeros_are_inserted(%x: tensor<1x16x4x4xf32>, %w: tensor<16x3x4x4xf32>)
    -> tensor<1x3x8x8xf32> {
  %y = gk.conv_transpose %x, %w strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      : tensor<1x16x4x4xf32>, tensor<16x3x4x4xf32> -> tensor<1x3x8x8xf32>
  return %y : tensor<1x3x8x8xf32>
}

// CHECK-LABEL:   @adaptive
// CHECK-COUNT-3:   gk.gather
// CHECK-NOT:       gk.gather
func.func @adaptive(%x: tensor<2x224x224xf32>)
    -> (tensor<2x3x3xf32>, tensor<2x3x5xf32>, tensor<2x3x5xi64>) {
  %mean = gk.adaptive_average_pool %x sizes [3, 3] : tensor<2x224x224xf32> -> tensor<2x3x3xf32>
  %y, %at = gk.adaptive_max_pool %x sizes [3, 5]
      : tensor<2x224x224xf32> -> tensor<2x3x5xf32>, tensor<2x3x5xi64>
  return %mean, %y, %at : tensor<2x3x3xf32>, tensor<2x3x5xf32>, tensor<2x3x5xi64>
}

// CHECK-LABEL: @resize
func.func @resize(%x: tensor<2x21x19xf32>) -> tensor<2x8x37xf32> {
  %y = gk.resize %x axes [1, 2] sizes [8, 37] mode "cubic" antialias
      : tensor<2x21x19xf32> -> tensor<2x8x37xf32>
  return %y : tensor<2x8x37xf32>
}

func.func @transposed(%x: tensor<2x4x5x19xf32>, %w: tensor<4x3x3x3xf32>, %b: tensor<6xf32>)
    -> tensor<2x6x10x40xf32> {
  %y = gk.conv_transpose %x, %w, %b strides [2, 2] dilations [1, 2] low [1, 1] high [0, 0] groups 2
      : tensor<2x4x5x19xf32>, tensor<4x3x3x3xf32>, tensor<6xf32> -> tensor<2x6x10x40xf32>
  return %y : tensor<2x6x10x40xf32>
}

func.func @sample(%x: tensor<2x3x5x4xf64>, %maps: tensor<2x2x3xf64>) -> tensor<2x3x3x19xf64> {
  %grid = gk.affine_grid %maps sizes [3, 19] : tensor<2x2x3xf64> -> tensor<2x3x19x2xf64>
  %y = gk.grid_sample %x, %grid padding "reflection"
      : tensor<2x3x5x4xf64>, tensor<2x3x19x2xf64> -> tensor<2x3x3x19xf64>
  return %y : tensor<2x3x3x19xf64>
}

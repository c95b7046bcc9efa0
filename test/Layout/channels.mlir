// RUN: gk-run %s --entry=only_the_edges_are_transposed --check
// RUN: gk-run %s --entry=depthwise_is_a_sum_over_windows --check --dynamic-size=2
// RUN: gk-run %s --entry=depthwise_is_a_sum_over_windows --check --dynamic-size=0
// RUN: gk-opt %s --gk-expand --gk-layout | FileCheck %s --implicit-check-not=gk.convolve
// RUN: gk-opt %s --gk-expand --gk-layout=channels-last=false | FileCheck %s --check-prefix=OFF

// OFF-COUNT-5: gk.convolve

// CHECK-LABEL: @only_the_edges_are_transposed
// CHECK: gk.matmul {{.*}} -> tensor<70x8xf32>
// CHECK: gk.abs {{.*}} : tensor<2x5x7x8xf32>
// CHECK-NOT: -> tensor<2x8x5x7xf32>
// CHECK: gk.matmul {{.*}} -> tensor<70x16xf32>
// CHECK: %[[Y:.+]] = gk.transpose {{.*}} -> tensor<2x16x5x7xf32>
// CHECK-NEXT: return %[[Y]]
func.func @only_the_edges_are_transposed(%x: tensor<2x1x6x7xf32>) -> tensor<2x16x5x7xf32> {
  %w = gk.constant dense<[[[[1.0], [2.0]]], [[[3.0], [-1.0]]], [[[0.0], [2.0]]], [[[5.0], [1.0]]],
                          [[[-2.0], [2.0]]], [[[1.0], [4.0]]], [[[7.0], [0.0]]], [[[1.0], [-3.0]]]]>
      : tensor<8x1x2x1xf32>
  %v = gk.constant dense<2.0> : tensor<16x8x1x1xf32>
  %a = gk.conv %x, %w strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<2x1x6x7xf32>, tensor<8x1x2x1xf32> -> tensor<2x8x5x7xf32>
  %b = gk.abs %a : tensor<2x8x5x7xf32>
  %y = gk.conv %b, %v strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<2x8x5x7xf32>, tensor<16x8x1x1xf32> -> tensor<2x16x5x7xf32>
  return %y : tensor<2x16x5x7xf32>
}

// CHECK-LABEL: @depthwise_is_a_sum_over_windows
// CHECK: gk.pad {{.*}} low [0, 1, 1, 0] high [0, 1, 1, 0]
// CHECK: gk.reduce sum {{.*}} axes [3, 4]
func.func @depthwise_is_a_sum_over_windows(%x: tensor<?x2x9x11xf16>) -> tensor<?x20x5x6xf16> {
  %w = gk.constant dense<1.0> : tensor<20x2x1x1xf16>
  %v = gk.constant dense<0.5> : tensor<20x1x3x3xf16>
  %a = gk.conv %x, %w strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<?x2x9x11xf16>, tensor<20x2x1x1xf16> -> tensor<?x20x9x11xf16>
  %y = gk.conv %a, %v strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1] groups 20
      : tensor<?x20x9x11xf16>, tensor<20x1x3x3xf16> -> tensor<?x20x5x6xf16>
  return %y : tensor<?x20x5x6xf16>
}

// Its panels could not be packed at compile time.
// CHECK-LABEL: @computed_filter_stays
// CHECK: gk.convolve
func.func @computed_filter_stays(%x: tensor<1x2x5x5xf32>, %w: tensor<8x2x3x3xf32>)
    -> tensor<1x8x3x3xf32> {
  %y = gk.conv %x, %w strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<1x2x5x5xf32>, tensor<8x2x3x3xf32> -> tensor<1x8x3x3xf32>
  return %y : tensor<1x8x3x3xf32>
}

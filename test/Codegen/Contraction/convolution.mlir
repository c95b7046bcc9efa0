// RUN: gk-check %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --mlir-print-local-scope | FileCheck %s --implicit-check-not=gk.windows --implicit-check-not=gk.matmul

// CHECK-LABEL: @every_size_is_dynamic
// CHECK: otherwise #gk.contraction
// CALL: small in (2, 3, 9, 8); small in (10, 3, 3, 2)
// CALL: small in (1, 1, 3, 3); small in (1, 1, 3, 2)
// CALL: small in (1, 2, 3, 3); small in (20, 2, 3, 2)
// CALL: small in (1, 2, 2, 3); small in (4, 2, 3, 2) -> [] in (1, 4, 0, 1)
// CALL: [] in (1, 0, 3, 3); [] in (2, 0, 3, 2) -> 0 in (1, 2, 1, 1)
// CALL: 1 in (1, 2, 3, 3); 1 in (1, 3, 3, 2) -> error: 'gk.convolve'.* 2 and 3
func.func @every_size_is_dynamic(%x: tensor<?x?x?x?xf32>, %w: tensor<?x?x3x2xf32>) -> tensor<?x?x?x?xf32> {
  %y = gk.convolve %x, %w strides [2, 3] dilations [1, 2]
      : tensor<?x?x?x?xf32>, tensor<?x?x3x2xf32> -> tensor<?x?x?x?xf32>
  return %y : tensor<?x?x?x?xf32>
}

// With one output for each group, nothing is used often enough to repay a panel.
// CHECK-LABEL: @depthwise_is_a_reduction
// CHECK-NEXT: gk.kernel({{.*}}gk.schedule = [#gk.column
// CALL: small; small
func.func @depthwise_is_a_reduction(%x: tensor<2x5x7x40xf32>, %w: tensor<5x1x3x3xf32>)
    -> tensor<2x5x5x38xf32> {
  %y = gk.convolve %x, %w strides [1, 1] dilations [1, 1] groups 5
      : tensor<2x5x7x40xf32>, tensor<5x1x3x3xf32> -> tensor<2x5x5x38xf32>
  return %y : tensor<2x5x5x38xf32>
}

// CHECK-LABEL: @channels_last_costs_no_copy
// CHECK-NEXT: gk.kernel({{.*}}#gk.contraction
// CHECK-NOT: gk.kernel
// CALL: small; small
func.func @channels_last_costs_no_copy(%x: tensor<2x9x6xf16>, %w: tensor<18x3x2xf16>) -> tensor<2x8x18xf32> {
  %first = gk.transpose %x permutation [0, 2, 1] : tensor<2x9x6xf16> -> tensor<2x6x9xf16>
  %y = gk.convolve %first, %w strides [1] dilations [1] groups 2
      : tensor<2x6x9xf16>, tensor<18x3x2xf16> -> tensor<2x18x8xf32>
  %last = gk.transpose %y permutation [0, 2, 1] : tensor<2x18x8xf32> -> tensor<2x8x18xf32>
  return %last : tensor<2x8x18xf32>
}

// CHECK-LABEL: @no_spatial_axes
// CHECK-NEXT: gk.kernel({{.*}}#gk.contraction
// CALL: small; small
func.func @no_spatial_axes(%x: tensor<7x5xf64>, %w: tensor<9x5xf64>) -> tensor<7x9xf64> {
  %y = gk.convolve %x, %w strides [] dilations [] : tensor<7x5xf64>, tensor<9x5xf64> -> tensor<7x9xf64>
  return %y : tensor<7x9xf64>
}

// CHECK-LABEL: @epilogues_fuse_at_any_size
// CHECK-COUNT-2: gk.kernel
// CHECK-NOT: gk.kernel
// CALL: 1 in (1, 2, 7, 5); 1; -20 -> 16 in (1, 2, 1, 1)
// CALL: 1 in (2, 2, 12, 9); 1; -20 -> 16 in (2, 2, 2, 5)
// CALL: 1 in (1, 2, 6, 9); 1; -20 -> [] in (1, 2, 0, 5)
func.func @epilogues_fuse_at_any_size(%x: tensor<?x2x?x?xf32>, %w: tensor<2x2x3x3xf32>, %b: tensor<2xf32>)
    -> tensor<?x2x?x?xf32> {
  %first = gk.conv %x, %w, %b strides [2, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<?x2x?x?xf32>, tensor<2x2x3x3xf32>, tensor<2xf32> -> tensor<?x2x?x?xf32>
  %hidden = gk.abs %first : tensor<?x2x?x?xf32>
  %y = gk.conv %hidden, %w, %b strides [2, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<?x2x?x?xf32>, tensor<2x2x3x3xf32>, tensor<2xf32> -> tensor<?x2x?x?xf32>
  return %y : tensor<?x2x?x?xf32>
}

// RUN: gk-opt %s --gk-expand=target=tile-only --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=gk.broadcast_to --implicit-check-not=gk.concat

// CHECK-LABEL: @full_rank_then_repeats
// CHECK-NEXT:    %[[X:.+]] = gk.reshape %arg0 : tensor<2x1xf32> -> tensor<1x2x1xf32>
// CHECK-NEXT:    gk.tile %[[X]] repeats [4, 1, 3]
func.func @full_rank_then_repeats(%x: tensor<2x1xf32>) -> tensor<4x2x3xf32> {
  %y = gk.expand_as %x target_shape [4, 2, 3] : tensor<2x1xf32> -> tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

// CHECK-LABEL: @rank_ten_merges
// CHECK:         gk.tile %{{.+}} repeats [2, 1] : tensor<1x2xf32> -> tensor<2x2xf32>
func.func @rank_ten_merges(%x: tensor<1x1x1x1x1x1x1x1x1x2xf32>) -> tensor<2x1x1x1x1x1x1x1x1x2xf32> {
  %y = gk.expand %x shape [2, 1, 1, 1, 1, 1, 1, 1, 1, 2]
      : tensor<1x1x1x1x1x1x1x1x1x2xf32> -> tensor<2x1x1x1x1x1x1x1x1x2xf32>
  return %y : tensor<2x1x1x1x1x1x1x1x1x2xf32>
}

// CHECK-LABEL:   @alternating_axes_take_steps
// CHECK-COUNT-4:   gk.tile %{{.+}} repeats [{{[0-9](, [0-9])?(, [0-9])?}}]
func.func @alternating_axes_take_steps(%x: tensor<1x3x1x3x1x3x1xf32>) -> tensor<2x3x2x3x2x3x2xf32> {
  %y = gk.broadcast_to %x : tensor<1x3x1x3x1x3x1xf32> -> tensor<2x3x2x3x2x3x2xf32>
  return %y : tensor<2x3x2x3x2x3x2xf32>
}

// CHECK-LABEL: @a_dynamic_size_repeats_only_if_it_is_one
// CHECK:         %[[COUNT:.+]] = arith.select %{{.+}}, %c4, %c1
// CHECK-NEXT:    %[[Y:.+]] = gk.tile %arg0 repeats [%[[COUNT]]]
// CHECK-NEXT:    gk.reshape %[[Y]] : tensor<?xf32> -> tensor<4xf32>
func.func @a_dynamic_size_repeats_only_if_it_is_one(%x: tensor<?xf32>) -> tensor<4xf32> {
  %y = gk.expand %x shape [4] : tensor<?xf32> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

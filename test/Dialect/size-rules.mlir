// Each primitive's one rule tells gk.dim where a size comes from.

// RUN: gk-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @sizes_that_pass_through
// CHECK-SAME:    (%[[X:[^:]+]]: tensor<?x?xf32>, %[[IDS:[^:]+]]: tensor<?xi32>
// CHECK-DAG:     %[[ROWS:.+]] = gk.dim %[[X]] axis 0
// CHECK-DAG:     %[[COUNT:.+]] = gk.dim %[[IDS]] axis 0
// CHECK:         return %[[COUNT]], %[[ROWS]]
func.func @sizes_that_pass_through(%x: tensor<?x?xf32>, %ids: tensor<?xi32>, %zero: tensor<f32>)
    -> (index, index) {
  %0 = gk.pad %x with %zero low [0, 1] high [0, 1] : tensor<?x?xf32>, tensor<f32> -> tensor<?x?xf32>
  %1 = gk.tile %0 repeats [1, 2] : tensor<?x?xf32> -> tensor<?x?xf32>
  %2 = gk.concat %1, %x axis 1 : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  %3 = gk.windows %2 axis 1 size 2 stride 1 dilation 1 : tensor<?x?xf32> -> tensor<?x?x2xf32>
  %4 = gk.gather %3, %ids axis 1 : tensor<?x?x2xf32>, tensor<?xi32> -> tensor<?x?x2xf32>
  %5 = gk.transpose %4 permutation [1, 2, 0] : tensor<?x?x2xf32> -> tensor<?x2x?xf32>
  %count = gk.dim %5 axis 0 : tensor<?x2x?xf32>
  %rows = gk.dim %5 axis 2 : tensor<?x2x?xf32>
  return %count, %rows : index, index
}

// CHECK-LABEL: @a_size_that_changes_is_asked_of_its_op
// CHECK:         %[[PADDED:.+]] = gk.pad
// CHECK-NEXT:    gk.dim %[[PADDED]] axis 0
func.func @a_size_that_changes_is_asked_of_its_op(%x: tensor<?xf32>, %zero: tensor<f32>) -> index {
  %0 = gk.pad %x with %zero low [1] high [0] : tensor<?xf32>, tensor<f32> -> tensor<?xf32>
  %1 = gk.scan sum %0 axis 0 : tensor<?xf32>
  %size = gk.dim %1 axis 0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: @a_tile_of_one_element_has_its_count
// CHECK-NEXT:    return %arg1
func.func @a_tile_of_one_element_has_its_count(%x: tensor<1xf32>, %n: index) -> index {
  %0 = gk.tile %x repeats [%n] : tensor<1xf32> -> tensor<?xf32>
  %size = gk.dim %0 axis 0 : tensor<?xf32>
  return %size : index
}

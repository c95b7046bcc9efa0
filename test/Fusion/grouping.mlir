// RUN: gk-opt %s --gk-fuse --split-input-file | FileCheck %s

// CHECK-LABEL: func.func @reductions_share_a_kernel_with_producers_and_consumers
// CHECK-NEXT:    gk.kernel
// CHECK-NOT:     gk.kernel
func.func @reductions_share_a_kernel_with_producers_and_consumers(%x: tensor<64x512xf32>)
    -> tensor<64x512xf32> {
  %e = gk.exp %x : tensor<64x512xf32>
  %sum = gk.reduce sum %e axes [1] : tensor<64x512xf32> -> tensor<64x1xf32>
  %sums = gk.broadcast_to %sum : tensor<64x1xf32> -> tensor<64x512xf32>
  %y = gk.div %e, %sums : tensor<64x512xf32>
  return %y : tensor<64x512xf32>
}

// -----

// CHECK-LABEL: func.func @siblings_share_their_read
// CHECK-NEXT:    %{{.+}}:3 = gk.kernel
// CHECK-NOT:     gk.kernel
func.func @siblings_share_their_read(%x: tensor<512x512xf32>)
    -> (tensor<1x512xf32>, tensor<1x512xf32>, tensor<512x512xf32>) {
  %sum = gk.reduce sum %x axes [0] : tensor<512x512xf32> -> tensor<1x512xf32>
  %max = gk.reduce max %x axes [0] : tensor<512x512xf32> -> tensor<1x512xf32>
  %y = gk.neg %x : tensor<512x512xf32>
  return %sum, %max, %y : tensor<1x512xf32>, tensor<1x512xf32>, tensor<512x512xf32>
}

// -----

// CHECK-LABEL:   func.func @reductions_along_other_axes_stay_apart
// CHECK-COUNT-2:   gk.kernel
func.func @reductions_along_other_axes_stay_apart(%x: tensor<64x512xf32>)
    -> (tensor<1x512xf32>, tensor<64x1xf32>) {
  %columns = gk.reduce sum %x axes [0] : tensor<64x512xf32> -> tensor<1x512xf32>
  %rows = gk.reduce sum %x axes [1] : tensor<64x512xf32> -> tensor<64x1xf32>
  return %columns, %rows : tensor<1x512xf32>, tensor<64x1xf32>
}

// -----

// CHECK-LABEL: func.func @a_cheap_producer_is_recomputed
// CHECK-NEXT:    gk.kernel
// CHECK-NOT:     gk.kernel
func.func @a_cheap_producer_is_recomputed(%x: tensor<512x512xf32>, %row: tensor<512xf32>)
    -> tensor<512x512xf32> {
  %negated = gk.neg %row : tensor<512xf32>
  %rows = gk.broadcast_to %negated : tensor<512xf32> -> tensor<512x512xf32>
  %y = gk.mul %x, %rows : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}

// -----

// CHECK-LABEL: func.func @an_exp_is_not_recomputed
// CHECK:         gk.kernel
// CHECK:           gk.exp
// CHECK-NEXT:      gk.yield
// CHECK:         gk.kernel{{.*}}recomputing it
func.func @an_exp_is_not_recomputed(%x: tensor<512x512xf32>, %row: tensor<512xf32>)
    -> tensor<512x512xf32> {
  %e = gk.exp %row : tensor<512xf32>
  %rows = gk.broadcast_to %e : tensor<512xf32> -> tensor<512x512xf32>
  %y = gk.mul %x, %rows : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}

// -----

// CHECK-LABEL: func.func @a_product_takes_views_and_an_epilogue
// CHECK-NEXT:    gk.kernel
// CHECK-NOT:     gk.kernel
func.func @a_product_takes_views_and_an_epilogue(%x: tensor<64x32xf32>, %w: tensor<48x32xf32>)
    -> tensor<64x48xf32> {
  %t = gk.transpose %w permutation [1, 0] : tensor<48x32xf32> -> tensor<32x48xf32>
  %product = gk.matmul %x, %t : tensor<64x32xf32>, tensor<32x48xf32> -> tensor<64x48xf32>
  %y = gk.tanh %product : tensor<64x48xf32>
  return %y : tensor<64x48xf32>
}

// -----

// CHECK-LABEL:   func.func @shapes_without_a_common_factoring_end_the_kernel
// CHECK-COUNT-2:   gk.kernel
func.func @shapes_without_a_common_factoring_end_the_kernel(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %t = gk.transpose %x permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %r = gk.reshape %t : tensor<3x2xf32> -> tensor<2x3xf32>
  %y = gk.transpose %r permutation [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic_sizes_fuse_through_a_reshape
// CHECK:         gk.kernel
// CHECK-NOT:     gk.kernel
func.func @dynamic_sizes_fuse_through_a_reshape(%x: tensor<?x8xf32>) -> tensor<?x2x1xf32> {
  %rows = gk.dim %x axis 0 : tensor<?x8xf32>
  %e = gk.exp %x : tensor<?x8xf32>
  %r = gk.reshape %e sizes(%rows) : tensor<?x8xf32> -> tensor<?x2x4xf32>
  %y = gk.reduce sum %r axes [2] : tensor<?x2x4xf32> -> tensor<?x2x1xf32>
  return %y : tensor<?x2x1xf32>
}

// -----

// CHECK-LABEL: func.func @a_boundary_on_a_view_is_explained
// CHECK:         gk.kernel
// CHECK:         gk.kernel{{.*}}it is marked gk.boundary
func.func @a_boundary_on_a_view_is_explained(%x: tensor<2x4xf32>) -> tensor<8xf32> {
  %e = gk.exp %x : tensor<2x4xf32>
  %flat = gk.reshape %e {gk.boundary} : tensor<2x4xf32> -> tensor<8xf32>
  %y = gk.neg %flat : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// The branch ties the two sizes, but may not run.
// CHECK-LABEL: func.func @a_branch_says_nothing_of_sizes_outside
// CHECK:         scf.yield %arg0
// CHECK-COUNT-2: gk.kernel
func.func @a_branch_says_nothing_of_sizes_outside(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1)
    -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %either = scf.if %c -> tensor<?xf32> {
    %sum = gk.add %a, %b : tensor<?xf32>
    scf.yield %sum : tensor<?xf32>
  } else {
    scf.yield %a : tensor<?xf32>
  }
  %n = gk.dim %b axis 0 : tensor<?xf32>
  %wide = gk.broadcast_to %a sizes(%n) : tensor<?xf32> -> tensor<?xf32>
  %e = gk.exp %a : tensor<?xf32>
  %product = gk.mul %wide, %b : tensor<?xf32>
  return %either, %e, %product : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}

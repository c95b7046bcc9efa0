// RUN: gk-opt %s --convert-gk-to-linalg --split-input-file --verify-diagnostics \
// RUN:   | mlir-opt --split-input-file | FileCheck %s

// CHECK-LABEL: @a_kernel_is_one_generic
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK:           arith.addf
// CHECK-NEXT:      math.tanh
// CHECK-NOT:     linalg.generic
func.func @a_kernel_is_one_generic(%x: tensor<4x8xf32>, %bias: tensor<8xf32>) -> tensor<4x8xf32> {
  %y = gk.kernel(%x, %bias) : (tensor<4x8xf32>, tensor<8xf32>) -> tensor<4x8xf32> {
  ^bb0(%a: tensor<4x8xf32>, %b: tensor<8xf32>):
    %wide = gk.broadcast_to %b : tensor<8xf32> -> tensor<4x8xf32>
    %sum = gk.add %a, %wide : tensor<4x8xf32>
    %t = gk.tanh %sum : tensor<4x8xf32>
    gk.yield %t : tensor<4x8xf32>
  }
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @half_products_are_named_and_accumulate_in_f32
// CHECK:         linalg.matmul ins(%arg0, %arg0 : {{.*}} -> tensor<4x4xf32>
// CHECK:         arith.truncf
func.func @half_products_are_named_and_accumulate_in_f32(%x: tensor<4x4xf16>) -> tensor<4x4xf16> {
  %y = gk.matmul %x, %x : tensor<4x4xf16>, tensor<4x4xf16> -> tensor<4x4xf16>
  return %y : tensor<4x4xf16>
}

// CHECK-LABEL: @a_slice_of_nothing
// CHECK-NOT:     tensor.extract_slice
// CHECK:         tensor.empty(%arg1) : tensor<?x0xf32>
func.func @a_slice_of_nothing(%x: tensor<?x0xf32>, %n: index) -> tensor<?x0xf32> {
  %y = gk.slice %x starts [0, 0] steps [1, 1] sizes(%n) : tensor<?x0xf32> -> tensor<?x0xf32>
  return %y : tensor<?x0xf32>
}

// CHECK-LABEL: @size_checks_are_assertions
// CHECK:         cf.assert %{{.+}}, "gk.dense: sizes differ"
// CHECK:         cf.assert %{{.+}}, "gk.broadcast_size: sizes do not broadcast"
func.func @size_checks_are_assertions(%a: index, %b: index) -> (index, index) {
  %same = gk.same_size %a, %b of "gk.dense"
  %common = gk.broadcast_size %a, %b
  return %same, %common : index, index
}

// CHECK-LABEL: @so_is_what_primitives_need_of_sizes
// CHECK:         cf.assert %{{.+}}, "gk.add: sizes that must be equal differ"
// CHECK:         cf.assert %{{.+}}, "gk.matmul: the contracted sizes differ"
// CHECK:         cf.assert %{{.+}}, "gk.concat: sizes that must be equal differ"
// CHECK:         cf.assert %{{.+}}, "gk.reshape: element counts differ"
// CHECK:         cf.assert %{{.+}}, "gk.broadcast_to: a size does not broadcast to another"
// CHECK:         cf.assert %{{.+}}, "gk.slice: an index is outside the size"
// CHECK:         cf.assert %{{.+}}, "gk.scatter: sizes that must be equal differ"
// CHECK-NOT:     cf.assert
// CHECK:         return
func.func @so_is_what_primitives_need_of_sizes(%x: tensor<?x2xf32>, %z: tensor<?x2xf32>,
                                               %ids: tensor<?xi32>) {
  %a = gk.add %x, %z : tensor<?x2xf32>
  %t = gk.transpose %x permutation [1, 0] : tensor<?x2xf32> -> tensor<2x?xf32>
  %b = gk.matmul %t, %z : tensor<2x?xf32>, tensor<?x2xf32> -> tensor<2x2xf32>
  %c = gk.concat %x, %z axis 1 : tensor<?x2xf32>, tensor<?x2xf32> -> tensor<?x4xf32>
  %d = gk.reshape %x : tensor<?x2xf32> -> tensor<6xf32>
  %e = gk.broadcast_to %x : tensor<?x2xf32> -> tensor<3x2xf32>
  %f = gk.slice %x starts [1, 0] steps [2, 1] : tensor<?x2xf32> -> tensor<2x2xf32>
  %g = gk.scatter %x, %ids, %z : tensor<?x2xf32>, tensor<?xi32>, tensor<?x2xf32>
  %known_to_agree = gk.mul %a, %x : tensor<?x2xf32>
  return
}

// CHECK-LABEL: @a_size_is_read_in_row_major_order
// CHECK-DAG:     %[[ROW:.+]] = arith.constant 1 : index
// CHECK-DAG:     %[[COLUMN:.+]] = arith.constant 2 : index
// CHECK:         tensor.extract %arg0[%[[ROW]], %[[COLUMN]]]
func.func @a_size_is_read_in_row_major_order(%sizes: tensor<2x3xi32>) -> index {
  %size = gk.read_size %sizes at 5 : tensor<2x3xi32>
  return %size : index
}

// CHECK-LABEL: @a_convolution_keeps_its_name
// CHECK:         linalg.conv_2d_nchw_fchw {{.*}}strides = dense<[2, 1]>{{.*}} ins(%arg0, %arg1 :
// CHECK:         linalg.depthwise_conv_2d_nchw_chw
func.func @a_convolution_keeps_its_name(%x: tensor<?x3x7x7xf32>, %w: tensor<4x3x3x3xf32>,
                                        %own: tensor<4x1x3x3xf32>) -> tensor<?x4x1x3xf32> {
  %a = gk.convolve %x, %w strides [2, 1] dilations [1, 1]
      : tensor<?x3x7x7xf32>, tensor<4x3x3x3xf32> -> tensor<?x4x3x5xf32>
  %b = gk.convolve %a, %own strides [1, 1] dilations [1, 1] groups 4
      : tensor<?x4x3x5xf32>, tensor<4x1x3x3xf32> -> tensor<?x4x1x3xf32>
  return %b : tensor<?x4x1x3xf32>
}

// -----

func.func @composites_come_expanded(%x: tensor<1x2xf32>) -> tensor<2xf32> {
  // expected-error @below {{'gk.squeeze' op has no linalg form until --gk-expand rewrites it}}
  %y = gk.squeeze %x : tensor<1x2xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @so_does_complex_arithmetic(%z: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  // expected-error @below {{'gk.neg' op has no linalg form}}
  %y = gk.neg %z : tensor<2xcomplex<f32>>
  return %y : tensor<2xcomplex<f32>>
}

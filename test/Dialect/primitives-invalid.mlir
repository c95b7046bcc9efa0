// RUN: gk-opt %s --split-input-file --verify-diagnostics

// One case for each error of the primitives' verifiers.

func.func @elementwise_shapes_differ(%x: tensor<4xf32>) {
  // expected-error @below {{operand has shape (4), but the result has (2, 4); primitives do not broadcast}}
  %y = gk.cast %x : tensor<4xf32> -> tensor<2x4xf16>
  return
}

// -----

func.func @elementwise_types_differ(%a: tensor<4xf32>, %b: tensor<4xf16>) {
  // expected-error @below {{all of {lhs, rhs, result} have same type}}
  %y = "gk.add"(%a, %b) : (tensor<4xf32>, tensor<4xf16>) -> tensor<4xf32>
  return
}

// -----

func.func @math_on_integers(%x: tensor<4xi32>) {
  // expected-error @below {{must be ranked tensor of float values}}
  %y = gk.exp %x : tensor<4xi32>
  return
}

// -----

func.func @bits_of_floats(%x: tensor<4xf32>) {
  // expected-error @below {{must be ranked tensor of integer or i1 values}}
  %y = gk.not %x : tensor<4xf32>
  return
}

// -----

func.func @sum_of_truths(%x: tensor<4xi1>) {
  // expected-error @below {{must be ranked tensor of float, integer or complex values}}
  %y = gk.add %x, %x : tensor<4xi1>
  return
}

// -----

func.func @order_of_complex_numbers(%x: tensor<4xcomplex<f32>>) {
  // expected-error @below {{must be ranked tensor of float, integer or i1 values}}
  %y = gk.max %x, %x : tensor<4xcomplex<f32>>
  return
}

// -----

func.func @odd_integer_width(%x: tensor<4xi7>) {
  // expected-error @below {{must be ranked tensor of float or integer values}}
  %y = gk.abs %x : tensor<4xi7>
  return
}

// -----

func.func @too_many_elements(%x: tensor<4294967296x4294967296xf32>) {
  // expected-error @below {{shape (4294967296, 4294967296) has more than 2^56 elements}}
  %y = gk.neg %x : tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @sparse_constant() {
  // expected-error @below {{needs a dense or dense_resource value}}
  %y = gk.constant sparse<[[0]], [1.0]> : tensor<4xf32>
  return
}

// -----

func.func @dynamic_constant() {
  // expected-error @below {{needs a static shape}}
  %y = gk.constant dense_resource<blob> : tensor<?xf32>
  return
}

// -----

func.func @iota_axis() {
  // expected-error @below {{axis 2 is outside [0, 2)}}
  %y = gk.iota axis 2 : tensor<4x8xi32>
  return
}

// -----

func.func @iota_lacks_a_size(%n: index) {
  // expected-error @below {{needs a size for each '?' of 'tensor<?x?xi32>', but has 1}}
  %y = gk.iota axis 0 sizes(%n) : tensor<?x?xi32>
  return
}

// -----

func.func @reshape_count(%x: tensor<2x3xf32>) {
  // expected-error @below {{shape (2, 3) has 6 elements, but (7) has 7}}
  %y = gk.reshape %x : tensor<2x3xf32> -> tensor<7xf32>
  return
}

// -----

func.func @reshape_spare_size(%x: tensor<6xf32>, %n: index) {
  // expected-error @below {{needs a size for each '?' of 'tensor<2x3xf32>', but has 1}}
  %y = gk.reshape %x sizes(%n) : tensor<6xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @view_changes_the_elements(%x: tensor<6xf32>) {
  // expected-error @below {{all of {input, result} have same element type}}
  %y = gk.reshape %x : tensor<6xf32> -> tensor<6xi32>
  return
}

// -----

func.func @broadcast_repeats_only_ones(%x: tensor<2xf32>) {
  // expected-error @below {{shape (2) does not broadcast to (4)}}
  %y = gk.broadcast_to %x : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @broadcast_to_empty(%x: tensor<2xf32>) {
  // expected-error @below {{shape (2) does not broadcast to (0)}}
  %y = gk.broadcast_to %x : tensor<2xf32> -> tensor<0xf32>
  return
}

// -----

func.func @broadcast_lowers_the_rank(%x: tensor<1x3xf32>) {
  // expected-error @below {{shape (1, 3) does not broadcast to (3)}}
  %y = gk.broadcast_to %x : tensor<1x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @transpose_repeats_an_axis(%x: tensor<2x2xf32>) {
  // expected-error @below {{(1, 1) is no permutation of the axes of (2, 2)}}
  %y = gk.transpose %x permutation [1, 1] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_axis_out_of_range(%x: tensor<2x2xf32>) {
  // expected-error @below {{(0, 2) is no permutation of the axes of (2, 2)}}
  %y = gk.transpose %x permutation [0, 2] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_negative_axis(%x: tensor<2x2xf32>) {
  // expected-error @below {{(0, -1) is no permutation of the axes of (2, 2)}}
  %y = gk.transpose %x permutation [0, -1] : tensor<2x2xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @wrong_result_shape(%x: tensor<2x3xf32>) {
  // expected-error @below {{result has shape (2, 3), but its operands give (3, 2)}}
  %y = gk.transpose %x permutation [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_lacks_an_axis(%x: tensor<4x8xf32>) {
  // expected-error @below {{needs a start, a step and a result size for each axis of (4, 8)}}
  %y = gk.slice %x starts [0] steps [1] : tensor<4x8xf32> -> tensor<2x8xf32>
  return
}

// -----

func.func @slice_step_zero(%x: tensor<8xf32>) {
  // expected-error @below {{has step 0 on axis 0}}
  %y = gk.slice %x starts [0] steps [0] : tensor<8xf32> -> tensor<2xf32>
  return
}

// -----

func.func @slice_past_the_end(%x: tensor<8xf32>) {
  // expected-error @below {{reads 3 elements from index 2 in steps of 3, past axis 0 of (8)}}
  %y = gk.slice %x starts [2] steps [3] : tensor<8xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_before_the_start(%x: tensor<?xf32>) {
  // expected-error @below {{reads 3 elements from index 1 in steps of -1, past axis 0 of (?)}}
  %y = gk.slice %x starts [1] steps [-1] : tensor<?xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_overflows(%x: tensor<?xf32>) {
  // expected-error @below {{reads 3 elements from index 1 in steps of 9223372036854775807}}
  %y = gk.slice %x starts [1] steps [9223372036854775807] : tensor<?xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_lacks_a_start(%x: tensor<8xf32>) {
  // expected-error @below {{needs an operand for each dynamic entry of 'starts'}}
  %y = gk.slice %x starts [-9223372036854775808] steps [1] : tensor<8xf32> -> tensor<2xf32>
  return
}

// -----

func.func @tile_short_list(%x: tensor<2x2xf32>) {
  // expected-error @below {{repeats (2) need a count of 0 or more for each axis of (2, 2)}}
  %y = gk.tile %x repeats [2] : tensor<2x2xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @tile_negative_count(%x: tensor<2xf32>) {
  // expected-error @below {{repeats (-1) need a count of 0 or more for each axis of (2)}}
  %y = gk.tile %x repeats [-1] : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @tile_overflows(%x: tensor<4xf32>) {
  // expected-error @below {{has more than 2^56 elements}}
  %y = gk.tile %x repeats [4611686018427387904] : tensor<4xf32> -> tensor<0xf32>
  return
}

// -----

func.func @windows_axis(%x: tensor<9xf32>) {
  // expected-error @below {{axis 1 is outside [0, 1)}}
  %y = gk.windows %x axis 1 size 3 stride 1 dilation 1 : tensor<9xf32> -> tensor<7x3xf32>
  return
}

// -----

func.func @windows_stride_zero(%x: tensor<9xf32>) {
  // expected-error @below {{attribute 'stride' failed to satisfy constraint}}
  %y = gk.windows %x axis 0 size 3 stride 0 dilation 1 : tensor<9xf32> -> tensor<7x3xf32>
  return
}

// -----

func.func @windows_count(%x: tensor<9xf32>) {
  // expected-error @below {{result has shape (4, 3), but its operands give (3, 3)}}
  %y = gk.windows %x axis 0 size 3 stride 2 dilation 2 : tensor<9xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @as_real_part_type(%x: tensor<4xcomplex<f32>>) {
  // expected-error @below {{'tensor<4x2xf64>' does not hold the parts of 'tensor<4xcomplex<f32>>'}}
  %y = gk.as_real %x : tensor<4xcomplex<f32>> -> tensor<4x2xf64>
  return
}

// -----

func.func @as_complex_last_axis(%x: tensor<4x3xf32>) {
  // expected-error @below {{shape (4, 3) does not end in 2, for the real and imaginary parts}}
  %y = gk.as_complex %x : tensor<4x3xf32> -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @concat_of_nothing() {
  // expected-error @below {{expected 1 or more operands}}
  %y = "gk.concat"() {axis = 0} : () -> tensor<0xf32>
  return
}

// -----

func.func @concat_axis(%x: tensor<4xf32>) {
  // expected-error @below {{axis -1 is outside [0, 1)}}
  %y = gk.concat %x, %x axis -1 : tensor<4xf32>, tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @concat_other_axes(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error @below {{shapes (2, 3) and (2, 4) differ in more than axis 0}}
  %y = gk.concat %a, %b axis 0 : tensor<2x3xf32>, tensor<2x4xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @pad_with_a_vector(%x: tensor<4xf32>, %v: tensor<1xf32>) {
  // expected-error @below {{pads with 'tensor<1xf32>', which is not of rank 0}}
  %y = gk.pad %x with %v low [1] high [0] : tensor<4xf32>, tensor<1xf32> -> tensor<5xf32>
  return
}

// -----

func.func @pad_negative(%x: tensor<4xf32>, %v: tensor<f32>) {
  // expected-error @below {{padding (-1) needs a count of 0 or more for each axis of (4)}}
  %y = gk.pad %x with %v low [0] high [-1] : tensor<4xf32>, tensor<f32> -> tensor<3xf32>
  return
}

// -----

func.func @gather_axis(%x: tensor<4xf32>, %i: tensor<2xi32>) {
  // expected-error @below {{axis 1 is outside [0, 1)}}
  %y = gk.gather %x, %i axis 1 : tensor<4xf32>, tensor<2xi32> -> tensor<2xf32>
  return
}

// -----

func.func @gather_by_floats(%x: tensor<4xf32>) {
  // expected-error @below {{must be ranked tensor of integer values}}
  %y = gk.gather %x, %x axis 0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @scatter_rows(%x: tensor<9x4xf32>, %i: tensor<2xi32>, %u: tensor<3x4xf32>) {
  // expected-error @below {{shapes (9, 4), (2) and (3, 4) are not (rows, rest...), (n) and (n, rest...)}}
  %y = gk.scatter %x, %i, %u : tensor<9x4xf32>, tensor<2xi32>, tensor<3x4xf32>
  return
}

// -----

func.func @reduce_axes_descend(%x: tensor<2x3xf32>) {
  // expected-error @below {{axes (1, 0) do not ascend}}
  %y = gk.reduce sum %x axes [1, 0] : tensor<2x3xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @reduce_axis_twice(%x: tensor<2x3xf32>) {
  // expected-error @below {{axes (1, 1) do not ascend}}
  %y = gk.reduce sum %x axes [1, 1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @reduce_axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis 2 is outside [0, 2)}}
  %y = gk.reduce max %x axes [2] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @reduce_drops_its_axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{result has shape (2), but its operands give (2, 1)}}
  %y = gk.reduce max %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @scan_of_a_scalar(%x: tensor<f32>) {
  // expected-error @below {{axis 0 is outside [0, 0)}}
  %y = gk.scan sum %x axis 0 : tensor<f32>
  return
}

// -----

func.func @matmul_depth(%a: tensor<2x3xf32>) {
  // expected-error @below {{shapes (2, 3) and (2, 3) are not (batch..., M, K) and (batch..., K, N)}}
  %y = gk.matmul %a, %a : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @matmul_batch(%a: tensor<1x2x2xf32>, %b: tensor<3x2x2xf32>) {
  // expected-error @below {{shapes (1, 2, 2) and (3, 2, 2) are not}}
  %y = gk.matmul %a, %b : tensor<1x2x2xf32>, tensor<3x2x2xf32> -> tensor<3x2x2xf32>
  return
}

// -----

func.func @matmul_of_vectors(%a: tensor<2xf32>) {
  // expected-error @below {{shapes (2) and (2) are not}}
  %y = gk.matmul %a, %a : tensor<2xf32>, tensor<2xf32> -> tensor<f32>
  return
}

// -----

func.func @matmul_narrows(%a: tensor<2x2xf32>) {
  // expected-error @below {{cannot give 'f16' products of 'f32' operands}}
  %y = gk.matmul %a, %a : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf16>
  return
}

// -----

func.func @dim_axis(%x: tensor<?xf32>) {
  // expected-error @below {{axis 1 is outside [0, 1)}}
  %y = gk.dim %x axis 1 : tensor<?xf32>
  return
}

// -----

func.func @read_size_position(%x: tensor<2xi64>) {
  // expected-error @below {{position 2 is not within 'tensor<2xi64>'}}
  %y = gk.read_size %x at 2 : tensor<2xi64>
  return
}

// -----

func.func @read_size_of_dynamic_length(%x: tensor<?xi64>) {
  // expected-error @below {{position 0 is not within 'tensor<?xi64>'}}
  %y = gk.read_size %x at 0 : tensor<?xi64>
  return
}

// -----

func.func @mark_with_a_value(%x: tensor<4xf32>) {
  // expected-error @below {{attribute 'gk.boundary' takes no value}}
  %y = gk.neg %x {gk.boundary = true} : tensor<4xf32>
  return
}

// -----

func.func @check_index_needs_a_column_for_each_size(%ids: tensor<4x3xi64>, %n: index) {
  // expected-error @below {{has 2 sizes, but indices of shape (4, 3) do not end in 2}}
  %y = gk.check_index %ids within %n, %n : tensor<4x3xi64>
  return
}

// -----

func.func @because_is_text(%x: tensor<8xi32>) {
  // expected-error @below {{has a 'gk.because' that is not a string}}
  %y = gk.check_index %x nonzero {gk.because = 1} : tensor<8xi32>
  return
}

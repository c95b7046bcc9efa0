// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @result_contradicts_the_operands(%a: tensor<4x8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{result 0 has shape (4, 9), but should have (4, 8)}}
  gk.leaky_relu %a, %b : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x9xf32>
  return
}

// -----

func.func @second_result_is_checked_too(%a: tensor<4x8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{result 1 has shape (4), but should have (4, 1)}}
  gk.rms_norm %a, %b axis 1 epsilon 0.0
      : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>, tensor<4xf32>
  return
}

// -----

func.func @more_bits_than_the_type(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @below {{'bits' must lie in [1, 8], not 9}}
  gk.quantize %x, %s bits 9 : tensor<4xf32>, tensor<f32> -> tensor<4xi8>
  return
}

// -----

func.func @zero_for_each_input_channel(%x: tensor<1x2x4xi8>, %z: tensor<2xi8>, %s: tensor<i8>) {
  // expected-error @below {{'filter_zero' has shape (2), but should have (1)}}
  gk.integer_conv %x, %x, %s, %z strides [1] dilations [1] low [0] high [0]
      : tensor<1x2x4xi8>, tensor<1x2x4xi8>, tensor<i8>, tensor<2xi8> -> tensor<1x1x1xi32>
  return
}

// -----

func.func @cache_along_the_batch(%x: tensor<4x8xf32>, %n: tensor<4xi64>) {
  // expected-error @below {{the axis must not be that of the batch}}
  gk.update_cache %x, %x, %n axis -2
      : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4xi64> -> tensor<4x8xf32>
  return
}

// -----

func.func @a_length_for_each_step(%x: tensor<4x8xf32>, %n: tensor<4xi64>) {
  // expected-error @below {{'lengths' has shape (4), but should have (8)}}
  gk.reverse_sequence %x, %n time_first : tensor<4x8xf32>, tensor<4xi64> -> tensor<4x8xf32>
  return
}

// -----

func.func @experts_of_another_depth(%x: tensor<4x8xf32>, %w: tensor<3x2x8xf32>, %g: tensor<4x1xi32>) {
  // expected-error @below {{'weights' has shape (3, 2, 8), but should have (?, 8, ?)}}
  gk.grouped_matmul %x, %w, %g
      : tensor<4x8xf32>, tensor<3x2x8xf32>, tensor<4x1xi32> -> tensor<4x1x2xf32>
  return
}

// -----

func.func @several_seeds(%n: tensor<4xi64>) {
  // expected-error @below {{'seed' has shape (4), but should have rank 0}}
  gk.random_normal %n, %n : tensor<4xi64>, tensor<4xi64> -> tensor<4xf32>
  return
}

// -----

func.func @operands_do_not_broadcast(%a: tensor<4x8xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{shapes (4, 8) and (3) do not broadcast}}
  gk.elu %a, %b : tensor<4x8xf32>, tensor<3xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @result_is_too_large(%a: tensor<4xi32>, %b: tensor<f32>, %c: tensor<f32>) {
  // expected-error @below {{has more than 2^56 elements}}
  gk.one_hot %a, %b, %c depth 72057594037927936 axis 0
      : tensor<4xi32>, tensor<f32>, tensor<f32> -> tensor<?x4xf32>
  return
}

// -----

func.func @sigmoid_of_integers(%a: tensor<4xi32>) {
  // expected-error @below {{must be ranked tensor of float values}}
  gk.sigmoid %a : tensor<4xi32>
  return
}

// -----

func.func @softmax_axis(%a: tensor<4x8xf32>) {
  // expected-error @below {{axis 2 is outside [-2, 1] for rank 2}}
  gk.softmax %a axes [2] : tensor<4x8xf32>
  return
}

// -----

func.func @log_softmax_axis_twice(%a: tensor<4x8xf32>) {
  // expected-error @below {{axis 1 is named twice}}
  gk.log_softmax %a axes [1, -1] : tensor<4x8xf32>
  return
}

// -----

func.func @hardmax_of_a_scalar(%a: tensor<f32>) {
  // expected-error @below {{axis 0 does not exist at rank 0}}
  gk.hardmax %a axis 0 : tensor<f32>
  return
}

// -----

func.func @dropout_keeps_nothing(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{'keep' must lie in (0, 1], not 0}}
  gk.dropout %a, %b keep 0.0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @add_n_of_nothing() {
  // expected-error @below {{expected 1 or more operands}}
  "gk.add_n"() : () -> tensor<4xf32>
  return
}

// -----

func.func @add_n_mixes_types(%a: tensor<4xf32>, %b: tensor<4xf16>) {
  // expected-error @below {{requires the same element type}}
  gk.add_n %a, %b : tensor<4xf32>, tensor<4xf16> -> tensor<4xf32>
  return
}

// -----

func.func @bias_add_length(%a: tensor<4x8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{'bias' has shape (8), but should have (4)}}
  gk.bias_add %a, %b axis 0 : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @complex_of_other_parts(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{real has the type of the parts of result}}
  gk.complex %a, %b : tensor<4xf32>, tensor<4xf32> -> tensor<4xcomplex<f64>>
  return
}

// -----

func.func @dropout_grad_keeps_too_much(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{'keep' must lie in (0, 1], not 1.5}}
  gk.dropout_grad %a, %b keep 1.5 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @extremum_grad_of_a_sum(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{the combiner must be max or min, not sum}}
  gk.extremum_grad sum %a, %b, %c
      : tensor<4xf32>, tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @extremum_grad_shapes(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<3xf32>) {
  // expected-error @below {{shapes (4) and (3) do not broadcast}}
  gk.extremum_grad max %a, %b, %c
      : tensor<4xf32>, tensor<4xf32>, tensor<3xf32> -> tensor<4xf32>, tensor<3xf32>
  return
}

// -----

func.func @bias_add_grad_axis(%a: tensor<4xf32>) {
  // expected-error @below {{axis 1 is outside [-1, 0]}}
  gk.bias_add_grad %a axis 1 : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @softmax_grad_scale_grows(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{'scale' has shape (2, 4), which does not broadcast to (4)}}
  gk.softmax_grad %a, %b, %c axes [0]
      : tensor<4xf32>, tensor<4xf32>, tensor<2x4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @log_softmax_grad_result(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{'y' has shape (3), which does not broadcast to (4)}}
  gk.log_softmax_grad %a, %b axes [0] : tensor<4xf32>, tensor<3xf32> -> tensor<4xf32>
  return
}

// -----

func.func @layer_norm_grad_params_axis(
    %a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>, %d: tensor<1xf32>, %e: tensor<1xf32>) {
  // expected-error @below {{axis 2 is outside [-1, 1] for rank 1}}
  gk.layer_norm_grad %a, %b, %c, %d, %e axis 0 params_axis 2 epsilon 0.0
      : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>
      -> tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @layer_norm_grad_mean(
    %a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>, %d: tensor<2xf32>, %e: tensor<1xf32>) {
  // expected-error @below {{'mean' has shape (2), which does not broadcast to (4)}}
  gk.layer_norm_grad %a, %b, %c, %d, %e axis 0 params_axis 0 epsilon 0.0
      : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, tensor<1xf32>
      -> tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @batch_norm_grad_channels_disagree(
    %a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<4xf32>, %d: tensor<4xf32>, %e: tensor<3xf32>) {
  // expected-error @below {{'spread' has shape (3), but should have (4)}}
  gk.batch_norm_grad %a, %b, %c, %d, %e axis 0 epsilon 0.0
      : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>, tensor<3xf32>
      -> tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
  return
}

// -----

func.func @dense_of_a_vector(%a: tensor<8xf32>, %b: tensor<8x3xf32>) {
  // expected-error @below {{'lhs' has shape (8), but should have rank 2 or more}}
  gk.dense %a, %b : tensor<8xf32>, tensor<8x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @dense_inner_sizes(%a: tensor<4x8xf32>, %b: tensor<8x3xf32>) {
  // expected-error @below {{shapes (4, 8) and (3, 8) are not (batch..., M, K) and (batch..., K, N)}}
  gk.dense %a, %b transpose_rhs : tensor<4x8xf32>, tensor<8x3xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @dense_batches(%a: tensor<2x4x8xf32>, %b: tensor<3x8x3xf32>) {
  // expected-error @below {{shapes (2) and (3) do not broadcast}}
  gk.dense %a, %b : tensor<2x4x8xf32>, tensor<3x8x3xf32> -> tensor<2x4x3xf32>
  return
}

// -----

func.func @dense_bias(%a: tensor<4x8xf32>, %b: tensor<8x3xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{'bias' has shape (4), which does not broadcast to (4, 3)}}
  gk.dense %a, %b, %c : tensor<4x8xf32>, tensor<8x3xf32>, tensor<4xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @dense_mixes_integers(%a: tensor<4x8xi8>, %b: tensor<8x3xi8>) {
  // expected-error @below {{mixes 'i8' and 'i32', but only float types may differ}}
  gk.dense %a, %b : tensor<4x8xi8>, tensor<8x3xi8> -> tensor<4x3xi32>
  return
}

// -----

func.func @einsum_operand_count(%a: tensor<4x8xf32>) {
  // expected-error @below {{the equation is for 2 operands, but there are 1}}
  gk.einsum "ij,jk" %a : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @einsum_rank(%a: tensor<4x8xf32>) {
  // expected-error @below {{the term 'ijk' does not fit shape (4, 8)}}
  gk.einsum "ijk" %a : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @einsum_digit(%a: tensor<4x8xf32>) {
  // expected-error @below {{the term 'i1' may hold only letters and '...'}}
  gk.einsum "i1" %a : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @einsum_two_ellipses(%a: tensor<4x8xf32>) {
  // expected-error @below {{has more than one '...'}}
  gk.einsum "...i..." %a : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @einsum_loses_the_ellipsis(%a: tensor<4x8xf32>) {
  // expected-error @below {{the result's term 'i' lacks '...'}}
  gk.einsum "...i->i" %a : tensor<4x8xf32> -> tensor<8xf32>
  return
}

// -----

func.func @einsum_invents_a_letter(%a: tensor<4x8xf32>) {
  // expected-error @below {{'k' must occur once in the result, and in some operand}}
  gk.einsum "ij->k" %a : tensor<4x8xf32> -> tensor<8xf32>
  return
}

// -----

func.func @einsum_diagonal(%a: tensor<4x8xf32>) {
  // expected-error @below {{a diagonal needs equal sizes, not (4, 8)}}
  gk.einsum "ii->i" %a : tensor<4x8xf32> -> tensor<4xf32>
  return
}

// -----

func.func @einsum_sizes(%a: tensor<4xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{shapes (4) and (8) do not broadcast}}
  gk.einsum "i,i" %a, %b : tensor<4xf32>, tensor<8xf32> -> tensor<f32>
  return
}

// -----

func.func @conv_filter_rank(%a: tensor<1x4x8xf32>, %b: tensor<2x4xf32>) {
  // expected-error @below {{'filter' has shape (2, 4), but should have rank 3}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0]
      : tensor<1x4x8xf32>, tensor<2x4xf32> -> tensor<1x2x8xf32>
  return
}

// -----

func.func @conv_dynamic_window(%a: tensor<1x4x8xf32>, %b: tensor<2x4x?xf32>) {
  // expected-error @below {{the filter's window (?) must be static}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0]
      : tensor<1x4x8xf32>, tensor<2x4x?xf32> -> tensor<1x2x?xf32>
  return
}

// -----

func.func @conv_no_groups(%a: tensor<1x4x8xf32>, %b: tensor<2x4x1xf32>) {
  // expected-error @below {{'groups' must be at least 1, not 0}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0] groups 0
      : tensor<1x4x8xf32>, tensor<2x4x1xf32> -> tensor<1x2x8xf32>
  return
}

// -----

func.func @conv_input_groups(%a: tensor<1x4x8xf32>, %b: tensor<3x1x1xf32>) {
  // expected-error @below {{4 input channels do not divide into 3 equal parts}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0] groups 3
      : tensor<1x4x8xf32>, tensor<3x1x1xf32> -> tensor<1x3x8xf32>
  return
}

// -----

func.func @conv_output_groups(%a: tensor<1x4x8xf32>, %b: tensor<3x2x1xf32>) {
  // expected-error @below {{3 output channels do not divide into 2 equal parts}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0] groups 2
      : tensor<1x4x8xf32>, tensor<3x2x1xf32> -> tensor<1x3x8xf32>
  return
}

// -----

func.func @conv_channels(%a: tensor<1x4x8xf32>, %b: tensor<2x3x1xf32>) {
  // expected-error @below {{'filter' has shape (2, 3, 1), but should have (2, 4, 1)}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0]
      : tensor<1x4x8xf32>, tensor<2x3x1xf32> -> tensor<1x2x8xf32>
  return
}

// -----

func.func @conv_bias(%a: tensor<1x4x8xf32>, %b: tensor<2x4x1xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{'bias' has shape (4), but should have (2)}}
  gk.conv %a, %b, %c strides [1] dilations [1] low [0] high [0]
      : tensor<1x4x8xf32>, tensor<2x4x1xf32>, tensor<4xf32> -> tensor<1x2x8xf32>
  return
}

// -----

func.func @conv_list_length(%a: tensor<1x4x8x8xf32>, %b: tensor<2x4x1x1xf32>) {
  // expected-error @below {{'strides' has length 1, but should have 2}}
  gk.conv %a, %b strides [1] dilations [1] low [0] high [0]
      : tensor<1x4x8x8xf32>, tensor<2x4x1x1xf32> -> tensor<1x2x8x8xf32>
  return
}

// -----

func.func @attention_rank(%a: tensor<2x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x5x8xf32>) {
  // expected-error @below {{'query' has shape (2, 5, 8), but should have rank 4}}
  gk.attention %a, %b, %c
      : tensor<2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @attention_features(
    %a: tensor<1x2x5x8xf32>, %b: tensor<1x2x5x4xf32>, %c: tensor<1x2x5x8xf32>) {
  // expected-error @below {{'key' has shape (1, 2, 5, 4), but should have (1, ?, ?, 8)}}
  gk.attention %a, %b, %c
      : tensor<1x2x5x8xf32>, tensor<1x2x5x4xf32>, tensor<1x2x5x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @attention_lengths(
    %a: tensor<1x2x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x6x8xf32>) {
  // expected-error @below {{'value' has shape (1, 2, 6, 8), but should have (1, 2, 5, ?)}}
  gk.attention %a, %b, %c
      : tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x6x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @attention_heads(
    %a: tensor<1x3x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x5x8xf32>) {
  // expected-error @below {{3 query heads do not divide into 2 equal parts}}
  gk.attention %a, %b, %c
      : tensor<1x3x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32> -> tensor<1x3x5x8xf32>
  return
}

// -----

func.func @attention_stage(
    %a: tensor<1x2x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x5x8xf32>) {
  // expected-error @below {{'stage' must lie in [0, 4], not 5}}
  gk.attention %a, %b, %c stage 5
      : tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @attention_mask(
    %a: tensor<1x2x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x5x8xf32>, %d: tensor<4xi1>) {
  // expected-error @below {{'mask' has shape (4), which does not broadcast to (1, 2, 5, 5)}}
  gk.attention %a, %b, %c mask(%d : tensor<4xi1>)
      : tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @attention_past_alone(
    %a: tensor<1x2x5x8xf32>, %b: tensor<1x2x5x8xf32>, %c: tensor<1x2x5x8xf32>, %past: index) {
  // expected-error @below {{'past' has a meaning only with 'causal'}}
  gk.attention %a, %b, %c past %past
      : tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32>, tensor<1x2x5x8xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @rotary_head_axis(%a: tensor<1x2x5x8xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{'head_axis' must be 1 or 2, not 3}}
  gk.rotary_embedding %a, %b, %c head_axis 3
      : tensor<1x2x5x8xf32>, tensor<4xf32>, tensor<4xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @rotary_tables_differ(%a: tensor<1x2x5x8xf32>, %b: tensor<4xf32>, %c: tensor<2xf32>) {
  // expected-error @below {{'cos' and 'sin' must end in one static size}}
  gk.rotary_embedding %a, %b, %c
      : tensor<1x2x5x8xf32>, tensor<4xf32>, tensor<2xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @rotary_too_many_pairs(%a: tensor<1x2x5x8xf32>, %b: tensor<5xf32>, %c: tensor<5xf32>) {
  // expected-error @below {{5 pairs do not fit in 8 features}}
  gk.rotary_embedding %a, %b, %c
      : tensor<1x2x5x8xf32>, tensor<5xf32>, tensor<5xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @rotary_length(%a: tensor<1x2x5x8xf32>, %b: tensor<6x4xf32>, %c: tensor<6x4xf32>) {
  // expected-error @below {{'cos' has shape (6, 4), which does not broadcast to (1, 5, 4)}}
  gk.rotary_embedding %a, %b, %c
      : tensor<1x2x5x8xf32>, tensor<6x4xf32>, tensor<6x4xf32> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @rotary_positions(
    %a: tensor<1x2x5x8xf32>, %b: tensor<6x4xf32>, %c: tensor<6x4xf32>, %d: tensor<6xi64>) {
  // expected-error @below {{'positions' has shape (6), which does not broadcast to (1, 5)}}
  gk.rotary_embedding %a, %b, %c, %d
      : tensor<1x2x5x8xf32>, tensor<6x4xf32>, tensor<6x4xf32>, tensor<6xi64> -> tensor<1x2x5x8xf32>
  return
}

// -----

func.func @strided_slice_list_length(%a: tensor<4x8xf32>) {
  // expected-error @below {{'begins' has length 1, but should have 2}}
  gk.strided_slice %a begins [0] ends [1, 1] steps [1, 1] : tensor<4x8xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @strided_slice_stands_still(%a: tensor<4xf32>) {
  // expected-error @below {{a step may not be 0}}
  gk.strided_slice %a begins [0] ends [1] steps [0] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @split_unevenly(%a: tensor<5xf32>) {
  // expected-error @below {{5 elements do not divide into 2 equal parts}}
  gk.split %a axis 0 : tensor<5xf32> -> tensor<2xf32>, tensor<2xf32>
  return
}

// -----

func.func @stack_shapes_differ(%a: tensor<4xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{'input' has shape (3), but should have (4)}}
  gk.stack %a, %b axis 0 : tensor<4xf32>, tensor<3xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @stack_axis(%a: tensor<4xf32>) {
  // expected-error @below {{axis 2 is outside [-2, 1]}}
  gk.stack %a axis 2 : tensor<4xf32> -> tensor<4x1xf32>
  return
}

// -----

func.func @flatten_axis(%a: tensor<4x8xf32>) {
  // expected-error @below {{axis -3 is outside [-2, 2] for rank 2}}
  gk.flatten %a axis -3 : tensor<4x8xf32> -> tensor<4x8xf32>
  return
}

// -----

func.func @one_hot_depth(%a: tensor<4xi32>, %b: tensor<f32>, %c: tensor<f32>) {
  // expected-error @below {{'depth' must be at least 0, not -1}}
  gk.one_hot %a, %b, %c depth -1 axis 0 : tensor<4xi32>, tensor<f32>, tensor<f32> -> tensor<?x4xf32>
  return
}

// -----

func.func @one_hot_values(%a: tensor<4xi32>, %b: tensor<f32>, %c: tensor<2xf32>) {
  // expected-error @below {{'off' has shape (2), but should hold one element}}
  gk.one_hot %a, %b, %c depth 3 axis 0
      : tensor<4xi32>, tensor<f32>, tensor<2xf32> -> tensor<3x4xf32>
  return
}

// -----

func.func @eye_like_a_vector(%a: tensor<4xf32>) {
  // expected-error @below {{'input' has shape (4), but should have rank 2}}
  gk.eye_like %a diagonal 0 : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @triangle_diagonals(%a: tensor<4x8xf32>, %b: tensor<2xi64>) {
  // expected-error @below {{'diagonal' has shape (2), but should hold one element}}
  gk.triangle %a, %b : tensor<4x8xf32>, tensor<2xi64> -> tensor<4x8xf32>
  return
}

// -----

func.func @extend_mode(%a: tensor<4xf32>) {
  // expected-error @below {{one of edge, reflect, wrap}}
  gk.extend %a mode "mirror" low [1] high [1] : tensor<4xf32> -> tensor<6xf32>
  return
}

// -----

func.func @extend_shrinks(%a: tensor<4xf32>) {
  // expected-error @below {{padding (-1) needs a count of 0 or more}}
  gk.extend %a mode "edge" low [-1] high [1] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @depth_to_space_channels(%a: tensor<1x6x2x2xf32>) {
  // expected-error @below {{6 channels do not divide into 4 equal parts}}
  gk.depth_to_space %a block 2 : tensor<1x6x2x2xf32> -> tensor<1x1x4x4xf32>
  return
}

// -----

func.func @space_to_depth_columns(%a: tensor<1x1x4x5xf32>) {
  // expected-error @below {{5 columns do not divide into 2 equal parts}}
  gk.space_to_depth %a block 2 : tensor<1x1x4x5xf32> -> tensor<1x4x2x2xf32>
  return
}

// -----

func.func @space_to_depth_block(%a: tensor<1x1x4x4xf32>) {
  // expected-error @below {{'block' must be at least 1, not 0}}
  gk.space_to_depth %a block 0 : tensor<1x1x4x4xf32> -> tensor<1x4x2x2xf32>
  return
}

// -----

func.func @take_axis(%a: tensor<4xf32>, %b: tensor<2xi64>) {
  // expected-error @below {{axis 1 is outside [-1, 0]}}
  gk.take %a, %b axis 1 : tensor<4xf32>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @gather_elements_rank(%a: tensor<4x8xf32>, %b: tensor<2xi64>) {
  // expected-error @below {{'indices' has shape (2), but should have rank 2}}
  gk.gather_elements %a, %b axis 0 : tensor<4x8xf32>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @gather_nd_too_deep(%a: tensor<4x8xf32>, %b: tensor<4x2xi64>) {
  // expected-error @below {{'indices' has shape (4, 2), but must end in a static size of at most 1}}
  gk.gather_nd %a, %b batch_axes 1 : tensor<4x8xf32>, tensor<4x2xi64> -> tensor<4xf32>
  return
}

// -----

func.func @gather_nd_batches(%a: tensor<4x8xf32>, %b: tensor<3x1xi64>) {
  // expected-error @below {{'indices' has shape (3, 1), but should have (4, 1)}}
  gk.gather_nd %a, %b batch_axes 1 : tensor<4x8xf32>, tensor<3x1xi64> -> tensor<3xf32>
  return
}

// -----

func.func @gather_nd_negative_batch_axes(%a: tensor<4x8xf32>, %b: tensor<3x1xi64>) {
  // expected-error @below {{'batch_axes' must be at least 0, not -1}}
  gk.gather_nd %a, %b batch_axes -1 : tensor<4x8xf32>, tensor<3x1xi64> -> tensor<3xf32>
  return
}

// -----

func.func @scatter_elements_updates(%a: tensor<4xf32>, %b: tensor<2xi64>, %c: tensor<3xf32>) {
  // expected-error @below {{'updates' has shape (3), but should have (2)}}
  gk.scatter_elements %a, %b, %c axis 0 : tensor<4xf32>, tensor<2xi64>, tensor<3xf32>
  return
}

// -----

func.func @scatter_nd_updates(%a: tensor<4x8xf32>, %b: tensor<2x1xi64>, %c: tensor<2x4xf32>) {
  // expected-error @below {{'updates' has shape (2, 4), but should have (2, 8)}}
  gk.scatter_nd sum %a, %b, %c : tensor<4x8xf32>, tensor<2x1xi64>, tensor<2x4xf32>
  return
}

// -----

func.func @layer_norm_axis(%a: tensor<4x8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{axis 3 is outside [-2, 2] for rank 2}}
  gk.layer_norm %a, %b axis 3 epsilon 0.0
      : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>, tensor<4x1xf32>, tensor<4x1xf32>
  return
}

// -----

func.func @layer_norm_beta(%a: tensor<4x8xf32>, %b: tensor<8xf32>, %c: tensor<4xf32>) {
  // expected-error @below {{'beta' has shape (4), which does not broadcast to (4, 8)}}
  gk.layer_norm %a, %b, %c axis 1 epsilon 0.0
      : tensor<4x8xf32>, tensor<8xf32>, tensor<4xf32>
      -> tensor<4x8xf32>, tensor<4x1xf32>, tensor<4x1xf32>
  return
}

// -----

func.func @rms_norm_gamma(%a: tensor<4x8xf32>, %b: tensor<4xf32>) {
  // expected-error @below {{'gamma' has shape (4), which does not broadcast to (4, 8)}}
  gk.rms_norm %a, %b axis 1 epsilon 0.0
      : tensor<4x8xf32>, tensor<4xf32> -> tensor<4x8xf32>, tensor<4x1xf32>
  return
}

// -----

func.func @group_norm_groups(%a: tensor<4x8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>) {
  // expected-error @below {{8 channels do not divide into 3 equal parts}}
  gk.group_norm %a, %b, %c groups 3 epsilon 0.0
      : tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>
      -> tensor<4x8xf32>, tensor<4x3xf32>, tensor<4x3xf32>
  return
}

// -----

func.func @batch_norm_variance(
    %a: tensor<4x8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>, %d: tensor<8xf32>, %e: tensor<1x8xf32>) {
  // expected-error @below {{'variance' has shape (1, 8), but should have (8)}}
  gk.batch_norm %a, %b, %c, %d, %e axis 1 epsilon 0.0
      : tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<1x8xf32>
      -> tensor<4x8xf32>
  return
}

// -----

func.func @batch_norm_training_mean(
    %a: tensor<8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>, %d: tensor<4xf32>, %e: tensor<8xf32>) {
  // expected-error @below {{'running_mean' has shape (4), but should have (8)}}
  gk.batch_norm_training %a, %b, %c, %d, %e axis 0 epsilon 0.0 momentum 0.1
      : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<4xf32>, tensor<8xf32>
      -> tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @standardize_axis(%a: tensor<4xf32>) {
  // expected-error @below {{axis 1 is outside [-1, 0]}}
  gk.standardize %a axes [1] epsilon 0.0 : tensor<4xf32>
  return
}

// -----

func.func @lp_normalize_power(%a: tensor<4xf32>) {
  // expected-error @below {{'p' must be positive and finite, not 0}}
  gk.lp_normalize %a axes [0] p 0.0 : tensor<4xf32>
  return
}

// -----

func.func @local_response_norm_size(%a: tensor<4x8xf32>) {
  // expected-error @below {{'size' must be at least 1, not 0}}
  gk.local_response_norm %a size 0 alpha 1.0 beta 1.0 bias 1.0 : tensor<4x8xf32>
  return
}

// -----

func.func @max_pool_of_a_vector(%a: tensor<8xf32>) {
  // expected-error @below {{'input' has shape (8), but should have rank 2 or more}}
  gk.max_pool %a window [2] strides [1] dilations [1] low [0] high [0]
      : tensor<8xf32> -> tensor<7xf32>
  return
}

// -----

func.func @average_pool_empty_window(%a: tensor<1x1x8xf32>) {
  // expected-error @below {{'window' must be at least 1, not 0}}
  gk.average_pool %a window [0] strides [1] dilations [1] low [0] high [0]
      : tensor<1x1x8xf32> -> tensor<1x1x8xf32>
  return
}

// -----

func.func @lp_pool_power(%a: tensor<1x1x8xf32>) {
  // expected-error @below {{'p' must be positive and finite, not -1}}
  gk.lp_pool %a window [2] strides [1] dilations [1] low [0] high [0] p -1.0
      : tensor<1x1x8xf32> -> tensor<1x1x7xf32>
  return
}

// -----

func.func @mean_keeps_no_axes(%a: tensor<4x8xf32>) {
  // expected-error @below {{result 0 has shape (4, 1), but should have (4)}}
  gk.mean %a axes [1] : tensor<4x8xf32> -> tensor<4x1xf32>
  return
}

// -----

func.func @cumsum_axis(%a: tensor<4xf32>) {
  // expected-error @below {{axis 1 is outside [-1, 0]}}
  gk.cumsum %a axis 1 : tensor<4xf32>
  return
}

// -----

func.func @arg_reduce_of_a_product(%a: tensor<4xf32>) {
  // expected-error @below {{the combiner must be max or min, not product}}
  gk.arg_reduce product %a axis 0 : tensor<4xf32> -> tensor<i32>, tensor<f32>
  return
}

// -----

func.func @equal_count_does_not_broadcast(%a: tensor<4xf32>, %b: tensor<1xf32>) {
  // expected-error @below {{'rhs' has shape (1), but should have (4)}}
  gk.equal_count %a, %b : tensor<4xf32>, tensor<1xf32> -> tensor<1xf32>
  return
}

// -----

func.func @segment_sum_ids(%a: tensor<4x8xf32>, %b: tensor<8xi32>) {
  // expected-error @below {{'ids' has shape (8), but should have (4)}}
  gk.segment_sum %a, %b segments 2 : tensor<4x8xf32>, tensor<8xi32> -> tensor<2x8xf32>
  return
}

// -----

func.func @segment_sum_segments(%a: tensor<4xf32>, %b: tensor<4xi32>) {
  // expected-error @below {{'segments' must be at least 0, not -2}}
  gk.segment_sum %a, %b segments -2 : tensor<4xf32>, tensor<4xi32> -> tensor<?xf32>
  return
}

// -----

func.func @softmax_cross_entropy_of_a_scalar(%a: tensor<f32>, %b: tensor<f32>) {
  // expected-error @below {{'logits' has shape (), but should have rank 1 or more}}
  gk.softmax_cross_entropy %a, %b : tensor<f32>, tensor<f32> -> tensor<f32>, tensor<f32>
  return
}

// -----

func.func @nll_loss_targets(%a: tensor<4x8xf32>, %b: tensor<8xi64>) {
  // expected-error @below {{'targets' has shape (8), but should have (4)}}
  gk.nll_loss %a, %b reduction "sum" : tensor<4x8xf32>, tensor<8xi64> -> tensor<f32>
  return
}

// -----

func.func @nll_loss_weight(%a: tensor<4x8xf32>, %b: tensor<4xi64>, %c: tensor<4xf32>) {
  // expected-error @below {{'weight' has shape (4), but should have (8)}}
  gk.nll_loss %a, %b, %c reduction "sum"
      : tensor<4x8xf32>, tensor<4xi64>, tensor<4xf32> -> tensor<f32>
  return
}

// -----

func.func @padding_of_a_dynamic_axis_is_bounded(%a: tensor<1x1x?xf32>) {
  // expected-error @below {{'high' must be at most 2^56, not 9223372036854775807}}
  gk.max_pool %a window [1] strides [2] dilations [1] low [0] high [9223372036854775807] ceil
      : tensor<1x1x?xf32> -> tensor<1x1x?xf32>
  return
}

// -----

func.func @each_part_has_a_count(%a: tensor<4x8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{counts}}
  gk.merge_moments %a, %a, %b
      : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32> -> tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @rstd_must_fit_the_rows(%a: tensor<4x8xf32>, %b: tensor<8xf32>, %r: tensor<4xf32>) {
  // expected-error @below {{rstd}}
  gk.rms_norm_grad %a, %a, %b, %r axis 1
      : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32>, tensor<4xf32>
      -> tensor<4x8xf32>, tensor<8xf32>
  return
}

// -----

func.func @dynamic_pad_without_a_padding(%a: tensor<4xf32>, %n: index) {
  // expected-error @below {{the mode 'constant' needs a padding, and no other takes one}}
  gk.dynamic_pad %a mode "constant" low [%n] high [1] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @dynamic_pad_removes_too_much(%a: tensor<4xf32>) {
  // expected-error @below {{it removes more elements than an axis of (4) has}}
  gk.dynamic_pad %a mode "edge" low [-6] high [1] : tensor<4xf32> -> tensor<?xf32>
  return
}

// -----

func.func @rnn_activation_is_unknown(%a: tensor<1x2x2xf32>) {
  // expected-error @below {{the activation "sine" is unknown}}
  gk.rnn %a, %a, %a activations ["sine"]
      : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> tensor<1x1x2x2xf32>, tensor<1x2x2xf32>
  return
}

// -----

func.func @rnn_activation_lacks_its_number(%a: tensor<1x2x2xf32>) {
  // expected-error @below {{the activation "elu" needs 'alphas'}}
  gk.rnn %a, %a, %a activations ["elu"]
      : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> tensor<1x1x2x2xf32>, tensor<1x2x2xf32>
  return
}

// -----

func.func @rnn_has_too_many_activations(%a: tensor<1x2x2xf32>) {
  // expected-error @below {{'activations' has length 2, but should have 1}}
  gk.rnn %a, %a, %a activations ["relu", "relu"]
      : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> tensor<1x1x2x2xf32>, tensor<1x2x2xf32>
  return
}

// -----

func.func @rnn_has_stray_numbers(%a: tensor<1x2x2xf32>) {
  // expected-error @below {{need one number for each of 'activations'}}
  gk.rnn %a, %a, %a alphas [1.0]
      : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> tensor<1x1x2x2xf32>, tensor<1x2x2xf32>
  return
}

// -----

func.func @rnn_clip_is_negative(%a: tensor<1x2x2xf32>) {
  // expected-error @below {{'clip' must be at least 0}}
  gk.rnn %a, %a, %a clip -1.0
      : tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> tensor<1x1x2x2xf32>, tensor<1x2x2xf32>
  return
}

// -----

func.func @linear_attention_heads_do_not_divide(%q: tensor<1x1x2x1xf32>, %v: tensor<1x1x3x1xf32>) {
  // expected-error @below {{3 heads of the value do not divide into 2 equal parts}}
  gk.linear_attention %q, %q, %v, %v scale 1.0
      : tensor<1x1x2x1xf32>, tensor<1x1x2x1xf32>, tensor<1x1x3x1xf32>, tensor<1x1x3x1xf32>
      -> tensor<1x1x3x1xf32>, tensor<1x1x3x1xf32>
  return
}

// -----

func.func @det_is_not_square(%a: tensor<2x3xf32>) {
  // expected-error @below {{'input' has shape (2, 3), but should have (2, 2)}}
  gk.det %a : tensor<2x3xf32> -> tensor<f32>
  return
}

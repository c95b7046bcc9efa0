// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @axis_past_the_end(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis 3 is outside [-3, 2] for shape (2, 3)}}
  %y = gk.expand_dims %x axis [3, 0] : tensor<2x3xf32> -> tensor<1x2x3x1xf32>
  return
}

// -----

func.func @axis_before_the_start(%x: tensor<2x3xf32>) {
  // expected-error @below {{axis -4 is outside [-3, 2]}}
  %y = gk.expand_dims %x axis -4 : tensor<2x3xf32> -> tensor<1x2x3xf32>
  return
}

// -----

func.func @missing_axis(%x: tensor<2xf32>) {
  // expected-error @below {{requires attribute 'axis'}}
  %y = "gk.expand_dims"(%x) : (tensor<2xf32>) -> tensor<1x2xf32>
  return
}

// -----

func.func @wrong_result(%x: tensor<2x3xf32>) {
  // expected-error @below {{result has shape (1, 2, 1, 3), but should have (1, 2, 3, 1)}}
  %y = gk.expand_dims %x axis [2, 0] : tensor<2x3xf32> -> tensor<1x2x1x3xf32>
  return
}

// -----

func.func @repeated_squeeze_axis(%x: tensor<1x3x1xf32>) {
  // expected-error @below {{twice}}
  %y = gk.squeeze %x axis [0, -3] : tensor<1x3x1xf32> -> tensor<3x1xf32>
  return
}

// -----

func.func @squeeze_axis_of_a_scalar(%x: tensor<f32>) {
  // expected-error @below {{axis 0 does not exist at rank 0}}
  %y = gk.squeeze %x axis 0 : tensor<f32> -> tensor<f32>
  return
}

// -----

func.func @squeeze_keeps_a_listed_one(%x: tensor<1x3x1xf32>) {
  // expected-error @below {{dropping the listed axes of size 1 from (1, 3, 1) cannot give (3, 1)}}
  %y = gk.squeeze %x : tensor<1x3x1xf32> -> tensor<3x1xf32>
  return
}

// -----

func.func @ambiguous_squeeze(%x: tensor<?x3x?xf32>) {
  // expected-error @below {{leaves open which dynamic axes of (?, 3, ?) are dropped}}
  %y = gk.squeeze %x : tensor<?x3x?xf32> -> tensor<?x?xf32>
  return
}

// -----

func.func @minus_one_on_a_new_axis(%x: tensor<3xf32>) {
  // expected-error @below {{-1 keeps a size of the input (3), but axis 0 is new}}
  %y = gk.expand %x shape [-1, 3] : tensor<3xf32> -> tensor<1x3xf32>
  return
}

// -----

func.func @other_negative_size(%x: tensor<1xf32>) {
  // expected-error @below {{target size -2 is negative}}
  %y = gk.expand %x shape [-2] : tensor<1xf32> -> tensor<2xf32>
  return
}

// -----

func.func @only_one_may_grow(%x: tensor<2xf32>) {
  // expected-error @below {{size 2 would become 4, and only 1 may change}}
  %y = gk.expand %x shape [4] : tensor<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @only_one_may_vanish(%x: tensor<2xf32>) {
  // expected-error @below {{size 2 would become 0}}
  %y = gk.expand %x shape [0] : tensor<2xf32> -> tensor<0xf32>
  return
}

// -----

func.func @target_of_lower_rank(%x: tensor<2x3xf32>, %o: tensor<3xf32>) {
  // expected-error @below {{the target (3) has fewer axes than the input (2, 3)}}
  %y = gk.expand_as %x, %o : tensor<2x3xf32>, tensor<3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @too_many_elements(%x: tensor<f32>) {
  // expected-error @below {{more than 2^56 elements}}
  %y = gk.expand %x shape [4294967296, 4294967296] : tensor<f32> -> tensor<?x?xf32>
  return
}

// -----

func.func @no_target(%x: tensor<2xf32>) {
  // expected-error @below {{needs either a shape tensor or the attribute 'shape'}}
  %y = gk.expand %x : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @two_targets(%x: tensor<2xf32>) {
  // expected-error @below {{needs either a second tensor or the attribute 'target_shape'}}
  %y = gk.expand_as %x, %x target_shape [2] : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @shape_tensor_of_another_length(%x: tensor<1xf32>, %s: tensor<3xi64>) {
  // expected-error @below {{but the result has 2 axes}}
  %y = gk.expand %x, %s : tensor<1xf32>, tensor<3xi64> -> tensor<?x?xf32>
  return
}

// -----

func.func @opaque_without_a_name(%x: tensor<2xf32>) {
  // expected-error @below {{needs a name}}
  %y = gk.opaque ""(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @opaque_posing_as_another_op(%x: tensor<2xf32>) {
  // expected-error @below {{name 'gk.squeeze' belongs to a dialect}}
  %y = gk.opaque "gk.squeeze"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

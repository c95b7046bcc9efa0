// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @ranks_differ(%x: tensor<1x2x5xf32>, %w: tensor<3x2xf32>) {
  // expected-error @below {{shapes (1, 2, 5) and (3, 2) are not (N, C, space...) and (O, C / groups, window...)}}
  %y = gk.convolve %x, %w strides [1] dilations [1] : tensor<1x2x5xf32>, tensor<3x2xf32> -> tensor<1x3x5xf32>
  return
}

// -----

func.func @dynamic_window(%x: tensor<1x2x5xf32>, %w: tensor<3x2x?xf32>) {
  // expected-error @below {{the filter's window (?) must be static and positive}}
  %y = gk.convolve %x, %w strides [1] dilations [1] : tensor<1x2x5xf32>, tensor<3x2x?xf32> -> tensor<1x3x?xf32>
  return
}

// -----

func.func @stride_of_zero(%x: tensor<1x2x5xf32>, %w: tensor<3x2x2xf32>) {
  // expected-error @below {{'strides' is (0), but needs a positive entry for each of the 1 spatial axes}}
  %y = gk.convolve %x, %w strides [0] dilations [1] : tensor<1x2x5xf32>, tensor<3x2x2xf32> -> tensor<1x3x4xf32>
  return
}

// -----

func.func @no_groups(%x: tensor<1x2x5xf32>, %w: tensor<3x2x2xf32>) {
  // expected-error @below {{'groups' is 0, but must be at least 1}}
  %y = gk.convolve %x, %w strides [1] dilations [1] groups 0 : tensor<1x2x5xf32>, tensor<3x2x2xf32> -> tensor<1x3x4xf32>
  return
}

// -----

func.func @groups_do_not_divide(%x: tensor<1x4x5xf32>, %w: tensor<3x2x2xf32>) {
  // expected-error @below {{the filter's shape (3, 2, 2) must be static, and start with a multiple of the 2 groups}}
  %y = gk.convolve %x, %w strides [1] dilations [1] groups 2 : tensor<1x4x5xf32>, tensor<3x2x2xf32> -> tensor<1x3x4xf32>
  return
}

// -----

func.func @channels_differ(%x: tensor<1x4x5xf32>, %w: tensor<3x2x2xf32>) {
  // expected-error @below {{the input has 4 channels, but the filter takes 2}}
  %y = gk.convolve %x, %w strides [1] dilations [1] : tensor<1x4x5xf32>, tensor<3x2x2xf32> -> tensor<1x3x4xf32>
  return
}

// -----

func.func @wider_integers_need_casts(%x: tensor<1x2x5xi8>, %w: tensor<3x2x2xi8>) {
  // expected-error @below {{cannot give 'i32' products of 'i8' operands}}
  %y = gk.convolve %x, %w strides [1] dilations [1] : tensor<1x2x5xi8>, tensor<3x2x2xi8> -> tensor<1x3x4xi32>
  return
}

// -----

// expected-error @below {{#gk.packing has 2 sizes, 1 strides and 2 tiles, but needs as many of each}}
#lists_differ = #gk.packing<offset = 0, sizes = [3, 2], strides = [1], tiles = [4, 1]>

// -----

// expected-error @below {{#gk.packing has tiles = [0, 1], but needs entries of at least 1}}
#empty_tile = #gk.packing<offset = 0, sizes = [3, 2], strides = [1, 3], tiles = [0, 1]>

// -----

func.func @other_packed_shape(%p: tensor<2x4xf32>) {
  // expected-error @below {{has an operand of shape (2, 4), but its layout gives (1, 2, 4)}}
  %w = gk.unpack %p layout(#gk.packing<offset = 0, sizes = [3, 2], strides = [1, 3], tiles = [4, 1]>) : tensor<2x4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @layout_leaves_the_tensor(%p: tensor<1x2x4xf32>) {
  // expected-error @below {{has a layout that reaches outside the 6 elements of its result}}
  %w = gk.unpack %p layout(#gk.packing<offset = 1, sizes = [3, 2], strides = [1, 3], tiles = [4, 1]>) : tensor<1x2x4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @dynamic_result(%p: tensor<1x2x4xf32>) {
  // expected-error @below {{gives 'tensor<?x3xf32>', but needs a static shape}}
  %w = gk.unpack %p layout(#gk.packing<offset = 0, sizes = [3, 2], strides = [1, 3], tiles = [4, 1]>) : tensor<1x2x4xf32> -> tensor<?x3xf32>
  return
}

// -----

func.func @not_a_constant(%p: tensor<1x2x4xf32>) {
  // expected-error @below {{needs a gk.constant as its operand}}
  %w = gk.unpack %p layout(#gk.packing<offset = 0, sizes = [3, 2], strides = [1, 3], tiles = [4, 1]>) : tensor<1x2x4xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @read_outside_a_kernel() -> tensor<2x3xf32> {
  %p = gk.constant dense<1.0> : tensor<1x2x4xf32>
  // expected-error @below {{is used by 'func.return', but only a gk.kernel can read a packed constant}}
  %w = gk.unpack %p layout(#gk.packing<offset = 0, sizes = [3, 2], strides = [1, 3], tiles = [4, 1]>) : tensor<1x2x4xf32> -> tensor<2x3xf32>
  return %w : tensor<2x3xf32>
}

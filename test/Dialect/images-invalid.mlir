// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @sizes_and_scales(%x: tensor<4xf32>) {
  // expected-error @below {{'scales' goes with neither 'sizes' nor 'fit'}}
  gk.resize %x axes [0] sizes [8] scales [2.0] : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @resize_by_scales_and_factors(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @below {{'factors' goes with neither 'scales' nor 'fit'}}
  gk.resize %x axes [0] scales [2.0] factors(%s : tensor<f32>) : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @no_sizes(%x: tensor<4xf32>) {
  // expected-error @below {{'sizes' has length 0, but should have 1}}
  gk.resize %x axes [0] : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @scale_of_zero(%x: tensor<4xf32>) {
  // expected-error @below {{a scale must lie in [2^-32, 2^24]}}
  gk.resize %x axes [0] scales [0.0] : tensor<4xf32> -> tensor<0xf32>
  return
}

// -----

func.func @scale_that_would_overflow(%x: tensor<?xf32>) {
  // expected-error @below {{a scale must lie in [2^-32, 2^24]}}
  gk.resize %x axes [0] scales [1.0e30] : tensor<?xf32> -> tensor<?xf32>
  return
}

// -----

func.func @something_from_nothing(%x: tensor<0xf32>) {
  // expected-error @below {{axis 0 is empty, and cannot be resized to 2}}
  gk.resize %x axes [0] sizes [2] : tensor<0xf32> -> tensor<2xf32>
  return
}

// -----

func.func @booleans_do_not_interpolate(%x: tensor<4xi1>) {
  // expected-error @below {{i1 elements need the mode 'nearest', not 'linear'}}
  gk.resize %x axes [0] sizes [2] mode "linear" : tensor<4xi1> -> tensor<2xi1>
  return
}

// -----

func.func @crop_without_a_region(%x: tensor<4xf32>) {
  // expected-error @below {{'tf_crop_and_resize' need a region}}
  gk.resize %x axes [0] sizes [2] coordinates "tf_crop_and_resize" : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @coordinates_of_a_grid(%x: tensor<1x1x4xf32>, %grid: tensor<1x3x2xf32>) {
  // expected-error @below {{'grid' has shape (1, 3, 2), but should have (1, ?, 1)}}
  gk.grid_sample %x, %grid : tensor<1x1x4xf32>, tensor<1x3x2xf32> -> tensor<1x1x3xf32>
  return
}

// -----

func.func @matrix_of_a_grid(%x: tensor<1x2x2xf32>) {
  // expected-error @below {{'input' has shape (1, 2, 2), but should have (?, 2, 3)}}
  gk.affine_grid %x sizes [4, 4] : tensor<1x2x2xf32> -> tensor<1x4x4x2xf32>
  return
}

// -----

func.func @an_image_for_each_box(%x: tensor<1x1x4x4xf32>, %b: tensor<2x4xf32>, %i: tensor<3xi64>) {
  // expected-error @below {{'images' has shape (3), but should have (2)}}
  gk.roi_pool %x, %b, %i bins [1, 1] scale 1.0
      : tensor<1x1x4x4xf32>, tensor<2x4xf32>, tensor<3xi64> -> tensor<2x1x1x1xf32>
  return
}

// -----

func.func @empty_windows(%x: tensor<0xf32>) {
  // expected-error @below {{no pooled axis may be empty}}
  gk.adaptive_average_pool %x sizes [2] : tensor<0xf32> -> tensor<2xf32>
  return
}

// -----

func.func @too_much_is_cut(%x: tensor<1x1x2xf32>) {
  // expected-error @below {{cut more than the 4 elements off axis 2}}
  gk.conv_transpose %x, %x strides [2] dilations [1] low [5] high [0]
      : tensor<1x1x2xf32>, tensor<1x1x2xf32> -> tensor<1x1x0xf32>
  return
}

// -----

func.func @count_of_patches(%x: tensor<1x2x3xf32>) {
  // expected-error @below {{'input' has shape (1, 2, 3), but should have (?, ?, 2)}}
  gk.col2im %x sizes [4] window [2] strides [2] dilations [1] low [0] high [0]
      : tensor<1x2x3xf32> -> tensor<1x1x4xf32>
  return
}

// -----

func.func @an_offset_for_each_element(%x: tensor<1x1x2xf32>) {
  // expected-error @below {{'offsets' has shape (1, 1, 2), but should have (1, 2, 1)}}
  gk.deform_conv %x, %x, %x strides [2] dilations [1] low [0] high [0]
      : tensor<1x1x2xf32>, tensor<1x1x2xf32>, tensor<1x1x2xf32> -> tensor<1x1x1xf32>
  return
}

// RUN: gk-check %s

// Anchors the definitions of the composites that follow ONNX. The results are ONNX Runtime's.

// CALL: -3.5, -0.75, 0.5, 2 ~> nan, -0.8480622, 0.5235987, nan
func.func @asin(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.asin %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.3745856, -0.9315965, 0.5463025, -2.18504
func.func @tan(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.tan %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -16.54263, -0.8223167, 0.5210953, 3.62686
func.func @sinh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.sinh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 16.57282, 1.294683, 1.127626, 3.762196
func.func @cosh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.cosh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -1.965721, -0.6931472, 0.4812118, 1.443635
func.func @asinh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.asinh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> nan, nan, nan, 1.316958
func.func @acosh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.acosh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> nan, -0.9729551, 0.5493062, nan
func.func @atanh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.atanh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -1, -1, 1, 1
func.func @sign(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.sign %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -7, 7, 7, -7; 2, -2, 2, -2 ~> 1, -1, 1, -1
func.func @floor_mod(%x: tensor<4xi64>, %a: tensor<4xi64>) -> tensor<4xi64> {
  %y = gk.floor_mod %x, %a : tensor<4xi64>, tensor<4xi64> -> tensor<4xi64>
  return %y : tensor<4xi64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -1.652452, -0.6254214, 0.5, 2
func.func @celu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.celu %x alpha 2.0 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -1.81838, -0.9893126, 0.625, 2.5
func.func @selu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.selu %x alpha 1.5 gamma 1.25 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The first result is the formula's, in f64: ONNX Runtime's is 4e-6 off.
// CALL: -3.5, -0.75, 0.5, 2 ~> -0.01827044, -0.1838138, 0.3395894, 1.905148
func.func @swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.swish %x alpha 1.5 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 0, 0, 0, 2
func.func @thresholded_relu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.thresholded_relu %x threshold 0.5 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -3.25, 0, 0, 1.75
func.func @shrink(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.shrink %x threshold 0.75 bias 0.25 : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: 1, 5, 2, 1, 3, 4 ~> 1, 1, 0, 0, 0, 1
func.func @hardmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = gk.hardmax %x axis 0 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 2.371708, 2.076656
func.func @lp_norm(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %y = gk.lp_norm %x axes [1] : tensor<2x3xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: 0, 1, 2, 3, 4, 5 ~> 3, 2, 0, 9, 5, 0
func.func @cumsum(%x: tensor<2x3xi64>) -> tensor<2x3xi64> {
  %y = gk.cumsum %x axis 1 exclusive reverse : tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 0.6131393, 0.7970812, -1.410221, -1.336306, 1.069045, 0.2672612
func.func @standardize(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = gk.standardize %x axes [1] epsilon 1.0e-9 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 0.3333333, 0.8333333, -0.7777778, -0.6666667, 0.1666667, -0.2222222
func.func @lp_normalize(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = gk.lp_normalize %x axes [0] p 1.0 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -1.20692, -0.2566885, 0.2308656, 0.9473346
func.func @local_response_norm(%x: tensor<1x4x1x1xf32>) -> tensor<1x4x1x1xf32> {
  %y = gk.local_response_norm %x size 3 alpha 0.5 beta 0.75 bias 2.0 : tensor<1x4x1x1xf32>
  return %y : tensor<1x4x1x1xf32>
}

// CALL: 1, -2, 3, 0.5, 4, 4, -1, 2, 0, 1.5, -3, 2.5; 2, 0, 1, 2; 0.5, 1, 2 ~> -2.666667
func.func @nll_loss(%x: tensor<2x3x2xf32>, %a: tensor<2x2xi64>, %b: tensor<3xf32>) -> tensor<f32> {
  %y = gk.nll_loss %x, %a, %b reduction "mean" ignore 1
      : tensor<2x3x2xf32>, tensor<2x2xi64>, tensor<3xf32> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 0, 1, 2, 3, 4, 5 ~> 0, 1, 0, 0, 0, 1
func.func @eye_like(%x: tensor<2x3xi64>) -> tensor<2x3xi64> {
  %y = gk.eye_like %x diagonal 1 : tensor<2x3xi64> -> tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CALL: 1, 2, 3, 4, 5, 6, 7, 8, 9; -1 ~> 1, 2, 3, 4, 5, 6, 0, 8, 9
func.func @triangle(%x: tensor<3x3xi64>, %a: tensor<i64>) -> tensor<3x3xi64> {
  %y = gk.triangle %x, %a upper : tensor<3x3xi64>, tensor<i64> -> tensor<3x3xi64>
  return %y : tensor<3x3xi64>
}

// CALL: 1, 2, 3 ~> 1, 1, 1, 2, 3, 3
func.func @extend_edge(%x: tensor<3xi64>) -> tensor<6xi64> {
  %y = gk.extend %x mode "edge" low [2] high [1] : tensor<3xi64> -> tensor<6xi64>
  return %y : tensor<6xi64>
}

// CALL: 1, 2, 3 ~> 3, 2, 1, 2, 3, 2
func.func @extend_reflect(%x: tensor<3xi64>) -> tensor<6xi64> {
  %y = gk.extend %x mode "reflect" low [2] high [1] : tensor<3xi64> -> tensor<6xi64>
  return %y : tensor<6xi64>
}

// CALL: 1, 2, 3 ~> 2, 3, 1, 2, 3, 1
func.func @extend_wrap(%x: tensor<3xi64>) -> tensor<6xi64> {
  %y = gk.extend %x mode "wrap" low [2] high [1] : tensor<3xi64> -> tensor<6xi64>
  return %y : tensor<6xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 ~> 0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15
func.func @depth_to_space(%x: tensor<1x8x1x2xf32>) -> tensor<1x2x2x4xf32> {
  %y = gk.depth_to_space %x block 2 : tensor<1x8x1x2xf32> -> tensor<1x2x2x4xf32>
  return %y : tensor<1x2x2x4xf32>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 ~> 0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15
func.func @channels_to_space(%x: tensor<1x8x1x2xf32>) -> tensor<1x2x2x4xf32> {
  %y = gk.depth_to_space %x block 2 channels_first : tensor<1x8x1x2xf32> -> tensor<1x2x2x4xf32>
  return %y : tensor<1x2x2x4xf32>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 ~> 0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15
func.func @space_to_depth(%x: tensor<1x2x2x4xf32>) -> tensor<1x8x1x2xf32> {
  %y = gk.space_to_depth %x block 2 : tensor<1x2x2x4xf32> -> tensor<1x8x1x2xf32>
  return %y : tensor<1x8x1x2xf32>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7; 0, 1, 2, 3, 4, 5 ~> 3, 7, 9, 29, 15, 51
func.func @einsum(%x: tensor<2x2x2xi64>, %a: tensor<3x2xi64>) -> tensor<3x2xi64> {
  %y = gk.einsum "...jj,kj->k..." %x, %a : tensor<2x2x2xi64>, tensor<3x2xi64> -> tensor<3x2xi64>
  return %y : tensor<3x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5; -1, 0 ~> 2, 0, 5, 3
func.func @take(%x: tensor<2x3xi64>, %a: tensor<2xi64>) -> tensor<2x2xi64> {
  %y = gk.take %x, %a axis 1 : tensor<2x3xi64>, tensor<2xi64> -> tensor<2x2xi64>
  return %y : tensor<2x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7, 8; -1, 0, 1, 1 ~> 6, 1, 3, 4
func.func @gather_elements(%x: tensor<3x3xi64>, %a: tensor<2x2xi64>) -> tensor<2x2xi64> {
  %y = gk.gather_elements %x, %a axis 0 : tensor<3x3xi64>, tensor<2x2xi64> -> tensor<2x2xi64>
  return %y : tensor<2x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11; -1, 1 ~> 4, 5, 8, 9
func.func @gather_nd(%x: tensor<2x3x2xi64>, %a: tensor<2x1xi64>) -> tensor<2x2xi64> {
  %y = gk.gather_nd %x, %a batch_axes 1 : tensor<2x3x2xi64>, tensor<2x1xi64> -> tensor<2x2xi64>
  return %y : tensor<2x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5; -1, 2, 0, 1; 10, 20, 40, 80 ~> 0, 1, 32, 43, 84, 5
func.func @scatter_elements(%x: tensor<2x3xi64>, %a: tensor<2x2xi64>, %b: tensor<2x2xi64>)
    -> tensor<2x3xi64> {
  %y = gk.scatter_elements sum %x, %a, %b axis 1
      : tensor<2x3xi64>, tensor<2x2xi64>, tensor<2x2xi64>
  return %y : tensor<2x3xi64>
}

// CALL: 0, 1, 2, 3, 4, 5; -1, 0; 10, 20, 40, 80 ~> 40, 80, 2, 3, 10, 20
func.func @scatter_nd(%x: tensor<3x2xi64>, %a: tensor<2x1xi64>, %b: tensor<2x2xi64>)
    -> tensor<3x2xi64> {
  %y = gk.scatter_nd %x, %a, %b : tensor<3x2xi64>, tensor<2x1xi64>, tensor<2x2xi64>
  return %y : tensor<3x2xi64>
}

// CALL: 1, -2, 3, 0.5, 4, 4, -1, 2, 0, 1.5, -3, 2.5 ~> 4, 4, 1.5, 2.5; 1, 4, 5, 11
func.func @max_pool(%x: tensor<1x1x3x4xf32>) -> (tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>) {
  %y, %indices = gk.max_pool %x window [2, 3] strides [2, 2] dilations [1, 1]
      low [0, 1] high [0, 0] ceil column_major
      : tensor<1x1x3x4xf32> -> tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>
  return %y, %indices : tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>
}

// CALL: 1, -2, 3, 0.5, 4, 4, -1, 2, 0, 1.5, -3, 2.5 ~> 1.75, 1.083333, 0.75, 0.3333333
func.func @average_pool(%x: tensor<1x1x3x4xf32>) -> tensor<1x1x2x2xf32> {
  %y = gk.average_pool %x window [2, 3] strides [2, 2] dilations [1, 1] low [0, 1] high [0, 0] ceil
      : tensor<1x1x3x4xf32> -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// These are the ONNX reference's: ONNX Runtime 1.24 also counts the indices past the padding.
// CALL: 1, -2, 3, 0.5, 4, 4, -1, 2, 0, 1.5, -3, 2.5 ~> 1.166667, 1.083333, 0.5, 0.3333333
func.func @average_pool_with_padding(%x: tensor<1x1x3x4xf32>) -> tensor<1x1x2x2xf32> {
  %y = gk.average_pool %x window [2, 3] strides [2, 2] dilations [1, 1]
      low [0, 1] high [0, 0] ceil count_padding
      : tensor<1x1x3x4xf32> -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// CALL: 1, -2, 3, 0.5, 4, 4, -1, 2, 0, 1.5, -3, 2.5 ~> 5.155137, 4.76404, 1.5, 3.583048
func.func @lp_pool(%x: tensor<1x1x3x4xf32>) -> tensor<1x1x2x2xf32> {
  %y = gk.lp_pool %x window [2, 3] strides [2, 2] dilations [1, 1] low [0, 1] high [0, 0] ceil p 3.0
      : tensor<1x1x3x4xf32> -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

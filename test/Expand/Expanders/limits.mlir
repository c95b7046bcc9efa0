// RUN: gk-check %s

// Composites at the ends of their range. The results are the functions' limits, or follow from
// their series.

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @silu(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.silu %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @gelu(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.gelu %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @gelu_by_tanh(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.gelu %x approximate : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @mish(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.mish %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @hard_swish(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.hard_swish %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -0, inf, nan
func.func @swish(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.swish %x alpha 0.5 : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -inf, 0, nan
func.func @swish_falling(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.swish %x alpha -0.5 : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -inf, inf, nan
func.func @swish_flat(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.swish %x alpha 0.0 : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> -1, 1, nan
func.func @softsign(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.softsign %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, nan -> 0.5, 0.5, nan
func.func @hard_sigmoid_flat(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.hard_sigmoid %x slope 0.0 : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, -inf, nan; 0, 0.5, 0 -> -0, -inf, nan
func.func @leaky_relu(%x: tensor<3xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.leaky_relu %x, %z
      : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: 2; -inf, inf, nan ~> 0, 2, nan
func.func @silu_grad(%x: tensor<3xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.silu_grad %x, %z
      : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -inf, inf, inf; 0, 1, 0 ~> 0, 0, inf
func.func @sigmoid_cross_entropy(%x: tensor<3xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.sigmoid_cross_entropy %x, %z
      : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: 18, 0, -inf ~> -1.522998e-8, -18, -inf
// CALL: 18, 18, 0 ~> -0.6931472, -0.6931472, -18.69315
func.func @log_softmax(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.log_softmax %x axes [0] : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: 0, -18, -inf ~> 1.522998e-8
// CALL: -inf -> -inf
// CALL: 0, inf, 1 -> inf
func.func @log_sum_exp(%x: tensor<3xf32>) -> tensor<f32> {
  %y = gk.log_sum_exp %x axes [0] : tensor<3xf32> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 0, 18; 0, 1 ~> 1.522998e-8
func.func @softmax_cross_entropy(%x: tensor<2xf32>, %labels: tensor<2xf32>) -> tensor<f32> {
  %loss, %gradient = gk.softmax_cross_entropy %x, %labels
      : tensor<2xf32>, tensor<2xf32> -> tensor<f32>, tensor<2xf32>
  return %loss : tensor<f32>
}

// CALL: 3e25, 0, -4e25 ~> 5e25
// CALL: 3e-30, 0, 4e-30 ~> 5e-30
// CALL: 0 -> 0
// CALL: 1, inf, 0 -> inf
func.func @l2_norm(%x: tensor<3xf32>) -> tensor<f32> {
  %y = gk.lp_norm %x axes [0] : tensor<3xf32> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 3e200, 0, -4e200 ~> 5e200
// CALL: 3e-200, 0, 4e-200 ~> 5e-200
// CALL: 0 -> 0
// CALL: 1, inf, 0 -> inf
func.func @l2_norm_of_doubles(%x: tensor<3xf64>) -> tensor<f64> {
  %y = gk.lp_norm %x axes [0] : tensor<3xf64> -> tensor<f64>
  return %y : tensor<f64>
}

// CALL: 3e19, -4e19, 5e19 ~> 6e19
// CALL: 1, nan, 0 -> nan
func.func @l3_norm(%x: tensor<3xf32>) -> tensor<f32> {
  %y = gk.lp_norm %x axes [0] p 3.0 : tensor<3xf32> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 3e19, 0, -4e19 ~> 0.6, 0, -0.8
func.func @lp_normalize(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.lp_normalize %x axes [0] p 2.0 : tensor<3xf32>
  return %y : tensor<3xf32>
}

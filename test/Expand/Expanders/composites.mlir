// RUN: gk-check %s

// Anchors the interpreter's definitions, which everything else is compared with. The results are
// PyTorch's, in f64, or for rotary embedding those of the ONNX reference. Where neither has the op,
// they follow from its formula. test/Expand/Proof checks the gradients.

// CALL: -3.5, -0.75, 0.5, 2 ~> 0, 0, 0.5, 2
func.func @relu(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.relu %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 0.02931223, 0.3208213, 0.6224593, 0.8807971
func.func @sigmoid(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.sigmoid %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.1025928, -0.240616, 0.3112297, 1.761594
func.func @silu(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.silu %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 0.02975042, 0.386871, 0.974077, 2.126928
func.func @softplus(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.softplus %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.7777778, -0.4285714, 0.3333333, 0.6666667
func.func @softsign(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.softsign %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.1040958, -0.2764947, 0.3752452, 1.943959
func.func @mish(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.mish %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -2.5, -0.75, 0.5, 4 ~> -0.2083333, -0.28125, 0.2916667, 4
func.func @hard_swish(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.hard_swish %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 0, 0.375, 0.5833333, 0.8333333
func.func @hard_sigmoid(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.hard_sigmoid %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.0008142018, -0.1699705, 0.3457312, 1.9545
func.func @gelu(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.gelu %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> 12.25, 0.5625, 0.25, 4
func.func @square(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.square %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.2857143, -1.333333, 2, 0.5
func.func @reciprocal(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.reciprocal %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> nan, 2.418858, 1.047198, nan
func.func @acos(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.acos %x : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2 ~> -0.0006161977, -0.1700394, 0.345714, 1.954598
func.func @approximate_gelu(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.gelu %x approximate : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2; 0.25 ~> -0.875, -0.1875, 0.5, 2
func.func @leaky_relu(%x: tensor<4xf64>, %alpha: tensor<f64>) -> tensor<4xf64> {
  %y = gk.leaky_relu %x, %alpha : tensor<4xf64>, tensor<f64> -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2; 0.5 ~> -0.4849013, -0.2638167, 0.5, 2
func.func @elu(%x: tensor<4xf64>, %alpha: tensor<f64>) -> tensor<4xf64> {
  %y = gk.elu %x, %alpha : tensor<4xf64>, tensor<f64> -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 0.9525741, 0.7310586, 0.2227001, 0.04742587, 0.2689414, 0.7772999
func.func @softmax(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %y = gk.softmax %x axes [0] : tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> -0.853544, -0.603544, -3.603544, -2.70601, -0.4560098, -1.20601
func.func @log_softmax(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %y = gk.log_softmax %x axes [-1] : tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}

// CALL: 1, 2, 3; 0.25, 0.5, 0.75 ~> 2, 4, 0; 1, 1, 0
func.func @dropout(%x: tensor<3xf64>, %random: tensor<3xf64>) -> (tensor<3xf64>, tensor<3xf64>) {
  %y0, %y1 = gk.dropout %x, %random keep 0.5
      : tensor<3xf64>, tensor<3xf64> -> tensor<3xf64>, tensor<3xf64>
  return %y0, %y1 : tensor<3xf64>, tensor<3xf64>
}

// CALL: -0.75, -1.75; -1.5, -1.25; 1.75 ~> -0.5, -0.25, -1.5, -1.25
func.func @add_n(%a: tensor<2x1xf64>, %b: tensor<2xf64>, %c: tensor<1xf64>) -> tensor<2x2xf64> {
  %y = gk.add_n %a, %b, %c : tensor<2x1xf64>, tensor<2xf64>, tensor<1xf64> -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

// CALL: -0.75, -1.75; -1.5, -1.25; 1.75 ~> 2.875, 2.6875, 4.375, 3.9375
func.func @mul_add(%a: tensor<2x1xf64>, %b: tensor<2xf64>, %c: tensor<1xf64>) -> tensor<2x2xf64> {
  %y = gk.mul_add %a, %b, %c : tensor<2x1xf64>, tensor<2xf64>, tensor<1xf64> -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

// CALL: -0.75, -1.75; -1.5, -1.25 ~> 0.5625, 0.25, 0.0625, 0.25
func.func @squared_difference(%a: tensor<2x1xf64>, %b: tensor<2xf64>) -> tensor<2x2xf64> {
  %y = gk.squared_difference %a, %b : tensor<2x1xf64>, tensor<2xf64> -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

// CALL: -3.5, -0.75, 0.5, 2; -1; 1 ~> -1, -0.75, 0.5, 1
func.func @clip(%x: tensor<4xf64>, %low: tensor<f64>, %high: tensor<f64>) -> tensor<4xf64> {
  %y = gk.clip %x low(%low : tensor<f64>) high(%high : tensor<f64>) : tensor<4xf64> -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: -1, 0.25, 9; 1; 0.125 ~> 0.125, 0.25, 3
func.func @clip_by_norm(%x: tensor<3xf64>, %threshold: tensor<f64>, %floor: tensor<f64>)
    -> tensor<3xf64> {
  %y = gk.clip_by_norm %x, %threshold, %floor
      : tensor<3xf64>, tensor<f64>, tensor<f64> -> tensor<3xf64>
  return %y : tensor<3xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5; -1.5, -1.25 ~> -0.5, -0.25, -3.25, -3.25, -1, -1.75
func.func @bias_add(%x: tensor<2x3xf64>, %bias: tensor<2xf64>) -> tensor<2x3xf64> {
  %y = gk.bias_add %x, %bias axis 0 : tensor<2x3xf64>, tensor<2xf64> -> tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}

// CALL: 1, inf, nan, -inf ~> 0, 0, 1, 0
func.func @is_nan(%x: tensor<4xf64>) -> tensor<4xi1> {
  %y = gk.is_nan %x : tensor<4xf64> -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CALL: 1, inf, nan, -inf ~> 0, 1, 0, 1
func.func @is_inf(%x: tensor<4xf64>) -> tensor<4xi1> {
  %y = gk.is_inf %x : tensor<4xf64> -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CALL: 1, inf, nan, -inf ~> 1
func.func @float_status(%x: tensor<4xf64>) -> tensor<1xf64> {
  %y = gk.float_status %x : tensor<4xf64> -> tensor<1xf64>
  return %y : tensor<1xf64>
}

// CALL: 3, -5; 4, 12 ~> 3, 4, -5, 12
func.func @complex(%real: tensor<2xf64>, %imag: tensor<2xf64>) -> tensor<2xcomplex<f64>> {
  %y = gk.complex %real, %imag : tensor<2xf64>, tensor<2xf64> -> tensor<2xcomplex<f64>>
  return %y : tensor<2xcomplex<f64>>
}

// CALL: 3, 4, -5, 12 ~> 3, -5
func.func @real(%z: tensor<2xcomplex<f64>>) -> tensor<2xf64> {
  %y = gk.real %z : tensor<2xcomplex<f64>> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// CALL: 3, 4, -5, 12 ~> 4, 12
func.func @imag(%z: tensor<2xcomplex<f64>>) -> tensor<2xf64> {
  %y = gk.imag %z : tensor<2xcomplex<f64>> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// CALL: 3, 4, -5, 12 ~> 5, 13
func.func @complex_abs(%z: tensor<2xcomplex<f64>>) -> tensor<2xf64> {
  %y = gk.complex_abs %z : tensor<2xcomplex<f64>> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 0.1666667, -0.75
func.func @mean(%x: tensor<2x3xf64>) -> tensor<2xf64> {
  %y = gk.mean %x axes [1] : tensor<2x3xf64> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// CALL: -7, 2 ~> -2
func.func @integer_mean(%x: tensor<2xi64>) -> tensor<i64> {
  %y = gk.mean %x axes [0] : tensor<2xi64> -> tensor<i64>
  return %y : tensor<i64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 1.048587, 1.563262, -0.2480709
func.func @log_sum_exp(%x: tensor<2x3xf64>) -> tensor<1x3xf64> {
  %y = gk.log_sum_exp %x axes [0] keep_dims : tensor<2x3xf64> -> tensor<1x3xf64>
  return %y : tensor<1x3xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5 ~> 9.9375
func.func @square_sum(%x: tensor<2x3xf64>) -> tensor<f64> {
  %y = gk.square_sum %x axes [0, 1] : tensor<2x3xf64> -> tensor<f64>
  return %y : tensor<f64>
}

// CALL: 1, 5, 5, 2, 1, nan, 3, 0 ~> 1, 1; 5, nan
func.func @arg_reduce(%x: tensor<2x4xf64>) -> (tensor<2xi64>, tensor<2xf64>) {
  %y0, %y1 = gk.arg_reduce max %x axis 1 : tensor<2x4xf64> -> tensor<2xi64>, tensor<2xf64>
  return %y0, %y1 : tensor<2xi64>, tensor<2xf64>
}

// CALL: 2, 1, 1, 3 ~> 2; 1
func.func @last_arg_reduce(%x: tensor<4xf64>) -> (tensor<i64>, tensor<f64>) {
  %y0, %y1 = gk.arg_reduce min %x axis 0 last : tensor<4xf64> -> tensor<i64>, tensor<f64>
  return %y0, %y1 : tensor<i64>, tensor<f64>
}

// CALL: 1, 2, 3; 1, 0, 3 ~> 2
func.func @equal_count(%a: tensor<3xi64>, %b: tensor<3xi64>) -> tensor<1xi64> {
  %y = gk.equal_count %a, %b : tensor<3xi64>, tensor<3xi64> -> tensor<1xi64>
  return %y : tensor<1xi64>
}

// CALL: 1, 2, 4, 8; 2, 0, 2, 3 ~> 2, 0, 5
func.func @segment_sum(%x: tensor<4xi64>, %ids: tensor<4xi64>) -> tensor<3xi64> {
  %y = gk.segment_sum %x, %ids segments 3 : tensor<4xi64>, tensor<4xi64> -> tensor<3xi64>
  return %y : tensor<3xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 ~> 7, 5
func.func @strided_slice(%x: tensor<2x4xi64>) -> tensor<1x2xi64> {
  %y = gk.strided_slice %x begins [1, -1] ends [99, -99] steps [1, -2]
      : tensor<2x4xi64> -> tensor<1x2xi64>
  return %y : tensor<1x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 ~> 0, 1, 4, 5; 2, 3, 6, 7
func.func @split(%x: tensor<2x4xi64>) -> (tensor<2x2xi64>, tensor<2x2xi64>) {
  %y0, %y1 = gk.split %x axis 1 : tensor<2x4xi64> -> tensor<2x2xi64>, tensor<2x2xi64>
  return %y0, %y1 : tensor<2x2xi64>, tensor<2x2xi64>
}

// CALL: 0, 1, 2, 3; 4, 5, 6, 7 ~> 0, 4, 1, 5, 2, 6, 3, 7
func.func @stack(%a: tensor<4xi64>, %b: tensor<4xi64>) -> tensor<4x2xi64> {
  %y = gk.stack %a, %b axis 1 : tensor<4xi64>, tensor<4xi64> -> tensor<4x2xi64>
  return %y : tensor<4x2xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 ~> 0, 1, 2, 3, 4, 5, 6, 7
func.func @flatten(%x: tensor<2x4xi64>) -> tensor<8x1xi64> {
  %y = gk.flatten %x axis 2 : tensor<2x4xi64> -> tensor<8x1xi64>
  return %y : tensor<8x1xi64>
}

// CALL: 0, 1, 2, 3 ~> 2, 2, 2, 2
func.func @fill_like(%x: tensor<4xi64>) -> tensor<4xi64> {
  %y = gk.fill_like %x value 2.5 : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CALL: 2, -1, 0; 5; 1 ~> 1, 1, 5, 1, 1, 1, 5, 1, 1
func.func @one_hot(%ids: tensor<3xi64>, %on: tensor<i64>, %off: tensor<i64>) -> tensor<3x3xi64> {
  %y = gk.one_hot %ids, %on, %off depth 3 axis -1
      : tensor<3xi64>, tensor<i64>, tensor<i64> -> tensor<3x3xi64>
  return %y : tensor<3x3xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 ~> 0, 1, 2, 3, 4, 5, 6, 7
func.func @expand_dims(%x: tensor<2x4xi64>) -> tensor<1x2x4x1xi64> {
  %y = gk.expand_dims %x axis [2, 0] : tensor<2x4xi64> -> tensor<1x2x4x1xi64>
  return %y : tensor<1x2x4x1xi64>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 ~> 0, 1, 2, 3, 4, 5, 6, 7
func.func @squeeze(%x: tensor<1x2x1x4xi64>) -> tensor<2x4xi64> {
  %y = gk.squeeze %x : tensor<1x2x1x4xi64> -> tensor<2x4xi64>
  return %y : tensor<2x4xi64>
}

// CALL: 0, 1 ~> 0, 0, 0, 1, 1, 1
func.func @expand(%x: tensor<2x1xi64>) -> tensor<2x3xi64> {
  %y = gk.expand %x shape [-1, 3] : tensor<2x1xi64> -> tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5; -1.75, -1.25, 1.75; -0.25, 0.75, -0.25 ~> -1.295079, -0.2204303, -2.653681, 1.965367, -0.5159242, 0.1930735; 0.1666667, -0.75; 1.847222, 0.875
func.func @layer_norm(%x: tensor<2x3xf64>, %gamma: tensor<3xf64>, %beta: tensor<3xf64>)
    -> (tensor<2x3xf64>, tensor<2x1xf64>, tensor<2x1xf64>) {
  %y0, %y1, %y2 = gk.layer_norm %x, %gamma, %beta axis -1 epsilon 0.1
      : tensor<2x3xf64>, tensor<3xf64>, tensor<3xf64>
      -> tensor<2x3xf64>, tensor<2x1xf64>, tensor<2x1xf64>
  return %y0, %y1, %y2 : tensor<2x3xf64>, tensor<2x1xf64>, tensor<2x1xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5; -1.75, -1.25, 1.75 ~> -1.245244, -1.111825, -2.179177, 2.822672, -0.2520243, -0.7056681; 0.7115681, 0.8064778
func.func @rms_norm(%x: tensor<2x3xf64>, %gamma: tensor<3xf64>)
    -> (tensor<2x3xf64>, tensor<2x1xf64>) {
  %y0, %y1 = gk.rms_norm %x, %gamma axis -1 epsilon 0.1
      : tensor<2x3xf64>, tensor<3xf64> -> tensor<2x3xf64>, tensor<2x1xf64>
  return %y0, %y1 : tensor<2x3xf64>, tensor<2x1xf64>
}

// CALL: -1, -1, -2, -0.5, -1.25, 0.75, 0.25, 1.75; 0.25, -1.5, 0.75, -1.25; -0.75, -2, -1, 1.25 ~> -0.7003953, -0.7003953, 0.08339895, -3.488142, -2.080668, -0.750615, 1.388547, -0.2740194; -1.125, 0.375; 1.587352, 0.8867022
func.func @group_norm(%x: tensor<1x4x2xf64>, %gamma: tensor<4xf64>, %beta: tensor<4xf64>)
    -> (tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>) {
  %y0, %y1, %y2 = gk.group_norm %x, %gamma, %beta groups 2 epsilon 0.1
      : tensor<1x4x2xf64>, tensor<4xf64>, tensor<4xf64>
      -> tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>
  return %y0, %y1, %y2 : tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>
}

// CALL: -1, -1.75, 0.75, 1.25, 1.75, -2; -0.75, 0.25; -1.75, 1.75; -1.75, 0.75; 1.25, 1.25 ~> -2.234123, 1.212086, -3.363743, 1.857583, -4.00924, 1.158294
func.func @batch_norm(%x: tensor<3x2xf64>, %gamma: tensor<2xf64>, %beta: tensor<2xf64>,
    %mean: tensor<2xf64>, %variance: tensor<2xf64>) -> tensor<3x2xf64> {
  %y = gk.batch_norm %x, %gamma, %beta, %mean, %variance axis 1 epsilon 0.1
      : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
      -> tensor<3x2xf64>
  return %y : tensor<3x2xf64>
}

// CALL: -1, -1.75, 0.75, 1.25, 1.75, -2; -0.75, 0.25; -1.75, 1.75; -1.75, 0.75; 1.25, 1.25 ~> -0.796359, 1.598249, -1.90894, 2.094888, -2.544701, 1.556863; -1.1875, 0.3541667; 1.421875, 1.755208; 0.5, -0.8333333; 0.8476809, 0.6621855
func.func @batch_norm_training(%x: tensor<3x2xf64>, %gamma: tensor<2xf64>, %beta: tensor<2xf64>,
    %mean: tensor<2xf64>, %variance: tensor<2xf64>)
    -> (tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %y0, %y1, %y2, %y3, %y4 = gk.batch_norm_training %x, %gamma, %beta, %mean,
      %variance axis 1 epsilon 0.1 momentum 0.25
      : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
      -> tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  return %y0, %y1, %y2, %y3, %y4
      : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5; 1.5, 1.25, -2, 1.75, 0.25, 0.5; -1.5, -1.25 ~> 5.0625, -0.0625, -3.1875, -4.9375
func.func @dense(%x: tensor<2x3xf64>, %w: tensor<2x3xf64>, %bias: tensor<2xf64>)
    -> tensor<2x2xf64> {
  %y = gk.dense %x, %w, %bias transpose_rhs
      : tensor<2x3xf64>, tensor<2x3xf64>, tensor<2xf64> -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

// CALL: 1.75, -0.5, 1.25, 1.75, -0.75, 0.5, -1, 0.25, 0.5, -1.75, -1.5, -1.75, 1.75, 2, 0.75, 1, 1.25, 0.75; 2, 0.5, 0.25, -1, -0.75, 2, -1.75, 1; -1.5, -1.25 ~> -2.3125, -1.625, 1.5, -2.9375, 0.0625, 1.375, -2.0625, -4.9375
func.func @conv(%x: tensor<1x2x3x3xf64>, %w: tensor<2x1x2x2xf64>, %bias: tensor<2xf64>)
    -> tensor<1x2x2x2xf64> {
  %y = gk.conv %x, %w, %bias strides [2, 1] dilations [1, 2] low [1, 0] high [0, 1] groups 2
      : tensor<1x2x3x3xf64>, tensor<2x1x2x2xf64>, tensor<2xf64> -> tensor<1x2x2x2xf64>
  return %y : tensor<1x2x2x2xf64>
}

// CALL: 2, 1.75, -1, -2, -0.25, -1.5, 0.75, -0.5, -1.5, 1.75, 2, -0.5, 1.75, -1.75, 0.75, -0.25; 1.5, -0.75, -1.25, 1, 1.25, 0.25, -0.75, -1.5; -2, 1.75, -0.75, -1.5 ~> -2, -0.6108504, -2, -1.582475, -0.75, -0.8241615, -0.75, -0.9904034
func.func @attention(%q: tensor<1x4x2x2xf64>, %k: tensor<1x2x2x2xf64>, %v: tensor<1x2x2x1xf64>)
    -> tensor<1x4x2x1xf64> {
  %y = gk.attention %q, %k, %v causal
      : tensor<1x4x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x1xf64> -> tensor<1x4x2x1xf64>
  return %y : tensor<1x4x2x1xf64>
}

// CALL: 2, 1.25, -1.75, -0.5; 0.5, -0.75, 0.75, 0.25; 0.5, -1.5; 0, 1, 1, 1 ~> -1.5, -0.2698243
func.func @masked_attention(%q: tensor<1x1x2x2xf64>, %k: tensor<1x1x2x2xf64>,
    %v: tensor<1x1x2x1xf64>, %mask: tensor<2x2xi1>) -> tensor<1x1x2x1xf64> {
  %y = gk.attention %q, %k, %v mask(%mask : tensor<2x2xi1>) scale 0.5
      : tensor<1x1x2x2xf64>, tensor<1x1x2x2xf64>, tensor<1x1x2x1xf64> -> tensor<1x1x2x1xf64>
  return %y : tensor<1x1x2x1xf64>
}

// CALL: -0.5, 1, -0.25, 1, 1, 1.5, 1.25, -1; -0.75, -1, -1.25, -0.75; 1, -0.75, 0.5, 0.75 ~> 0.625, -0.25, -0.3125, -1.75, -1.875, -0.375, -1.0625, 1.875
func.func @rotary_embedding(%x: tensor<1x1x2x4xf64>, %cos: tensor<1x2x2xf64>,
    %sin: tensor<1x2x2xf64>) -> tensor<1x1x2x4xf64> {
  %y = gk.rotary_embedding %x, %cos, %sin
      : tensor<1x1x2x4xf64>, tensor<1x2x2xf64>, tensor<1x2x2xf64> -> tensor<1x1x2x4xf64>
  return %y : tensor<1x1x2x4xf64>
}

// CALL: -0.5, 1, -0.25, 1, 1, 1.5, 1.25, -1; -0.75, -1, -1.25, -0.75; 1, -0.75, 0.5, 0.75; 1, 0 ~> 0.125, -1.5, -0.5625, -0.9375, -2.25, -0.125, -2, 0.0625
func.func @interleaved_rotary_embedding(%x: tensor<1x1x2x4xf64>, %cos: tensor<2x2xf64>,
    %sin: tensor<2x2xf64>, %positions: tensor<1x2xi64>) -> tensor<1x1x2x4xf64> {
  %y = gk.rotary_embedding %x, %cos, %sin, %positions interleaved
      : tensor<1x1x2x4xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<1x2xi64>
      -> tensor<1x1x2x4xf64>
  return %y : tensor<1x1x2x4xf64>
}

// CALL: -3.5, -0.75, 0.5, 2; 0, 0.25, 1, 1 ~> 0.02975042, 0.574371, 0.474077, 0.126928
func.func @sigmoid_cross_entropy(%logits: tensor<4xf64>, %labels: tensor<4xf64>) -> tensor<4xf64> {
  %y = gk.sigmoid_cross_entropy %logits, %labels : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// CALL: 1, 1.25, -1.75, -2, 0.25, -0.5; 0, 1, 0, 0.25, 0.25, 0.5 ~> 0.603544, 1.39351; 0.4259029, -0.4531299, 0.02722706, -0.1831972, 0.3838076, -0.2006105
func.func @softmax_cross_entropy(%logits: tensor<2x3xf64>, %labels: tensor<2x3xf64>)
    -> (tensor<2xf64>, tensor<2x3xf64>) {
  %y0, %y1 = gk.softmax_cross_entropy %logits, %labels
      : tensor<2x3xf64>, tensor<2x3xf64> -> tensor<2xf64>, tensor<2x3xf64>
  return %y0, %y1 : tensor<2xf64>, tensor<2x3xf64>
}

// CALL: 0.5, 2; 0.5, 1.75; 1.5, 1.25; 0.25; 0.5625; 0.25; 0.5; 0.75; 0.125; 0.75, 2 ~> 0.3897604, 1.727479; 0.625, 1.875; 1.265625, 1.9375
func.func @adam(%w: tensor<2xf64>, %m: tensor<2xf64>, %v: tensor<2xf64>, %power1: tensor<f64>,
    %power2: tensor<f64>, %rate: tensor<f64>, %beta1: tensor<f64>, %beta2: tensor<f64>,
    %epsilon: tensor<f64>, %g: tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %y0, %y1, %y2 = gk.adam %w, %m, %v, %power1, %power2, %rate, %beta1, %beta2, %epsilon, %g
      : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<f64>, tensor<f64>, tensor<f64>,
      tensor<f64>, tensor<f64>, tensor<f64>, tensor<2xf64>
      -> tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  return %y0, %y1, %y2 : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
}

// CALL: 0.5, 2; 0.5, 1.75; 1.5, 1.25; 0.25; 0.5; 0.75; 0.125; 0.5; 0.75, 2 ~> 0.3125, 1.44099; 0.625, 1.875; 1.265625, 1.9375
func.func @adam_weight_decay(%w: tensor<2xf64>, %m: tensor<2xf64>, %v: tensor<2xf64>,
    %rate: tensor<f64>, %beta1: tensor<f64>, %beta2: tensor<f64>, %epsilon: tensor<f64>,
    %decay: tensor<f64>, %g: tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %y0, %y1, %y2 = gk.adam_weight_decay %w, %m, %v, %rate, %beta1, %beta2, %epsilon, %decay, %g
      : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<f64>, tensor<f64>, tensor<f64>,
      tensor<f64>, tensor<f64>, tensor<2xf64> -> tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  return %y0, %y1, %y2 : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
}

// CALL: 0.75, 2; 1.5, 1.25; 0.5, 1.75; 0.5, 2; 0.5; 0.5; 0.75; 0.25; 0.125; 3; 1; 0.5 ~> 0.6951513, 2.095715; 1.265625, 1.9375; 0.625, 1.875
func.func @lamb_update(%g: tensor<2xf64>, %v: tensor<2xf64>, %m: tensor<2xf64>, %w: tensor<2xf64>,
    %beta1: tensor<f64>, %rest1: tensor<f64>, %beta2: tensor<f64>, %rest2: tensor<f64>,
    %epsilon: tensor<f64>, %step: tensor<f64>, %use_decay: tensor<f64>, %decay: tensor<f64>)
    -> (tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %y0, %y1, %y2 = gk.lamb_update %g, %v, %m, %w, %beta1, %rest1, %beta2, %rest2, %epsilon, %step,
      %use_decay, %decay
      : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<f64>, tensor<f64>,
      tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>
      -> tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  return %y0, %y1, %y2 : tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
}

// CALL: 3, 0; 2; 0.25; 0.75, 2; 0.5, 2 ~> 0.21875, 1.5
func.func @lamb_apply(%w_norm: tensor<2xf64>, %norm: tensor<f64>, %rate: tensor<f64>,
    %update: tensor<2xf64>, %w: tensor<2xf64>) -> tensor<2xf64> {
  %y = gk.lamb_apply %w_norm, %norm, %rate, %update, %w
      : tensor<2xf64>, tensor<f64>, tensor<f64>, tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

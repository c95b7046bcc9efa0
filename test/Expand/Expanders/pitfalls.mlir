// RUN: gk-check %s

// Inputs on which the textbook form of a composite overflows, cancels or drops a NaN.

// CALL: 1000, 1001, 1002 in (3) ~> 0.0900306, 0.2447285, 0.6652409 in (3)
// CALL: -1000, -1000 in (2) -> 0.5, 0.5 in (2)
// CALL: 32*-inf, 0 in (33) -> 32*0, 1 in (33)
// CALL: -inf, -inf in (2) -> nan, nan in (2)
// CALL: inf, 0 in (2) -> nan, nan in (2)
// CALL: [] in (0) -> [] in (0)
func.func @softmax(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.softmax %x axes [0] : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CALL: 3e10, 1e10; 0.3 -> 1, 0
func.func @softmax_of_a_product(%x: tensor<2xf32>, %scale: tensor<2xf32>) -> tensor<2xf32> {
  %scaled = gk.mul %x, %scale : tensor<2xf32>
  %y = gk.softmax %scaled axes [0] : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: 0 -> 0.25; 0.5
func.func @softmax_over_one_axis_or_two(%x: tensor<1x2x2xf32>)
    -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %both = gk.softmax %x axes [1, 2] : tensor<1x2x2xf32>
  %one = gk.softmax %x axes [1] : tensor<1x2x2xf32>
  return %both, %one : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}

// CALL: 0 ~> 2.5e-7
func.func @softmax_of_a_long_row(%x: tensor<1x4000000xf32>) -> tensor<1x4000000xf32>
    attributes {case.large} {
  %y = gk.softmax %x axes [1] : tensor<1x4000000xf32>
  return %y : tensor<1x4000000xf32>
}

// CALL: 0, -800 -> 0, -800
// CALL: 1e8, 1e8 ~> -0.6931472
func.func @log_softmax(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = gk.log_softmax %x axes [0] : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: 1000, 1000 ~> 1000.6932
// CALL: -inf, -inf -> -inf
// CALL: inf, 0 -> inf
func.func @log_sum_exp(%x: tensor<2xf32>) -> tensor<f32> {
  %y = gk.log_sum_exp %x axes [0] : tensor<2xf32> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 0, -200; 0, 1 -> 200; 1, -1
// CALL: 0, -inf; 1, 0 -> 0; 0, 0
func.func @softmax_cross_entropy(%x: tensor<2xf32>, %labels: tensor<2xf32>)
    -> (tensor<f32>, tensor<2xf32>) {
  %loss, %dx = gk.softmax_cross_entropy %x, %labels
      : tensor<2xf32>, tensor<2xf32> -> tensor<f32>, tensor<2xf32>
  return %loss, %dx : tensor<f32>, tensor<2xf32>
}

// CALL: 50000, 50001, 50002 in (3); 1 ~> -1.2247357, 0, 1.2247357 in (3)
// CALL: 777.7 in (100); 1 -> 0 in (100)
func.func @layer_norm(%x: tensor<?xf32>, %gamma: tensor<f32>) -> tensor<?xf32> {
  %y:3 = gk.layer_norm %x, %gamma axis 0 epsilon 1.0e-5
      : tensor<?xf32>, tensor<f32> -> tensor<?xf32>, tensor<1xf32>, tensor<1xf32>
  return %y#0 : tensor<?xf32>
}

// CALL: 300, -300; 1 -> 1, -1; 1, -1
func.func @squares_do_not_overflow_f16(%x: tensor<2xf16>, %gamma: tensor<f16>)
    -> (tensor<2xf16>, tensor<2xf16>) {
  %layer:3 = gk.layer_norm %x, %gamma axis 0 epsilon 1.0e-5
      : tensor<2xf16>, tensor<f16> -> tensor<2xf16>, tensor<1xf32>, tensor<1xf32>
  %rms:2 = gk.rms_norm %x, %gamma axis 0 epsilon 1.0e-5
      : tensor<2xf16>, tensor<f16> -> tensor<2xf16>, tensor<1xf32>
  return %layer#0, %rms#0 : tensor<2xf16>, tensor<2xf16>
}

// CALL: 100, -30, inf, -inf; 12 ~> 100, 9.357623e-14, inf, 0; 12
func.func @softplus(%x: tensor<4xf32>, %half: tensor<f16>) -> (tensor<4xf32>, tensor<f16>) {
  %y = gk.softplus %x : tensor<4xf32>
  %z = gk.softplus %half : tensor<f16>
  return %y, %z : tensor<4xf32>, tensor<f16>
}

// CALL: 100, -20, -80 ~> 1, 2.0611537e-9, 1.804851e-35
func.func @sigmoid(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.sigmoid %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: 1, -5.5, inf, 3e38 ~> 0.8413447, -1.044426e-7, inf, 3e38
func.func @gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.gelu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: inf, 3e38 -> inf, 3e38
func.func @approximate_gelu(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = gk.gelu %x approximate : tensor<2xf32>
  return %y : tensor<2xf32>
}

// Here both forms decay as exp(-t) with t up to 32, so rounding t to f32 costs up to 32 * 2^-23.
// CALL: -8, -6; -4.976768e-15, -8.43965e-11 -> 1, 1
func.func @gelu_keeps_its_tail(%x: tensor<2xf32>, %expected: tensor<2xf32>) -> tensor<2xi1> {
  %at:2 = gk.split %x axis 0 : tensor<2xf32> -> tensor<1xf32>, tensor<1xf32>
  %exact = gk.gelu %at#0 : tensor<1xf32>
  %approximate = gk.gelu %at#1 approximate : tensor<1xf32>
  %y = gk.concat %exact, %approximate axis 0 : tensor<1xf32>, tensor<1xf32> -> tensor<2xf32>
  %difference = gk.sub %y, %expected : tensor<2xf32>
  %relative = gk.div %difference, %expected : tensor<2xf32>
  %error = gk.abs %relative : tensor<2xf32>
  %bound = gk.constant dense<3.8e-6> : tensor<2xf32>
  %holds = gk.compare le %error, %bound : tensor<2xf32>
  return %holds : tensor<2xi1>
}

// CALL: nan, -1, inf -> nan, 0, inf
func.func @relu(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.relu %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: -1e4, 1e-10, -0, 3e38 ~> -9.903487, 1e-10, -0, 89.28999
func.func @asinh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.asinh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: 1, 5, 5, 2 in (4) -> 1; 2
// CALL: 1, nan, 3 in (3) -> 1; 1
// CALL: -inf, -inf in (2) -> 0; 1
// CALL: 70*0, 9, 70*0, 9, 70*0 in (212) -> 70; 141
// CALL: [] in (0) -> 0; 0
func.func @arg_max(%x: tensor<?xf32>) -> (tensor<i32>, tensor<i32>) {
  %first:2 = gk.arg_reduce max %x axis 0 : tensor<?xf32> -> tensor<i32>, tensor<f32>
  %last:2 = gk.arg_reduce max %x axis 0 last : tensor<?xf32> -> tensor<i32>, tensor<f32>
  return %first#0, %last#0 : tensor<i32>, tensor<i32>
}

// CALL: 300000*0, 9, 400000*0, 9, 299998*0 -> 300000
func.func @arg_max_across_threads(%x: tensor<1000000xf32>) -> tensor<i32> attributes {case.large} {
  %y:2 = gk.arg_reduce max %x axis 0 : tensor<1000000xf32> -> tensor<i32>, tensor<f32>
  return %y#0 : tensor<i32>
}

// CALL: -7, 7, 7, -2147483648; 2, -2, 0, -1 -> 1, -1, 0, 0
func.func @floor_mod(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = gk.floor_mod %a, %b : tensor<4xi32>, tensor<4xi32> -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CALL: 60000, 60000 -> 60000
func.func @mean_does_not_overflow_f16(%x: tensor<2xf16>) -> tensor<f16> {
  %y = gk.mean %x axes [0] : tensor<2xf16> -> tensor<f16>
  return %y : tensor<f16>
}

// CALL: [] -> nan, nan
func.func @mean_of_nothing(%x: tensor<2x0xf32>) -> tensor<2xf32> {
  %y = gk.mean %x axes [1] : tensor<2x0xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: 0, 1, 2, 3 -> 0, 1, 2, 3
func.func @mean_over_no_axes(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = gk.mean %x axes [] : tensor<2x2xf32> -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CALL: 3e30, 4e30, 3e-30, 4e-30, 0, 0, inf, nan ~> 5e30, 5e-30, 0, inf
func.func @complex_abs(%z: tensor<4xcomplex<f32>>) -> tensor<4xf32> {
  %y = gk.complex_abs %z : tensor<4xcomplex<f32>> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// A dynamic size of 1 was broadcast, so its gradient is a sum.
// CALL: 1, 2, 4 in (3); 0, 5, 0 in (3); 3 in (1) -> 0, 2, 0 in (3); 5 in (1)
// CALL: 1, 2, 4 in (3); 0, 5, 0 in (3); 3 in (3) -> 0, 2, 0 in (3); 1, 0, 4 in (3)
func.func @extremum_grad(%dy: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> (tensor<?xf32>, tensor<?xf32>) {
  %da, %db = gk.extremum_grad max %dy, %a, %b
      : tensor<?xf32>, tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>, tensor<?xf32>
  return %da, %db : tensor<?xf32>, tensor<?xf32>
}

// Sizes that must agree are checked, even where a size of 1 could broadcast.

// CALL: 1 in (2, 3); 1 in (1) -> error: 'gk.bias_add'
func.func @bias_has_a_number_a_channel(%x: tensor<?x?xf32>, %b: tensor<?xf32>) -> tensor<?x?xf32> {
  %y = gk.bias_add %x, %b axis 1 : tensor<?x?xf32>, tensor<?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: 1 in (2, 3); 1 in (2, 3) -> 6
// CALL: 1 in (2, 3); 1 in (3, 2) -> error: 'gk.equal_count'
// CALL: 1 in (2, 3); 1 in (1, 3) -> error: 'gk.equal_count'
func.func @equal_count_needs_one_shape(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<1xf32> {
  %y = gk.equal_count %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CALL: 1, 2, 3, 4 in (4) -> 3, 4 in (2)
// CALL: 1 in (5) -> error: 'gk.split'
func.func @split_leaves_no_rest(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y:2 = gk.split %x axis 0 : tensor<?xf32> -> tensor<?xf32>, tensor<?xf32>
  return %y#1 : tensor<?xf32>
}

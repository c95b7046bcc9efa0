// RUN: gk-check %s

// The elementwise primitives, at the values where implementations differ.

// CALL: 7, -7, 1; 2, 2, -0 -> 9, -5, 1; 5, -9, 1; 14, -14, -0; 3.5, -3.5, -inf; 1, -1, nan
func.func @arithmetic(%a: tensor<3xf32>, %b: tensor<3xf32>)
    -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %sum = gk.add %a, %b : tensor<3xf32>
  %difference = gk.sub %a, %b : tensor<3xf32>
  %product = gk.mul %a, %b : tensor<3xf32>
  %quotient = gk.div %a, %b : tensor<3xf32>
  %remainder = gk.rem %a, %b : tensor<3xf32>
  return %sum, %difference, %product, %quotient, %remainder
      : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CALL: 2.5, 3.5, -0.5, -2.7 -> 2, 3, -1, -3; 3, 4, -0, -2; 2, 4, -0, -3; 2.5, 3.5, 0.5, 2.7
func.func @rounding(%x: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %floor = gk.floor %x : tensor<4xf32>
  %ceil = gk.ceil %x : tensor<4xf32>
  %round = gk.round %x : tensor<4xf32>
  %abs = gk.abs %x : tensor<4xf32>
  return %floor, %ceil, %round, %abs : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CALL: 2 ~> 7.389056; 6.389056; 0.6931472; 1.098612
// CALL: 1e-10 ~> 1; 1e-10; -23.02585; 1e-10
// CALL: 1e-40 ~> 1; 1e-40; -92.10341; 1e-40
// CALL: -1 ~> 0.3678794; -0.6321206; nan; -inf
func.func @exponentials(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %exp = gk.exp %x : tensor<f32>
  %expm1 = gk.expm1 %x : tensor<f32>
  %log = gk.log %x : tensor<f32>
  %log1p = gk.log1p %x : tensor<f32>
  return %exp, %expm1, %log, %log1p : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// CALL: 4, 0, -1 ~> 2, 0, nan; 0.5, inf, nan
func.func @roots(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %sqrt = gk.sqrt %x : tensor<3xf32>
  %rsqrt = gk.rsqrt %x : tensor<3xf32>
  return %sqrt, %rsqrt : tensor<3xf32>, tensor<3xf32>
}

// CALL: 50, -50, 1e-8, -0, 0.5 ~> 1, -1, 1e-8, -0, 0.4621172
func.func @tanh(%x: tensor<5xf32>) -> tensor<5xf32> {
  %y = gk.tanh %x : tensor<5xf32>
  return %y : tensor<5xf32>
}

// CALL: 0.5, 5, 9 ~> 0.5204999, 1, 1; 0.4795001, 1.5374598e-12, 4.137032e-37
func.func @error_functions(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %erf = gk.erf %x : tensor<3xf32>
  %erfc = gk.erfc %x : tensor<3xf32>
  return %erf, %erfc : tensor<3xf32>, tensor<3xf32>
}

// CALL: 1, 1e5, 1e10 ~> 0.841471, 0.0357488, -0.487506; 0.5403023, -0.9993608, 0.8731196; 0.7853982, 1.570786, 1.570796
func.func @trigonometry(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %sin = gk.sin %x : tensor<3xf32>
  %cos = gk.cos %x : tensor<3xf32>
  %atan = gk.atan %x : tensor<3xf32>
  return %sin, %cos, %atan : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CALL: -2, -2, -8, 0, nan, 1; 5, -4, 0.5, 0, 0, nan ~> -32, 0.0625, nan, 1, 1, 1
func.func @pow(%base: tensor<6xf32>, %exponent: tensor<6xf32>) -> tensor<6xf32> {
  %y = gk.pow %base, %exponent : tensor<6xf32>
  return %y : tensor<6xf32>
}

// CALL: -0, -inf -> 0, inf
func.func @pow_of_a_half_is_no_square_root(%x: tensor<2xf32>) -> tensor<2xf32> {
  %half = gk.constant dense<0.5> : tensor<2xf32>
  %y = gk.pow %x, %half : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: nan, 1, 1; 1, nan, 2 -> nan, nan, 2; nan, nan, 1
func.func @extremes_keep_nan(%a: tensor<3xf32>, %b: tensor<3xf32>)
    -> (tensor<3xf32>, tensor<3xf32>) {
  %max = gk.max %a, %b : tensor<3xf32>
  %min = gk.min %a, %b : tensor<3xf32>
  return %max, %min : tensor<3xf32>, tensor<3xf32>
}

// CALL: -0, 0, inf, -1 -> inf, inf, 0, -1; 0, -0, -inf, 1; -0, 0, nan, -0
func.func @zero_is_no_identity(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %zero = gk.constant dense<0.0> : tensor<4xf32>
  %one = gk.constant dense<1.0> : tensor<4xf32>
  %sum = gk.add %x, %zero : tensor<4xf32>
  %inverse = gk.div %one, %sum : tensor<4xf32>
  %negative = gk.neg %x : tensor<4xf32>
  %product = gk.mul %x, %zero : tensor<4xf32>
  return %inverse, %negative, %product : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CALL: 1, 0, 3, nan; 2, -0, 2, nan -> 0, 1, 0, 0; 1, 0, 1, 1; 1, 0, 0, 0; 1, 1, 0, 0; 0, 0, 1, 0; 0, 1, 1, 0
func.func @comparisons(%a: tensor<4xf32>, %b: tensor<4xf32>)
    -> (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) {
  %eq = gk.compare eq %a, %b : tensor<4xf32>
  %ne = gk.compare ne %a, %b : tensor<4xf32>
  %lt = gk.compare lt %a, %b : tensor<4xf32>
  %le = gk.compare le %a, %b : tensor<4xf32>
  %gt = gk.compare gt %a, %b : tensor<4xf32>
  %ge = gk.compare ge %a, %b : tensor<4xf32>
  return %eq, %ne, %lt, %le, %gt, %ge
      : tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>, tensor<4xi1>
}

// CALL: -1, 4 -> 0, 2
func.func @select_keeps_nan_out(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = gk.constant dense<0.0> : tensor<2xf32>
  %positive = gk.compare gt %x, %zero : tensor<2xf32>
  %root = gk.sqrt %x : tensor<2xf32>
  %y = gk.select %positive, %root, %zero : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: -7, 7, 7, -2147483648; 2, -2, 0, -1 -> -3, -3, 0, -2147483648; -1, 1, 0, 0
func.func @integer_division(%a: tensor<4xi32>, %b: tensor<4xi32>)
    -> (tensor<4xi32>, tensor<4xi32>) {
  %quotient = gk.div %a, %b : tensor<4xi32>
  %remainder = gk.rem %a, %b : tensor<4xi32>
  return %quotient, %remainder : tensor<4xi32>, tensor<4xi32>
}

// CALL: 6; 3 -> 2
func.func @spare_lanes_divide_nothing(%a: tensor<17xi32>, %b: tensor<17xi32>) -> tensor<17xi32> {
  %y = gk.div %a, %b : tensor<17xi32>
  return %y : tensor<17xi32>
}

// CALL: 18446744073709551615, 5; 2, 0 -> 9223372036854775807, 0; 18446744073709551615, 5
func.func @unsigned_division(%a: tensor<2xui64>, %b: tensor<2xui64>)
    -> (tensor<2xui64>, tensor<2xui64>) {
  %quotient = gk.div %a, %b : tensor<2xui64>
  %max = gk.max %a, %b : tensor<2xui64>
  return %quotient, %max : tensor<2xui64>, tensor<2xui64>
}

// CALL: 2147483647, -2147483648 -> 0, 1; 2147483647, -2147483648
func.func @integers_wrap(%x: tensor<2xi32>) -> (tensor<2xi1>, tensor<2xi32>) {
  %one = gk.constant dense<1> : tensor<2xi32>
  %next = gk.add %x, %one : tensor<2xi32>
  %grows = gk.compare gt %next, %x : tensor<2xi32>
  %abs = gk.abs %x : tensor<2xi32>
  return %grows, %abs : tensor<2xi1>, tensor<2xi32>
}

// CALL: 3, 2, 2, -1, 0; 5, 7, -1, -3, 0 -> -13, -128, 0, -1, 1
func.func @integer_pow(%base: tensor<5xi8>, %exponent: tensor<5xi8>) -> tensor<5xi8> {
  %y = gk.pow %base, %exponent : tensor<5xi8>
  return %y : tensor<5xi8>
}

// CALL: 12; 10 -> 8; 14; 6; 243
func.func @bits(%a: tensor<ui8>, %b: tensor<ui8>)
    -> (tensor<ui8>, tensor<ui8>, tensor<ui8>, tensor<ui8>) {
  %and = gk.and %a, %b : tensor<ui8>
  %or = gk.or %a, %b : tensor<ui8>
  %xor = gk.xor %a, %b : tensor<ui8>
  %not = gk.not %a : tensor<ui8>
  return %and, %or, %xor, %not : tensor<ui8>, tensor<ui8>, tensor<ui8>, tensor<ui8>
}

// CALL: -7, 65, -7, 7; 1, 1, 8, -1 -> -14, -126, 0, 0; -4, 32, -1, 0
func.func @shifts(%x: tensor<4xi8>, %count: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi8>) {
  %left = gk.shift_left %x, %count : tensor<4xi8>
  %right = gk.shift_right %x, %count : tensor<4xi8>
  return %left, %right : tensor<4xi8>, tensor<4xi8>
}

// CALL: 2.9, -2.9, nan, 3e9, -inf -> 2, -2, 0, 2147483647, -2147483648; 2, 0, 0, 255, 0
func.func @cast_to_integers(%x: tensor<5xf32>) -> (tensor<5xi32>, tensor<5xui8>) {
  %signed = gk.cast %x : tensor<5xf32> -> tensor<5xi32>
  %unsigned = gk.cast %x : tensor<5xf32> -> tensor<5xui8>
  return %signed, %unsigned : tensor<5xi32>, tensor<5xui8>
}

// CALL: 0.5, 2, nan, -0 -> 1, 1, 1, 0; 1, 1, 1, 0
func.func @cast_through_i1(%x: tensor<4xf32>) -> (tensor<4xi1>, tensor<4xf32>) {
  %truth = gk.cast %x : tensor<4xf32> -> tensor<4xi1>
  %number = gk.cast %truth : tensor<4xi1> -> tensor<4xf32>
  return %truth, %number : tensor<4xi1>, tensor<4xf32>
}

// CALL: 2049, 2051, 70000, 4e-8 -> 2048, 2052, inf, 5.9604644775390625e-8
func.func @cast_through_f16(%x: tensor<4xf32>) -> tensor<4xf32> {
  %narrow = gk.cast %x : tensor<4xf32> -> tensor<4xf16>
  %y = gk.cast %narrow : tensor<4xf16> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CALL: 1.01171875, 1.00390625 -> 1.015625, 1
func.func @cast_through_bf16(%x: tensor<2xf32>) -> tensor<2xf32> {
  %narrow = gk.cast %x : tensor<2xf32> -> tensor<2xbf16>
  %y = gk.cast %narrow : tensor<2xbf16> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// 2^60 + 2^36 + 1 lies just above a tie of f32, and f64 would round it onto the tie.
// CALL: 1152921573326323713 -> 1152921642045800448
func.func @cast_rounds_once(%x: tensor<i64>) -> tensor<f32> {
  %y = gk.cast %x : tensor<i64> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 2048; 1 -> 0
func.func @every_f16_op_rounds(%a: tensor<f16>, %b: tensor<f16>) -> tensor<f16> {
  %sum = gk.add %a, %b : tensor<f16>
  %y = gk.sub %sum, %a : tensor<f16>
  return %y : tensor<f16>
}

// An FMA would subtract the rounded product from the exact one.
// CALL: 3e10, 1e10; 0.3 -> 0, 0
func.func @product_is_not_contracted(%x: tensor<2xf32>, %scale: tensor<2xf32>) -> tensor<2xf32> {
  %product = gk.mul %x, %scale : tensor<2xf32>
  %opposite = gk.neg %product : tensor<2xf32>
  %y = gk.add %product, %opposite : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CALL: [1, 2]; [3, -4] ~> [-2, 6]; [11, 2]; [-0.2, 0.4]
func.func @complex_arithmetic(%a: tensor<complex<f32>>, %b: tensor<complex<f32>>)
    -> (tensor<complex<f32>>, tensor<complex<f32>>, tensor<complex<f32>>) {
  %difference = gk.sub %a, %b : tensor<complex<f32>>
  %product = gk.mul %a, %b : tensor<complex<f32>>
  %quotient = gk.div %a, %b : tensor<complex<f32>>
  return %difference, %product, %quotient
      : tensor<complex<f32>>, tensor<complex<f32>>, tensor<complex<f32>>
}

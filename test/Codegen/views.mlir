// RUN: gk-check %s

// The ops that move elements.

// CALL: -> [0, 0, 0], [1, 1, 1]; [0, 1, 2], [0, 1, 2]
func.func @iota() -> (tensor<2x3xi32>, tensor<2x3xf32>) {
  %rows = gk.iota axis 0 : tensor<2x3xi32>
  %columns = gk.iota axis 1 : tensor<2x3xf32>
  return %rows, %columns : tensor<2x3xi32>, tensor<2x3xf32>
}

// CALL: -> 1, 0, 1; 1.5, -2; [1, 2], [1, 2]
func.func @constants() -> (tensor<3xi1>, tensor<2xf16>, tensor<2xcomplex<f32>>) {
  %truths = gk.constant dense<[true, false, true]> : tensor<3xi1>
  %halves = gk.constant dense<[1.5, -2.0]> : tensor<2xf16>
  %splat = gk.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>
  return %truths, %halves, %splat : tensor<3xi1>, tensor<2xf16>, tensor<2xcomplex<f32>>
}

// CALL: 0, 1 -> [0, 0, 0], [1, 1, 1]
func.func @broadcast_adds_and_repeats_axes(%x: tensor<2x1xf32>) -> tensor<1x2x3xf32> {
  %y = gk.broadcast_to %x : tensor<2x1xf32> -> tensor<1x2x3xf32>
  return %y : tensor<1x2x3xf32>
}

// CALL: 0, 1 -> [0, 0, 0], [1, 1, 1]
func.func @broadcast_by_concat(%x: tensor<2x1xf32>)
    -> tensor<1x2x3xf32> attributes {case.target = "concat-only"} {
  %y = gk.broadcast_to %x : tensor<2x1xf32> -> tensor<1x2x3xf32>
  return %y : tensor<1x2x3xf32>
}

// CALL: 0, 1 -> 0, 0, 1, 1, 0, 0, 1, 1
func.func @two_axes_grow(%x: tensor<1x2x1xf32>) -> tensor<2x2x2xf32> {
  %y = gk.broadcast_to %x : tensor<1x2x1xf32> -> tensor<2x2x2xf32>
  return %y : tensor<2x2x2xf32>
}

// CALL: 1, 2, 3 -> []
func.func @broadcast_to_empty(%x: tensor<1x3xf32>) -> tensor<0x3xf32> {
  %y = gk.broadcast_to %x : tensor<1x3xf32> -> tensor<0x3xf32>
  return %y : tensor<0x3xf32>
}

// CALL: 7 -> 7, 7, 7, 7; 7
func.func @broadcast_of_a_scalar(%x: tensor<f32>) -> (tensor<2x2xf32>, tensor<f32>) {
  %matrix = gk.broadcast_to %x : tensor<f32> -> tensor<2x2xf32>
  %scalar = gk.broadcast_to %x : tensor<f32> -> tensor<f32>
  return %matrix, %scalar : tensor<2x2xf32>, tensor<f32>
}

// CALL: 0, 1 -> 0, 1, 0, 1
func.func @rank_ten(%x: tensor<1x1x1x1x1x1x1x1x1x2xf32>) -> tensor<2x1x1x1x1x1x1x1x1x2xf32> {
  %y = gk.broadcast_to %x : tensor<1x1x1x1x1x1x1x1x1x2xf32> -> tensor<2x1x1x1x1x1x1x1x1x2xf32>
  return %y : tensor<2x1x1x1x1x1x1x1x1x2xf32>
}

// CALL: 0, 1 -> 0, 1, 0, 1; []
func.func @tile(%x: tensor<1x2xf32>) -> (tensor<1x4xf32>, tensor<0x4xf32>) {
  %twice = gk.tile %x repeats [1, 2] : tensor<1x2xf32> -> tensor<1x4xf32>
  %never = gk.tile %x repeats [0, 2] : tensor<1x2xf32> -> tensor<0x4xf32>
  return %twice, %never : tensor<1x4xf32>, tensor<0x4xf32>
}

// CALL: [0, 1, 2], [3, 4, 5] -> [0, 3], [1, 4], [2, 5]
func.func @transpose(%x: tensor<2x1x3xi32>) -> tensor<3x2x1xi32> {
  %y = gk.transpose %x permutation [2, 0, 1] : tensor<2x1x3xi32> -> tensor<3x2x1xi32>
  return %y : tensor<3x2x1xi32>
}

// CALL: [0, 1, 2, 3], [4, 5, 6, 7] -> 7, 5
func.func @slice(%x: tensor<2x4xi32>) -> tensor<1x2xi32> {
  %y = gk.slice %x starts [1, 3] steps [1, -2] : tensor<2x4xi32> -> tensor<1x2xi32>
  return %y : tensor<1x2xi32>
}

// CALL: 0, 1, 2, 3, 4, 5, 6, 7 -> [0, 2], [3, 5]
func.func @windows(%x: tensor<8xi32>) -> tensor<2x2xi32> {
  %y = gk.windows %x axis 0 size 2 stride 3 dilation 2 : tensor<8xi32> -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// CALL: 1, 2; []; 3, 4, 5, 6 -> [1, 3, 4], [2, 5, 6]
func.func @concat(%a: tensor<2x1xi32>, %b: tensor<2x0xi32>, %c: tensor<2x2xi32>)
    -> tensor<2x3xi32> {
  %y = gk.concat %a, %b, %c axis 1
      : tensor<2x1xi32>, tensor<2x0xi32>, tensor<2x2xi32> -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CALL: 1, 2; 9 -> [9, 9, 9, 9], [1, 2, 9, 9]
func.func @pad(%x: tensor<1x2xi32>, %padding: tensor<i32>) -> tensor<2x4xi32> {
  %y = gk.pad %x with %padding low [1, 0] high [0, 2]
      : tensor<1x2xi32>, tensor<i32> -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// CALL: [1, 2, 3], [4, 5, 6]; 2, 0, -1, 3 -> [3, 1, 0, 0], [6, 4, 0, 0]
func.func @gather(%x: tensor<2x3xi32>, %indices: tensor<4xi64>) -> tensor<2x4xi32> {
  %y = gk.gather %x, %indices axis 1 : tensor<2x3xi32>, tensor<4xi64> -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// CALL: 1, 2 in (2, 1); 1 -> 2, 0 in (2)
func.func @gather_by_a_scalar(%x: tensor<2x?xi32>, %index: tensor<i32>) -> tensor<?xi32> {
  %zero = gk.constant dense<0> : tensor<i32>
  %padded = gk.pad %x with %zero low [0, 0] high [0, 1]
      : tensor<2x?xi32>, tensor<i32> -> tensor<2x?xi32>
  %y = gk.gather %padded, %index axis 0 : tensor<2x?xi32>, tensor<i32> -> tensor<?xi32>
  return %y : tensor<?xi32>
}

// CALL: 1, 2, 3; 2, 0, 2, 3; 10, 20, 30, 40 -> 20, 2, 30; 21, 2, 43
func.func @scatter(%x: tensor<3xi32>, %indices: tensor<4xi32>, %updates: tensor<4xi32>)
    -> (tensor<3xi32>, tensor<3xi32>) {
  %replaced = gk.scatter %x, %indices, %updates : tensor<3xi32>, tensor<4xi32>, tensor<4xi32>
  %added = gk.scatter sum %x, %indices, %updates : tensor<3xi32>, tensor<4xi32>, tensor<4xi32>
  return %replaced, %added : tensor<3xi32>, tensor<3xi32>
}

// CALL: [1, 2], [3, 4]; [5, 6] -> [1, 2], [3, 4]; 5, 6
func.func @complex_views(%x: tensor<2x2xf32>, %z: tensor<complex<f32>>)
    -> (tensor<2xcomplex<f32>>, tensor<2xf32>) {
  %numbers = gk.as_complex %x : tensor<2x2xf32> -> tensor<2xcomplex<f32>>
  %parts = gk.as_real %z : tensor<complex<f32>> -> tensor<2xf32>
  return %numbers, %parts : tensor<2xcomplex<f32>>, tensor<2xf32>
}

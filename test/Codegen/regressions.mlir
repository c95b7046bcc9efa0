// RUN: gk-check %s

// Faults that random graphs found, and that no other file has a place for.

// CALL: 5; 1 -> 34*1, 17*5, 85*1
func.func @register_of_padding_loads_nothing(%x: tensor<1x17xf32>, %padding: tensor<f32>)
    -> tensor<4x34xf32> {
  %y = gk.pad %x with %padding low [1, 0] high [2, 17]
      : tensor<1x17xf32>, tensor<f32> -> tensor<4x34xf32>
  return %y : tensor<4x34xf32>
}

// CALL: 5; 1 -> 22*1, 3*5, 7*1
func.func @register_of_padding_on_both_sides(%x: tensor<1x3xf64>, %padding: tensor<f64>)
    -> tensor<2x16xf64> {
  %y = gk.pad %x with %padding low [1, 6] high [0, 7]
      : tensor<1x3xf64>, tensor<f64> -> tensor<2x16xf64>
  return %y : tensor<2x16xf64>
}

// CALL: 5; 1 -> 34*1, 17*5, 17*1, 17*5, 51*1
func.func @register_of_padding_gathers_nothing(%x: tensor<17x2xf32>, %padding: tensor<f32>)
    -> tensor<4x34xf32> {
  %t = gk.transpose %x permutation [1, 0] : tensor<17x2xf32> -> tensor<2x17xf32>
  %y = gk.pad %t with %padding low [1, 0] high [1, 17]
      : tensor<2x17xf32>, tensor<f32> -> tensor<4x34xf32>
  return %y : tensor<4x34xf32>
}

// CALL: 5; 1 -> 1, 3*5, 7*1, 3*5, 6*1
func.func @register_of_padding_in_a_loop(%x: tensor<2x1x3xf64>, %padding: tensor<f64>)
    -> tensor<2x2x5xf64> {
  %y = gk.pad %x with %padding low [0, 0, 1] high [0, 1, 1]
      : tensor<2x1x3xf64>, tensor<f64> -> tensor<2x2x5xf64>
  return %y : tensor<2x2x5xf64>
}

// CALL: 4*1, 4*2; 3 -> 12*-1, 12*-2 in (6, 4); 12*1, 12*2 in (2, 3, 4)
func.func @size_is_multiplied_before_its_sign_is_known(%x: tensor<2x1x4xf32>, %count: tensor<i64>)
    -> (tensor<?x4xf32>, tensor<2x?x4xf32>) {
  %n = gk.read_size %count at 0 : tensor<i64>
  %wide = gk.broadcast_to %x sizes(%n) : tensor<2x1x4xf32> -> tensor<2x?x4xf32>
  %two = arith.constant 2 : index
  %all = arith.muli %n, %two : index
  %flat = gk.reshape %wide sizes(%all) : tensor<2x?x4xf32> -> tensor<?x4xf32>
  %y = gk.neg %flat : tensor<?x4xf32>
  return %y, %wide : tensor<?x4xf32>, tensor<2x?x4xf32>
}

// Where there is one row there is one term, which leaves nothing to split.
// CALL: 0, 0 in (2) -> 4*0.5 in (2, 2)
// CALL: 3 in (1) -> 1 in (1, 1)
func.func @softmax_of_a_square(%x: tensor<?xf32>) -> tensor<?x?xf32> {
  %n = gk.dim %x axis 0 : tensor<?xf32>
  %square = gk.broadcast_to %x sizes(%n, %n) : tensor<?xf32> -> tensor<?x?xf32>
  %y = gk.softmax %square axes [1] : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Only the scatter shows that the size is 2, and fusion moves it behind the division.
// CALL: 1, 2 in (1, 2); 0, 5 -> -3; 4, 5 in (1, 2); 0 in (1, 1, 1)
func.func @kernel_loses_what_was_known_of_a_size(%x: tensor<1x?xf32>, %rows: tensor<2xi8>)
    -> (tensor<1x1xf32>, tensor<1x?xf32>, tensor<1x1x?xf32>) {
  %sum = gk.reduce sum %x axes [1] : tensor<1x?xf32> -> tensor<1x1xf32>
  %negated = gk.neg %sum : tensor<1x1xf32>
  %n = gk.dim %x axis 1 : tensor<1x?xf32>
  %sums = gk.broadcast_to %sum sizes(%n) : tensor<1x1xf32> -> tensor<1x?xf32>
  %shifted = gk.add %x, %sums : tensor<1x?xf32>
  %updates = gk.iota axis 0 : tensor<2x2xf32>
  %updated = gk.scatter sum %shifted, %rows, %updates
      : tensor<1x?xf32>, tensor<2xi8>, tensor<2x2xf32>
  %two = arith.constant 2 : index
  %half = arith.divsi %n, %two : index
  %pairs = gk.reshape %x sizes(%half) : tensor<1x?xf32> -> tensor<1x2x?xf32>
  %first = gk.reduce sum %pairs axes [1] : tensor<1x2x?xf32> -> tensor<1x1x?xf32>
  %minus = gk.neg %pairs : tensor<1x2x?xf32>
  %second = gk.reduce sum %minus axes [1] : tensor<1x2x?xf32> -> tensor<1x1x?xf32>
  %zero = gk.add %first, %second : tensor<1x1x?xf32>
  return %negated, %updated, %zero : tensor<1x1xf32>, tensor<1x?xf32>, tensor<1x1x?xf32>
}

// CALL: 1, 2, 3, 4, 5, 6 in (2, 3); 0 in (1) -> 1, 2, 3 in (1, 3)
func.func @step_overflows_the_lanes_offsets(%x: tensor<?x3xf32>, %like: tensor<?xf32>)
    -> tensor<?x3xf32> {
  %n = gk.dim %like axis 0 : tensor<?xf32>
  %y = gk.slice %x starts [0, 0] steps [2305843009213693952, 1] sizes(%n)
      : tensor<?x3xf32> -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// CALL: 7 in (1, 1, 1, 1, 1, 1); 0 -> 63*0, 7 in (2, 2, 2, 2, 2, 2)
func.func @many_padded_dynamic_axes(%x: tensor<?x?x?x?x?x?xf32>, %padding: tensor<f32>)
    -> tensor<?x?x?x?x?x?xf32> {
  %y = gk.pad %x with %padding low [1, 1, 1, 1, 1, 1] high [0, 0, 0, 0, 0, 0]
      : tensor<?x?x?x?x?x?xf32>, tensor<f32> -> tensor<?x?x?x?x?x?xf32>
  return %y : tensor<?x?x?x?x?x?xf32>
}

// With AVX-512, only two lanes of each row's last register are stored.
func.func @reversed_tail_of_two(%x: tensor<3x1x18xf64>, %y: tensor<3x2x18xf64>)
    -> (tensor<3x2x18xf64>, tensor<3x2x18xf64>) {
  %z = gk.constant dense<0> : tensor<2xi64>
  %c = gk.constant dense<[[true], [false]]> : tensor<2x1xi1>
  %m = gk.broadcast_to %c : tensor<2x1xi1> -> tensor<3x2x18xi1>
  %g = gk.gather %x, %z axis 1 : tensor<3x1x18xf64>, tensor<2xi64> -> tensor<3x2x18xf64>
  %s = gk.select %m, %g, %y : tensor<3x2x18xf64>
  %r = gk.slice %s starts [2, 1, 17] steps [-1, -1, -1] : tensor<3x2x18xf64> -> tensor<3x2x18xf64>
  %three = gk.constant dense<3.0> : tensor<3x2x18xf64>
  %zero = gk.constant dense<0.0> : tensor<3x2x18xf64>
  %a = gk.mul %r, %three : tensor<3x2x18xf64>
  %b = gk.add %a, %zero : tensor<3x2x18xf64>
  return %a, %b : tensor<3x2x18xf64>, tensor<3x2x18xf64>
}

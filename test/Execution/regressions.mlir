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

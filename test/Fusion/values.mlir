// RUN: gk-check %s

// Graphs on which a plausible fusion or buffer plan gives wrong values.

// CALL: [0, 1], [2, 3] -> [0, 3], [3, 6]
func.func @overwrites_what_it_transposes(%x: tensor<2x2xf32>)
    -> (tensor<2x2xf32> {gk.overwrites = 0}) {
  %t = gk.transpose %x permutation [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  %y = gk.add %x, %t : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @overwrites_a_large_transpose(%x: tensor<300x300xf32>)
    -> (tensor<300x300xf32> {gk.overwrites = 0}) {
  %t = gk.transpose %x permutation [1, 0] : tensor<300x300xf32> -> tensor<300x300xf32>
  %y = gk.sub %x, %t : tensor<300x300xf32>
  return %y : tensor<300x300xf32>
}

// CALL: 1, 2; 3, 4 -> 3, 4; 1, 2; 1, 2
func.func @arguments_swap(%a: tensor<2xf32>, %b: tensor<2xf32>)
    -> (tensor<2xf32> {gk.overwrites = 0}, tensor<2xf32> {gk.overwrites = 1}, tensor<2xf32>) {
  return %b, %a, %a : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CALL: [1, 2], [3, 4] -> [-8, -12], [-18, -26]
func.func @no_cycle_around_a_matmul(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = gk.neg %x : tensor<2x2xf32>
  %product = gk.matmul %a, %x : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %y = gk.add %a, %product : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CALL: 1, 2; 3, 4 -> [6, 10], [10, 16]
func.func @product_plus_its_transpose(%a: tensor<2x1xf32>, %b: tensor<1x2xf32>) -> tensor<2x2xf32> {
  %product = gk.matmul %a, %b : tensor<2x1xf32>, tensor<1x2xf32> -> tensor<2x2xf32>
  %t = gk.transpose %product permutation [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  %y = gk.add %product, %t : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CALL: [1, 2], [3, 4] -> [-2, -5], [0, -3]
func.func @row_sums_along_the_other_axis(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %column = gk.reduce sum %x axes [1] : tensor<2x2xf32> -> tensor<2x1xf32>
  %row = gk.reshape %column : tensor<2x1xf32> -> tensor<2xf32>
  %sums = gk.broadcast_to %row : tensor<2xf32> -> tensor<2x2xf32>
  %y = gk.sub %x, %sums : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CALL: 1, 2 -> 9
func.func @sum_of_a_broadcast(%x: tensor<2xf32>) -> tensor<1x1xf32> {
  %rows = gk.broadcast_to %x : tensor<2xf32> -> tensor<3x2xf32>
  %y = gk.reduce sum %rows axes [0, 1] : tensor<3x2xf32> -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CALL: 0 ~> 2.5e-7
func.func @row_larger_than_the_stack(%x: tensor<1x4000000xf32>)
    -> tensor<1x4000000xf32> attributes {case.large} {
  %weights = gk.exp %x : tensor<1x4000000xf32>
  %sum = gk.reduce sum %weights axes [1] : tensor<1x4000000xf32> -> tensor<1x1xf32>
  %sums = gk.broadcast_to %sum : tensor<1x1xf32> -> tensor<1x4000000xf32>
  %y = gk.div %weights, %sums : tensor<1x4000000xf32>
  return %y : tensor<1x4000000xf32>
}

// RUN: gk-check %s

// gk.check_index. A call that fails must also leave its inputs as they were.

// CALL: 10, 20, 30 in (3); 2, -3, -1 in (3) -> 30, 10, 30 in (3)
// CALL: 10, 20, 30 in (3); [] in (0) -> [] in (0)
// CALL: 10, 20, 30 in (3); 0, 3 in (2) -> error: 'Gather' op an index is outside the size: 3 and 3
// CALL: 10, 20, 30 in (3); -4, 7 in (2) -> error: size: -4 and 3
// CALL: 10, 20, 30 in (3); 9223372036854775807 in (70) -> error: size: 9223372036854775807 and 3
// CALL: 10, 20, 30 in (3); -9223372036854775808 in (70) -> error: size: -9223372036854775808 and 3
// CALL: [] in (0); 0 in (1) -> error: size: 0 and 0
// In the first vector, in a later one, and in the tail.
// CALL: 10, 20 in (2); 1, 5, 98*1 in (100) -> error: size: 5 and 2
// CALL: 10, 20 in (2); 63*1, 6, 7, 35*1 in (100) -> error: size: 6 and 2
// CALL: 10, 20 in (2); 99*1, 8 in (100) -> error: size: 8 and 2
// CALL: 10, 20 in (2); -2 in (100) -> 10 in (100)
func.func @lookup(%table: tensor<?xf32>, %ids: tensor<?xi64>) -> tensor<?xf32> {
  %rows = gk.dim %table axis 0 : tensor<?xf32>
  %checked = gk.check_index %ids within %rows from_end of "Gather" : tensor<?xi64>
  %y = gk.take %table, %checked axis 0 : tensor<?xf32>, tensor<?xi64> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CALL: 40*-100, 27*4 -> 40*-100, 27*4
// CALL: 40*-100, -1, 26*4 -> error: 'gk.check_index' op .*: -1 and 5
func.func @ignored(%labels: tensor<67xi8>) -> tensor<67xi8> {
  %classes = arith.constant 5 : index
  %y = gk.check_index %labels within %classes ignore -100 : tensor<67xi8>
  return %y : tensor<67xi8>
}

// CALL: 199; 0 -> 199; 0
// CALL: 200; 0 -> error: 200 and 200
// CALL: 0; 18446744073709551615 -> error: 9223372036854775807 and 200
func.func @unsigned_never_counts_from_the_end(%a: tensor<40xui8>, %b: tensor<ui64>)
    -> (tensor<40xui8>, tensor<ui64>) {
  %size = arith.constant 200 : index
  %x = gk.check_index %a within %size from_end : tensor<40xui8>
  %y = gk.check_index %b within %size from_end ignore -1 : tensor<ui64>
  return %x, %y : tensor<40xui8>, tensor<ui64>
}

// CALL: 57*0, 1, 8, 4, 60*0 -> 57*0, 1, 8, 4, 60*0
// CALL: 57*0, 1, 8, 5, 60*0 -> error: 5 and 5
// CALL: 117*0, 2, 0, 0 -> error: 2 and 2
func.func @a_size_for_each_column(%ids: tensor<40x3xi32>) -> tensor<40x3xi32> {
  %a = arith.constant 2 : index
  %b = arith.constant 9 : index
  %c = arith.constant 5 : index
  %y = gk.check_index %ids within %a, %b, %c : tensor<40x3xi32>
  return %y : tensor<40x3xi32>
}

// The indices come from the very kernel that could overwrite the argument.
// CALL: 0, 1; 10, 20, 30 -> 1, 2; 20, 30
// CALL: 0, 2; 10, 20, 30 -> error: 3 and 3
func.func @overwrites_only_after_the_last_check(%ids: tensor<2xi64>, %table: tensor<3xf32>)
    -> (tensor<2xi64> {gk.overwrites = 0}, tensor<2xf32>) {
  %one = gk.constant dense<1> : tensor<2xi64>
  %size = arith.constant 3 : index
  %next = gk.add %ids, %one : tensor<2xi64>
  %checked = gk.check_index %next within %size : tensor<2xi64>
  %y = gk.gather %table, %checked axis 0 : tensor<3xf32>, tensor<2xi64> -> tensor<2xf32>
  return %next, %y : tensor<2xi64>, tensor<2xf32>
}

// CALL: 1; 1 -> 2; 1
// CALL: 1; 4 -> error: 4 and 3
func.func @an_unrelated_write_waits_too(%x: tensor<64xf32>, %ids: tensor<2xi64>)
    -> (tensor<64xf32> {gk.overwrites = 0}, tensor<2xi64>) {
  %y = gk.add %x, %x : tensor<64xf32>
  %size = arith.constant 3 : index
  %checked = gk.check_index %ids within %size : tensor<2xi64>
  return %y, %checked : tensor<64xf32>, tensor<2xi64>
}

// CALL: 10, 20 in (2) -> 20
// CALL: 10 in (1) -> error: 1 and 1
func.func @constant_index(%x: tensor<?xf32>) -> tensor<f32> {
  %one = gk.constant dense<1> : tensor<i64>
  %size = gk.dim %x axis 0 : tensor<?xf32>
  %checked = gk.check_index %one within %size : tensor<i64>
  %y = gk.gather %x, %checked axis 0 : tensor<?xf32>, tensor<i64> -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: 70*-1, 30*7 in (100) -> 70*-1, 30*7 in (100)
// CALL: 20*1, 0, 79*1 in (100) -> error: 'Div' op divides an integer by zero
// CALL: 99*1, 0 in (100) -> error: by zero
func.func @divisors(%x: tensor<?xi32>) -> tensor<?xi32> {
  %y = gk.check_index %x nonzero of "Div" : tensor<?xi32>
  return %y : tensor<?xi32>
}

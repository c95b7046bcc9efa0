// The checks run in the order of the ops, and cover all that the kernels take for granted.

// RUN: gk-check %s
// RUN: gk-opt %s --gk-explain-sizes=checks --mlir-disable-threading -o %t 2>&1 | FileCheck %s

// The facts come from the first result first, but the error names the first op.
// CALL: 1, 2 in (2); 3, 4 in (2) -> 3, 8 in (2); 4, 6 in (2)
// CHECK: loc("first"): a check of (%arg0[0], %arg1[0]) may fail with: sizes that must be equal differ
// CHECK-NOT: loc("second"): a check
func.func @the_first_op_is_named(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %sum = gk.add %x, %y : tensor<?xf32> loc("first")
  %product = gk.mul %y, %x : tensor<?xf32> loc("second")
  return %product, %sum : tensor<?xf32>, tensor<?xf32>
}

// 4 * (2^62 + 2) wraps to 8, but that size is not 2.
// CALL: 2 in (1); 1, 2, 3, 4, 5, 6, 7, 8 in (8) -> 0, 1 in (2); 1, 2, 3, 4, 5, 6, 7, 8 in (8)
// CALL: 4611686018427387906 in (1); 1, 2, 3, 4, 5, 6, 7, 8 in (8) -> error: .
func.func @a_product_that_wraps_proves_nothing(%asked: tensor<1xi64>, %x: tensor<8xf32>)
    -> (tensor<?xi32>, tensor<?xf32>) {
  %read = gk.read_size %asked at 0 : tensor<1xi64>
  %n = gk.same_size %read, %read
  %c4 = arith.constant 4 : index
  %count = arith.muli %n, %c4 : index
  %flat = gk.reshape %x sizes(%count) : tensor<8xf32> -> tensor<?xf32>
  %indices = gk.iota axis 0 sizes(%n) : tensor<?xi32>
  return %indices, %flat : tensor<?xi32>, tensor<?xf32>
}

// Only the last op shows that %c is %b, and so that the quotient is %a. If they are 0, it is not.
// CALL: 1 in (3, 2); 1 in (2); 1 in (3) -> 1, 2, 3 in (3); 2 in (3, 2)
// CALL: [] in (1000, 0); [] in (0); [] in (0) -> error: divides a size by zero
func.func @a_quotient_that_cancels_later(%x: tensor<?x?xf32>, %z: tensor<?xf32>, %y: tensor<?xf32>)
    -> (tensor<?xf32>, tensor<?x?xf32>) {
  %a = gk.dim %x axis 0 : tensor<?x?xf32>
  %b = gk.dim %x axis 1 : tensor<?x?xf32>
  %c = gk.dim %z axis 0 : tensor<?xf32>
  %count = arith.muli %a, %b : index
  %quotient = arith.divsi %count, %c : index
  %at = gk.iota axis 0 sizes(%quotient) : tensor<?xf32>
  %first = gk.add %at, %y : tensor<?xf32>
  %rows = gk.broadcast_to %z sizes(%a, %c) : tensor<?xf32> -> tensor<?x?xf32>
  %second = gk.add %x, %rows : tensor<?x?xf32>
  return %first, %second : tensor<?xf32>, tensor<?x?xf32>
}

// The square is below 0 as an i64, though it is the product of two sizes that were checked.
// CALL: 3037000500 in (1) -> error: .
func.func @a_product_that_wraps_below_zero_is_refused(%asked: tensor<1xi64>) -> (tensor<1xi32>, tensor<?x0xi32>) {
  %n = gk.read_size %asked at 0 : tensor<1xi64>
  %none = gk.iota axis 0 sizes(%n) : tensor<?x0xi32>
  %square = arith.muli %n, %n : index
  %i = gk.iota axis 0 sizes(%square) : tensor<?xi32>
  %j = gk.neg %i {gk.boundary} : tensor<?xi32>
  %s = gk.reduce sum %j axes [0] : tensor<?xi32> -> tensor<1xi32>
  return %s, %none : tensor<1xi32>, tensor<?x0xi32>
}

// RUN: gk-opt %s --canonicalize --verify-roundtrip | FileCheck %s

// The folders of the primitives.

// CHECK-LABEL: func.func @float_arithmetic(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[2.500000e+00, 3.500000e+00]> : tensor<2xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @float_arithmetic() -> tensor<2xf32> {
  %a = gk.constant dense<[1.0, -6.0]> : tensor<2xf32>
  %b = gk.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %sum = gk.add %a, %b : tensor<2xf32>
  %product = gk.mul %sum, %b : tensor<2xf32>
  %magnitude = gk.abs %product : tensor<2xf32>
  %difference = gk.sub %magnitude, %a : tensor<2xf32>
  %y = gk.div %difference, %b : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: func.func @each_op_rounds(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<0.000000e+00> : tensor<f16>
// CHECK-NEXT:    return %[[Y]]
func.func @each_op_rounds() -> tensor<f16> {
  %a = gk.constant dense<2048.0> : tensor<f16>
  %b = gk.constant dense<1.0> : tensor<f16>
  %sum = gk.add %a, %b : tensor<f16>
  %y = gk.sub %sum, %a : tensor<f16>
  return %y : tensor<f16>
}

// CHECK-LABEL: func.func @max_keeps_nan(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[0x7FC00000, 0x7FC00000, 2.000000e+00]> : tensor<3xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @max_keeps_nan() -> tensor<3xf32> {
  %a = gk.constant dense<[0x7FC00000, 1.0, 1.0]> : tensor<3xf32>
  %b = gk.constant dense<[1.0, 0x7FC00000, 2.0]> : tensor<3xf32>
  %y = gk.max %a, %b : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: func.func @integer_division(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[-3, 0, -128]> : tensor<3xi8>
// CHECK-NEXT:    return %[[Y]]
func.func @integer_division() -> tensor<3xi8> {
  %a = gk.constant dense<[-7, 7, -128]> : tensor<3xi8>
  %b = gk.constant dense<[2, 0, -1]> : tensor<3xi8>
  %y = gk.div %a, %b : tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: func.func @integer_remainder(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[-1, 0, 0]> : tensor<3xi8>
// CHECK-NEXT:    return %[[Y]]
func.func @integer_remainder() -> tensor<3xi8> {
  %a = gk.constant dense<[-7, 7, -128]> : tensor<3xi8>
  %b = gk.constant dense<[2, 0, -1]> : tensor<3xi8>
  %y = gk.rem %a, %b : tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: func.func @unsigned_order(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[100, 1]> : tensor<2xui8>
// CHECK-NEXT:    return %[[Y]]
func.func @unsigned_order() -> tensor<2xui8> {
  %a = gk.constant dense<[200, 1]> : tensor<2xui8>
  %b = gk.constant dense<100> : tensor<2xui8>
  %y = gk.min %a, %b : tensor<2xui8>
  return %y : tensor<2xui8>
}

// CHECK-LABEL: func.func @bits(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<-7> : tensor<i8>
// CHECK-NEXT:    return %[[Y]]
func.func @bits() -> tensor<i8> {
  %a = gk.constant dense<12> : tensor<i8>
  %b = gk.constant dense<10> : tensor<i8>
  %both = gk.and %a, %b : tensor<i8>
  %either = gk.or %a, %b : tensor<i8>
  %one = gk.xor %both, %either : tensor<i8>
  %y = gk.not %one : tensor<i8>
  return %y : tensor<i8>
}

// CHECK-LABEL: func.func @compare_and_select(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[1.000000e+00, 2.000000e+00, 2.000000e+00]> : tensor<3xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @compare_and_select() -> tensor<3xf32> {
  %a = gk.constant dense<[1.0, 3.0, 0x7FC00000]> : tensor<3xf32>
  %b = gk.constant dense<2.0> : tensor<3xf32>
  %less = gk.compare lt %a, %b : tensor<3xf32>
  %y = gk.select %less, %a, %b : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: func.func @cast_saturates(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[-2, 127, -128, 0]> : tensor<4xi8>
// CHECK-NEXT:    return %[[Y]]
func.func @cast_saturates() -> tensor<4xi8> {
  %a = gk.constant dense<[-2.9, 300.0, 0xFF800000, 0x7FC00000]> : tensor<4xf32>
  %y = gk.cast %a : tensor<4xf32> -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: func.func @cast_through_i1(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[1.000000e+00, 1.000000e+00, 0.000000e+00]> : tensor<3xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @cast_through_i1() -> tensor<3xf32> {
  %a = gk.constant dense<[0.5, 2.0, -0.0]> : tensor<3xf32>
  %truth = gk.cast %a : tensor<3xf32> -> tensor<3xi1>
  %y = gk.cast %truth : tensor<3xi1> -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: func.func @splat_of_any_size(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<-3> : tensor<100000x100000xi32>
// CHECK-NEXT:    return %[[Y]]
func.func @splat_of_any_size() -> tensor<100000x100000xi32> {
  %a = gk.constant dense<3> : tensor<100000x100000xi32>
  %y = gk.neg %a : tensor<100000x100000xi32>
  return %y : tensor<100000x100000xi32>
}

// Folding could give other bits than running does.
// CHECK-LABEL: func.func @approximations_stay(
// CHECK:         gk.exp
func.func @approximations_stay() -> tensor<f32> {
  %a = gk.constant dense<1.0> : tensor<f32>
  %y = gk.exp %a : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: func.func @float_identities(
// CHECK-NEXT:    return %arg0
func.func @float_identities(%x: tensor<4xf32>) -> tensor<4xf32> {
  %one = gk.constant dense<1.0> : tensor<4xf32>
  %zero = gk.constant dense<0.0> : tensor<4xf32>
  %minus_zero = gk.constant dense<-0.0> : tensor<4xf32>
  %a = gk.mul %one, %x : tensor<4xf32>
  %b = gk.div %a, %one : tensor<4xf32>
  %c = gk.sub %b, %zero : tensor<4xf32>
  %d = gk.add %c, %minus_zero : tensor<4xf32>
  %e = gk.neg %d : tensor<4xf32>
  %f = gk.neg %e : tensor<4xf32>
  %y = gk.cast %f : tensor<4xf32> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @integer_identities(
// CHECK-NEXT:    return %arg0
func.func @integer_identities(%x: tensor<4xi32>, %other: tensor<4xi32>) -> tensor<4xi32> {
  %zero = gk.constant dense<0> : tensor<4xi32>
  %false = gk.constant dense<false> : tensor<4xi1>
  %a = gk.add %zero, %x : tensor<4xi32>
  %b = gk.not %a : tensor<4xi32>
  %c = gk.not %b : tensor<4xi32>
  %y = gk.select %false, %other, %c : tensor<4xi32>
  return %y : tensor<4xi32>
}

// -0 + 0 is 0, 0 - 0 is not -0, and infinity times 0 is NaN.
// CHECK-LABEL: func.func @float_zero_is_no_identity(
// CHECK-NEXT:    gk.constant
// CHECK-NEXT:    gk.add
// CHECK-NEXT:    gk.sub
// CHECK-NEXT:    gk.mul
func.func @float_zero_is_no_identity(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = gk.constant dense<0.0> : tensor<4xf32>
  %a = gk.add %x, %zero : tensor<4xf32>
  %b = gk.sub %zero, %a : tensor<4xf32>
  %y = gk.mul %b, %zero : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @views_that_change_nothing(
// CHECK-NEXT:    return %arg0
func.func @views_that_change_nothing(%x: tensor<?x1xf32>, %v: tensor<f32>) -> tensor<?x1xf32> {
  %n = gk.dim %x axis 0 : tensor<?x1xf32>
  %a = gk.reshape %x sizes(%n) : tensor<?x1xf32> -> tensor<?x1xf32>
  %b = gk.broadcast_to %a sizes(%n) : tensor<?x1xf32> -> tensor<?x1xf32>
  %c = gk.transpose %b permutation [0, 1] : tensor<?x1xf32> -> tensor<?x1xf32>
  %d = gk.slice %c starts [0, 0] steps [1, 1] sizes(%n) : tensor<?x1xf32> -> tensor<?x1xf32>
  %e = gk.tile %d repeats [1, 1] : tensor<?x1xf32> -> tensor<?x1xf32>
  %f = gk.pad %e with %v low [0, 0] high [0, 0] : tensor<?x1xf32>, tensor<f32> -> tensor<?x1xf32>
  %g = gk.concat %f axis 0 : tensor<?x1xf32> -> tensor<?x1xf32>
  %y = gk.reduce sum %g axes [1] : tensor<?x1xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// CHECK-LABEL: func.func @one_type_is_not_one_shape(
// CHECK-NEXT:    gk.broadcast_to
func.func @one_type_is_not_one_shape(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %y = gk.broadcast_to %x sizes(%n) : tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func.func @reversal_stays(
// CHECK-NEXT:    gk.slice
func.func @reversal_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.slice %x starts [3] steps [-1] : tensor<4xf32> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: func.func @reshapes_merge(
// CHECK-NEXT:    gk.reshape %arg0 : tensor<2x3xf32> -> tensor<3x2xf32>
// CHECK-NEXT:    return
func.func @reshapes_merge(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %a = gk.reshape %x : tensor<2x3xf32> -> tensor<6xf32>
  %y = gk.reshape %a : tensor<6xf32> -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @broadcasts_merge(
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<1xf32> -> tensor<2x3xf32>
// CHECK-NEXT:    return
func.func @broadcasts_merge(%x: tensor<1xf32>) -> tensor<2x3xf32> {
  %a = gk.broadcast_to %x : tensor<1xf32> -> tensor<3xf32>
  %y = gk.broadcast_to %a : tensor<3xf32> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @a_view_that_checks_a_size_stays(
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<?xf32> -> tensor<1xf32>
func.func @a_view_that_checks_a_size_stays(%x: tensor<?xf32>) -> tensor<3xf32> {
  %a = gk.broadcast_to %x : tensor<?xf32> -> tensor<1xf32>
  %y = gk.broadcast_to %a : tensor<1xf32> -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: func.func @transposes_compose(
// CHECK-NEXT:    gk.transpose %arg0 permutation [2, 1, 0]
// CHECK-NEXT:    return
func.func @transposes_compose(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %a = gk.transpose %x permutation [1, 2, 0] : tensor<2x3x4xf32> -> tensor<3x4x2xf32>
  %y = gk.transpose %a permutation [1, 0, 2] : tensor<3x4x2xf32> -> tensor<4x3x2xf32>
  return %y : tensor<4x3x2xf32>
}

// CHECK-LABEL: func.func @complex_views_cancel(
// CHECK-NEXT:    return %arg0, %arg1
func.func @complex_views_cancel(%x: tensor<4x2xf32>, %z: tensor<complex<f32>>)
    -> (tensor<4x2xf32>, tensor<complex<f32>>) {
  %a = gk.as_complex %x : tensor<4x2xf32> -> tensor<4xcomplex<f32>>
  %b = gk.as_real %a : tensor<4xcomplex<f32>> -> tensor<4x2xf32>
  %c = gk.as_real %z : tensor<complex<f32>> -> tensor<2xf32>
  %d = gk.as_complex %c : tensor<2xf32> -> tensor<complex<f32>>
  return %b, %d : tensor<4x2xf32>, tensor<complex<f32>>
}

// CHECK-LABEL: func.func @views_of_a_constant(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<{{\[}}[2, 5], [0, 3]]> : tensor<2x2xi32>
// CHECK-NEXT:    return %[[Y]]
func.func @views_of_a_constant() -> tensor<2x2xi32> {
  %a = gk.constant dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi32>
  %b = gk.reshape %a : tensor<6xi32> -> tensor<2x3xi32>
  %c = gk.transpose %b permutation [1, 0] : tensor<2x3xi32> -> tensor<3x2xi32>
  %y = gk.slice %c starts [2, 0] steps [-2, 1] : tensor<3x2xi32> -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// CHECK-LABEL: func.func @views_of_a_splat(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<7> : tensor<2000x9000xi32>
// CHECK-NEXT:    return %[[Y]]
func.func @views_of_a_splat() -> tensor<2000x9000xi32> {
  %a = gk.constant dense<7> : tensor<i32>
  %b = gk.broadcast_to %a : tensor<i32> -> tensor<1000x3000xi32>
  %y = gk.tile %b repeats [2, 3] : tensor<1000x3000xi32> -> tensor<2000x9000xi32>
  return %y : tensor<2000x9000xi32>
}

// CHECK-LABEL: func.func @concat_of_constants(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<{{\[}}[1, 9, 9], [2, 9, 9]]> : tensor<2x3xi32>
// CHECK-NEXT:    return %[[Y]]
func.func @concat_of_constants() -> tensor<2x3xi32> {
  %a = gk.constant dense<[[1], [2]]> : tensor<2x1xi32>
  %b = gk.constant dense<> : tensor<2x0xi32>
  %c = gk.constant dense<9> : tensor<2x2xi32>
  %y = gk.concat %a, %b, %c axis 1 : tensor<2x1xi32>, tensor<2x0xi32>, tensor<2x2xi32> -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: func.func @gather_of_constants(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<[30, 0, 10, 0]> : tensor<4xi32>
// CHECK-NEXT:    return %[[Y]]
func.func @gather_of_constants() -> tensor<4xi32> {
  %a = gk.constant dense<[10, 20, 30]> : tensor<3xi32>
  %i = gk.constant dense<[2, -1, 0, 3]> : tensor<4xi64>
  %y = gk.gather %a, %i axis 0 : tensor<3xi32>, tensor<4xi64> -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: func.func @large_constants_stay(
// CHECK:         gk.concat
func.func @large_constants_stay() -> tensor<2000xi32> {
  %a = gk.constant dense<1> : tensor<1000xi32>
  %b = gk.constant dense<2> : tensor<1000xi32>
  %y = gk.concat %a, %b axis 0 : tensor<1000xi32>, tensor<1000xi32> -> tensor<2000xi32>
  return %y : tensor<2000xi32>
}

// CHECK-LABEL: func.func @static_size(
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<8>
// CHECK-NEXT:    return %[[Y]]
func.func @static_size(%x: tensor<?x8xf32>) -> tensor<i64> {
  %n = gk.dim %x axis 1 : tensor<?x8xf32>
  %y = gk.from_size %n : tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: func.func @size_goes_to_its_source(
// CHECK-NEXT:    %[[N:.+]] = gk.dim %arg0 axis 1
// CHECK-NEXT:    return %[[N]]
func.func @size_goes_to_its_source(%x: tensor<8x?xf32>) -> index {
  %a = gk.exp %x : tensor<8x?xf32>
  %b = gk.transpose %a permutation [1, 0] : tensor<8x?xf32> -> tensor<?x8xf32>
  %n = gk.dim %b axis 0 : tensor<?x8xf32>
  return %n : index
}

// CHECK-LABEL: func.func @size_that_an_op_was_given(
// CHECK-NEXT:    return %arg0
func.func @size_that_an_op_was_given(%n: index) -> index {
  %a = gk.iota axis 0 sizes(%n) : tensor<?xi32>
  %m = gk.dim %a axis 0 : tensor<?xi32>
  return %m : index
}

// CHECK-LABEL: func.func @checks_that_cannot_fail(
// CHECK-NEXT:    %[[N:.+]] = gk.broadcast_size %arg0, %arg1
// CHECK-NEXT:    return %[[N]]
func.func @checks_that_cannot_fail(%a: index, %b: index) -> index {
  %one = arith.constant 1 : index
  %c = gk.same_size %a, %a
  %d = gk.broadcast_size %one, %c
  %e = gk.broadcast_size %d, %b
  %f = gk.broadcast_size %b, %e
  return %f : index
}

// CHECK-LABEL: func.func @check_that_can_fail_stays(
// CHECK:         gk.same_size %arg0, %{{.+}} of "gk.dense"
func.func @check_that_can_fail_stays(%a: index) -> index {
  %one = arith.constant 1 : index
  %n = gk.same_size %a, %one of "gk.dense"
  return %n : index
}

// CHECK-LABEL: func.func @sizes_read_from_an_assembled_shape(
// CHECK-NEXT:    %[[FIVE:.+]] = arith.constant 5
// CHECK-NEXT:    return %arg0, %[[FIVE]]
func.func @sizes_read_from_an_assembled_shape(%n: index) -> (index, index) {
  %a = gk.from_size %n : tensor<i64>
  %b = gk.reshape %a : tensor<i64> -> tensor<1xi64>
  %c = gk.constant dense<[4, 5]> : tensor<2xi64>
  %shape = gk.concat %b, %c axis 0 : tensor<1xi64>, tensor<2xi64> -> tensor<3xi64>
  %first = gk.read_size %shape at 0 : tensor<3xi64>
  %last = gk.read_size %shape at 2 : tensor<3xi64>
  return %first, %last : index, index
}

// CHECK-LABEL: func.func @only_a_check_that_can_fail_stays(
// CHECK:         %[[IDS:.+]] = gk.constant dense<[-3, 2, 9]>
// CHECK-NEXT:    %[[Y:.+]] = gk.check_index %[[IDS]] within %{{.+}} ignore 9 of "Gather"
// CHECK-NEXT:    return %[[IDS]], %[[Y]]
func.func @only_a_check_that_can_fail_stays() -> (tensor<3xi64>, tensor<3xi64>) {
  %size = arith.constant 3 : index
  %ids = gk.constant dense<[-3, 2, 9]> : tensor<3xi64>
  %a = gk.check_index %ids within %size from_end ignore 9 : tensor<3xi64>
  %b = gk.check_index %ids within %size ignore 9 of "Gather" : tensor<3xi64>
  return %a, %b : tensor<3xi64>, tensor<3xi64>
}

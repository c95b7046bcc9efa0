// RUN: gk-opt %s --gk-optimize | FileCheck %s
// RUN: gk-check %s

// CHECK-LABEL: @composites_reductions_and_products
// CHECK-NEXT:    %[[Y:.+]] = gk.constant dense<{{\[\[}}2.100000e+01], [3.600000e+01]]>
// CHECK-NEXT:    gk.mul %arg0, %[[Y]]
// CALL: [1], [2] -> [21], [72]
func.func @composites_reductions_and_products(%x: tensor<2x1xf32>) -> tensor<2x1xf32> {
  %c = gk.constant dense<[[1.0, 4.0], [3.0, -2.0]]> : tensor<2x2xf32>
  %w = gk.constant dense<[[5.0, 7.0], [2.0, 0.25]]> : tensor<2x2xf32>
  %positive = gk.relu %c : tensor<2x2xf32>
  %product = gk.matmul %positive, %w : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x2xf32>
  %sum = gk.reduce sum %product axes [1] : tensor<2x2xf32> -> tensor<2x1xf32>
  %y = gk.mul %x, %sum : tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @a_mask_from_iotas
// CHECK-NEXT:    %[[MASK:.+]] = gk.constant dense<{{\[\[}}true, false], [true, true]]>
// CHECK-NEXT:    return %[[MASK]]
func.func @a_mask_from_iotas() -> tensor<2x2xi1> {
  %row = gk.iota axis 0 : tensor<2x2xi32>
  %column = gk.iota axis 1 : tensor<2x2xi32>
  %mask = gk.compare ge %row, %column : tensor<2x2xi32>
  return %mask : tensor<2x2xi1>
}

// CHECK-LABEL: @the_choice_between_the_parts_of_a_pair_stays
// CHECK:         gk.compare
func.func @the_choice_between_the_parts_of_a_pair_stays() -> tensor<2xi1> {
  %part = gk.iota axis 0 : tensor<2xi32>
  %zero = gk.constant dense<0> : tensor<2xi32>
  %isFirst = gk.compare eq %part, %zero : tensor<2xi32>
  return %isFirst : tensor<2xi1>
}

// CHECK-LABEL: @the_largest_table
// CHECK-NEXT:    gk.constant dense_resource<{{.+}}> : tensor<65536xf32>
// CHECK-NEXT:    gk.constant dense_resource<{{.+}}> : tensor<65536xi1>
// CHECK-NEXT:    return
func.func @the_largest_table() -> (tensor<65536xf32>, tensor<65536xi1>) {
  %at = gk.iota axis 0 : tensor<65536xf32>
  %table = gk.sqrt %at : tensor<65536xf32>
  %whole = gk.floor %table : tensor<65536xf32>
  %isSquare = gk.compare eq %table, %whole : tensor<65536xf32>
  return %table, %isSquare : tensor<65536xf32>, tensor<65536xi1>
}

// A kernel compares two counters faster than it reads a mask.
// CHECK-LABEL: @a_mask_of_many_elements_stays
// CHECK-NOT:     gk.constant
// CHECK:         gk.compare
func.func @a_mask_of_many_elements_stays() -> tensor<17x17xi1> {
  %row = gk.iota axis 0 : tensor<17x17xi32>
  %column = gk.iota axis 1 : tensor<17x17xi32>
  %mask = gk.compare ge %row, %column : tensor<17x17xi32>
  return %mask : tensor<17x17xi1>
}

// CHECK-LABEL: @a_larger_table_stays
// CHECK-NEXT:    gk.iota
// CHECK-NEXT:    gk.sqrt
func.func @a_larger_table_stays() -> tensor<65537xf32> {
  %at = gk.iota axis 0 : tensor<65537xf32>
  %table = gk.sqrt %at : tensor<65537xf32>
  return %table : tensor<65537xf32>
}

// CHECK-LABEL: @a_small_result_of_large_steps
// CHECK-NEXT:    gk.constant dense<4999950000> : tensor<1xi64>
// CHECK-NEXT:    return
func.func @a_small_result_of_large_steps() -> tensor<1xi64> {
  %at = gk.iota axis 0 : tensor<100000xi64>
  %sum = gk.reduce sum %at axes [0] : tensor<100000xi64> -> tensor<1xi64>
  return %sum : tensor<1xi64>
}

// CHECK-LABEL: @the_small_part_of_a_blow_up_folds
// CHECK-NEXT:    %[[ROOT:.+]] = gk.constant dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT:    gk.broadcast_to %[[ROOT]]
// CHECK-NEXT:    gk.tile %[[ROOT]]
// CHECK-NEXT:    gk.expand %[[ROOT]]
// CHECK-NEXT:    return
func.func @the_small_part_of_a_blow_up_folds() -> (tensor<3x2xf32>, tensor<6xf32>, tensor<5x2xf32>) {
  %c = gk.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %root = gk.sqrt %c : tensor<2xf32>
  %wide = gk.broadcast_to %root : tensor<2xf32> -> tensor<3x2xf32>
  %tiled = gk.tile %root repeats [3] : tensor<2xf32> -> tensor<6xf32>
  %expanded = gk.expand %root shape [5, 2] : tensor<2xf32> -> tensor<5x2xf32>
  return %wide, %tiled, %expanded : tensor<3x2xf32>, tensor<6xf32>, tensor<5x2xf32>
}

// CHECK-LABEL: @work_after_a_broadcast_folds_before_it
// CHECK-NEXT:    %[[ROOT:.+]] = gk.constant dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT:    gk.broadcast_to %[[ROOT]]
// CHECK-NEXT:    return
func.func @work_after_a_broadcast_folds_before_it() -> tensor<50x2xf32> {
  %c = gk.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %wide = gk.broadcast_to %c : tensor<2xf32> -> tensor<50x2xf32>
  %root = gk.sqrt %wide : tensor<50x2xf32>
  return %root : tensor<50x2xf32>
}

// CHECK-LABEL: @a_splat_stays_one_number
// CHECK-NEXT:    gk.constant dense<2.000000e+00> : tensor<300x300xf32>
// CHECK-NEXT:    return
func.func @a_splat_stays_one_number() -> tensor<300x300xf32> {
  %c = gk.constant dense<16.0> : tensor<90000xf32>
  %root = gk.sqrt %c : tensor<90000xf32>
  %square = gk.reshape %root : tensor<90000xf32> -> tensor<300x300xf32>
  %y = gk.sqrt %square : tensor<300x300xf32>
  return %y : tensor<300x300xf32>
}

// CHECK-LABEL: @a_check_that_holds_goes
// CHECK-NEXT:    gk.constant dense<[1.000000e+00, 3.000000e+00]>
// CHECK-NEXT:    return
func.func @a_check_that_holds_goes() -> tensor<2xf32> {
  %table = gk.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %at = gk.iota axis 0 : tensor<2xi32>
  %even = gk.add %at, %at : tensor<2xi32>
  %size = arith.constant 3 : index
  %checked = gk.check_index %even within %size : tensor<2xi32>
  %y = gk.gather %table, %checked axis 0 : tensor<3xf32>, tensor<2xi32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @complex_numbers_and_no_elements
// CHECK-NEXT:    gk.constant dense<[(-3.000000e+00,4.000000e+00), (-1.000000e+00,0.000000e+00)]>
// CHECK-NEXT:    gk.constant dense<> : tensor<0xf32>
// CHECK-NEXT:    return
func.func @complex_numbers_and_no_elements() -> (tensor<2xcomplex<f32>>, tensor<0xf32>) {
  %z = gk.constant dense<[(1.0, 2.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %square = gk.mul %z, %z : tensor<2xcomplex<f32>>
  %none = gk.constant dense<> : tensor<0xf32>
  %still = gk.exp %none : tensor<0xf32>
  return %square, %still : tensor<2xcomplex<f32>>, tensor<0xf32>
}

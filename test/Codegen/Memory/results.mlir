// RUN: gk-opt %s --gk-fuse --gk-schedule --gk-plan-buffers -o %t
// RUN: FileCheck %s --input-file=%t --implicit-check-not=gk.kernel
// RUN: gk-opt %t --verify-roundtrip --gk-plan-buffers | diff %t -
// RUN: gk-check %s

!v = tensor<4xf32>
!m = tensor<2x2xf32>

// CHECK-LABEL: @a_kernel_writes_a_reshaped_result
// CHECK: gk.kernel{{.*}}results = [result 0]
// CALL: 1, 2, 3, 4 -> -1, -2, -3, -4
func.func @a_kernel_writes_a_reshaped_result(%x: !v) -> !m {
  %a = gk.neg %x {gk.boundary} : !v
  %b = gk.reshape %a : !v -> !m
  return %b : !m
}

// CHECK-LABEL: @an_argument_is_copied
// CHECK-NEXT: %[[COPY:.*]] = gk.kernel(%arg0) {gk.buffers = #gk.buffers<results = [result 0]>, gk.schedule = [#gk.map<
// CHECK-NEXT: ^bb0(%[[X:.*]]: tensor<?xf32>):
// CHECK-NEXT: gk.yield %[[X]]
// CHECK:      return %[[COPY]]
// CALL: 1, 2, 3 in (3) -> 1, 2, 3 in (3)
func.func @an_argument_is_copied(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

// CHECK-LABEL: @a_constant_is_copied
// CHECK: %[[C:.*]] = gk.constant
// CHECK: gk.kernel(%[[C]]){{.*}}results = [result 0]
// CALL: 0 -> 1, 2, 3, 4
func.func @a_constant_is_copied(%x: !v) -> !v {
  %c = gk.constant dense<[1., 2., 3., 4.]> : !v
  return %c : !v
}

// CHECK-LABEL: @a_repeated_result_is_copied
// CHECK: %[[A:.*]] = gk.kernel(%arg0){{.*}}results = [result 0]
// CHECK: gk.kernel(%[[A]]){{.*}}results = [result 1]
// CALL: 1, 2, 3, 4 -> -1, -2, -3, -4; -1, -2, -3, -4
func.func @a_repeated_result_is_copied(%x: !v) -> (!v, !v) {
  %a = gk.neg %x : !v
  return %a, %a : !v, !v
}

// CHECK-LABEL: @nothing_to_copy
// CHECK-NEXT: return
// CALL: 1, 2, 3, 4; [] -> 1, 2, 3, 4; []
func.func @nothing_to_copy(%x: !v, %empty: tensor<0xf32>) -> (!v {gk.overwrites = 0}, tensor<0xf32>) {
  return %x, %empty : !v, tensor<0xf32>
}

// CHECK-LABEL: @an_update_is_in_place
// CHECK: gk.kernel(%arg0, %arg1){{.*}}results = [argument 0]
// CALL: 1, 2, 3, 4; 10 -> 11, 12, 13, 14
func.func @an_update_is_in_place(%x: !v, %y: !v) -> (!v {gk.overwrites = 0}) {
  %a = gk.add %x, %y : !v
  return %a : !v
}

// CHECK-LABEL: @a_transpose_is_not_in_place
// CHECK: %[[A:.*]] = gk.kernel(%arg0){{.*}}results = [slot 0]
// CHECK: gk.kernel(%[[A]]){{.*}}results = [argument 0]
// CALL: 1, 2, 3, 4 -> 1, 3, 2, 4
func.func @a_transpose_is_not_in_place(%x: !m) -> (!m {gk.overwrites = 0}) {
  %a = gk.transpose %x permutation [1, 0] : !m -> !m
  return %a : !m
}

// CHECK-LABEL: @a_later_reader_delays_the_write
// CHECK: %[[A:.*]] = gk.kernel(%arg0){{.*}}results = [slot 0]
// CHECK: gk.kernel{{.*}}results = [result 1]
// CHECK: gk.kernel(%[[A]]){{.*}}results = [argument 0]
// CALL: 1, 2, 3, 4 -> -1, -2, -3, -4; -2, -4, -6, -8
func.func @a_later_reader_delays_the_write(%x: !v) -> (!v {gk.overwrites = 0}, !v) {
  %a = gk.neg %x {gk.boundary} : !v
  %b = gk.sub %a, %x : !v
  return %a, %b : !v, !v
}

// CHECK-LABEL: @a_swap_saves_one_side
// CHECK: %[[SAVED:.*]] = gk.kernel(%arg1){{.*}}results = [slot 0]
// CHECK: gk.kernel(%arg0){{.*}}results = [argument 1]
// CHECK: gk.kernel(%[[SAVED]]){{.*}}results = [argument 0]
// CALL: 1, 2, 3, 4; 5, 6, 7, 8 -> 5, 6, 7, 8; 1, 2, 3, 4
func.func @a_swap_saves_one_side(%x: !v, %y: !v) -> (!v {gk.overwrites = 0}, !v {gk.overwrites = 1}) {
  return %y, %x : !v, !v
}

// RUN: gk-opt %s --gk-optimize --gk-fuse --gk-schedule --gk-pack-constants --gk-plan-buffers -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: gk-opt %t --verify-roundtrip --gk-plan-buffers | diff %t -
// RUN: gk-opt %t --gk-emit | FileCheck %s --check-prefix=HEAP --implicit-check-not=gk.allocates

!m = tensor<?x64xf32>
!row = tensor<1x64xf32>

// CHECK-LABEL: @a_row_is_written_in_place
// CHECK:       scf.for
// CHECK:         gk.kernel{{.*}}results = [slot {{[0-9]+}}]>
// CHECK:           gk.neg
// CHECK:         gk.kernel{{.*}}results = [slot [[#STACK:]]]>
// CHECK:           gk.scatter
// CHECK-NOT:     gk.kernel
// CHECK:       } {gk.buffers = #gk.buffers<results = [slot [[#STACK]]]>}
func.func @a_row_is_written_in_place(%x: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = gk.dim %x axis 0 : !m
  %y = scf.for %i = %c0 to %rows step %c1 iter_args(%stack = %x) -> !m {
    %first = gk.slice %stack starts [0, 0] steps [1, 1] : !m -> !row
    %row = gk.neg %first : !row
    %scalar = gk.from_size %i : tensor<i64>
    %at = gk.reshape %scalar : tensor<i64> -> tensor<1xi64>
    %more = gk.scatter %stack, %at, %row : !m, tensor<1xi64>, !row
    scf.yield %more : !m
  }
  return %y : !m
}

// CHECK-LABEL: @an_append_is_in_place
// CHECK:       scf.for
// CHECK-NEXT:    gk.kernel{{.*}}results = [slot [[#LIST:]]]>
// CHECK-NOT:     gk.kernel
// CHECK:       } {gk.buffers = #gk.buffers<results = [slot [[#LIST]]]>}
// HEAP:        @an_append_is_in_place_run({{.*}}gk.allocates = array<i32: 0>
func.func @an_append_is_in_place(%x: !m, %row: !row) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = gk.dim %x axis 0 : !m
  %y = scf.for %i = %c0 to %rows step %c1 iter_args(%list = %x) -> !m {
    %more = gk.concat %list, %row axis 0 : !m, !row -> !m
    scf.yield %more : !m
  }
  return %y : !m
}

// CHECK-LABEL: @a_state_is_not_copied_and_an_unread_one_is_dropped
// CHECK:       scf.for {{.*}} -> (tensor<?x64xf32>) {
// CHECK-NOT:     gk.tanh
// CHECK:         gk.kernel
// CHECK-NOT:     {{gk.kernel|gk.tanh}}
// CHECK:         scf.yield
func.func @a_state_is_not_copied_and_an_unread_one_is_dropped(%x: !m, %w: tensor<64x64xf32>) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 1000000000 : index
  %y:2 = scf.for %i = %c0 to %many step %c1 iter_args(%state = %x, %unread = %x) -> (!m, !m) {
    %next = gk.matmul %state, %w : !m, tensor<64x64xf32> -> !m
    %other = gk.tanh %unread : !m
    scf.yield %next, %other : !m, !m
  }
  return %y#0 : !m
}

// CHECK-LABEL: @a_late_size_that_stays_inside
// HEAP:        @a_late_size_that_stays_inside_run({{.*}}gk.allocates = array<i32>
func.func @a_late_size_that_stays_inside(%parts: tensor<3xi64>) -> tensor<1xi64> {
  %sum = gk.reduce sum %parts axes [0] : tensor<3xi64> -> tensor<1xi64>
  %n = gk.read_size %sum at 0 : tensor<1xi64>
  %ramp = gk.iota axis 0 sizes(%n) : tensor<?xi64>
  %totals = gk.scan sum %ramp axis 0 {gk.boundary} : tensor<?xi64>
  %top = gk.reduce max %totals axes [0] : tensor<?xi64> -> tensor<1xi64>
  return %top : tensor<1xi64>
}

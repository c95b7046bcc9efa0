// RUN: gk-opt %s --gk-fuse=fusion=false --gk-schedule --gk-plan-buffers -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: gk-opt %t --gk-plan-buffers | diff %t -

!x = tensor<?xf32>
!ids = tensor<4xi32>

// CHECK-LABEL: @a_check_of_an_argument_runs_first
// CHECK-NEXT: gk.dim
// CHECK-NEXT: gk.check_index
// CHECK-NEXT: gk.kernel(%arg0){{.*}}results = [argument 0]
func.func @a_check_of_an_argument_runs_first(%x: !x, %table: !x, %ids: !ids)
    -> (!x {gk.overwrites = 0}, tensor<4xf32>) {
  %a = gk.neg %x : !x
  %rows = gk.dim %table axis 0 : !x
  %checked = gk.check_index %ids within %rows : !ids
  %b = gk.gather %table, %checked axis 0 : !x, !ids -> tensor<4xf32>
  return %a, %b : !x, tensor<4xf32>
}

// CHECK-LABEL: @an_argument_waits_for_the_last_check
// CHECK:      %[[A:.*]] = gk.kernel(%arg0){{.*}}results = [slot 0]
// CHECK:      %[[IDS:.*]] = gk.kernel(%arg2){{.*}}results = [slot 1]
// CHECK:      gk.check_index %[[IDS]]
// CHECK-NEXT: gk.kernel(%arg1){{.*}}results = [result 2]
// CHECK:      gk.kernel(%[[A]]){{.*}}results = [argument 0]
func.func @an_argument_waits_for_the_last_check(%x: !x, %table: !x, %ids: !ids)
    -> (!x {gk.overwrites = 0}, tensor<4xf32>, !x) {
  %a = gk.neg %x : !x
  %positive = gk.abs %ids : !ids
  %other = gk.abs %table : !x
  %rows = gk.dim %table axis 0 : !x
  %checked = gk.check_index %positive within %rows : !ids
  %b = gk.gather %table, %checked axis 0 : !x, !ids -> tensor<4xf32>
  return %a, %b, %other : !x, tensor<4xf32>, !x
}

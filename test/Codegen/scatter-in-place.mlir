// RUN: gk-check %s
// RUN: gk-opt %s --gk-pipeline | FileCheck %s

// A scatter into an argument copies none of it, unless the updates need its old values.

!x = tensor<?xf32>
!ids = tensor<?xi32>

// CHECK: @only_updated_rows_run{{.*}}gk.kernels = [{{[{][^{]*}}schedule = "scatter"}]
// CALL: 1, 2, 3 in (3); 2, 0, 2 in (3); 10, 20, 30 in (3) -> 21, 2, 43 in (3)
// CALL: 1 in (900); 1 in (100); 2 in (100) -> 1, 201, 898*1 in (900)
// CALL: 1 in (3); [] in (0); [] in (0) -> 1 in (3)
func.func @only_updated_rows(%x: !x, %ids: !ids, %u: !x) -> (!x {gk.overwrites = 0}) {
  %y = gk.scatter sum %x, %ids, %u : !x, !ids, !x
  return %y : !x
}

// CALL: 1, 2, 3 in (3); 2, 0, 2 in (3); 10, 20, 30 in (3) -> 19, -2, 37 in (3)
func.func @target_changes_first(%x: !x, %ids: !ids, %u: !x) -> (!x {gk.overwrites = 0}) {
  %negated = gk.neg %x : !x
  %y = gk.scatter sum %negated, %ids, %u : !x, !ids, !x
  return %y : !x
}

// CALL: 1, 2, 3 in (3); 1, 2, 0 in (3) -> 3, 1, 2 in (3)
func.func @updates_read_the_target(%x: !x, %ids: !ids) -> (!x {gk.overwrites = 0}) {
  %y = gk.scatter %x, %ids, %x : !x, !ids, !x
  return %y : !x
}

// CALL: 1, 2, 3; 0; 9 -> 9, 2, 1
func.func @target_is_reversed(%x: tensor<3xf32>, %ids: tensor<1xi32>, %u: tensor<1xf32>)
    -> (tensor<3xf32> {gk.overwrites = 0}) {
  %reversed = gk.slice %x starts [2] steps [-1] : tensor<3xf32> -> tensor<3xf32>
  %y = gk.scatter %reversed, %ids, %u : tensor<3xf32>, tensor<1xi32>, tensor<1xf32>
  return %y : tensor<3xf32>
}

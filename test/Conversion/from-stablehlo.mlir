// The ops that StableHLO's conversion to linalg leaves behind, as JAX writes them.

// RUN: gk-opt %s --allow-unregistered-dialect --convert-linalg-to-gk --split-input-file \
// RUN:   --verify-diagnostics=only-expected | FileCheck %s

!v = tensor<4xf32>
!flag = tensor<i1>

// CHECK-LABEL: @a_loop_carries_only_what_changes
// CHECK-NEXT:    scf.while (%[[X:.+]] = %arg1) : (tensor<4xf32>)
// CHECK:           gk.read_size
// CHECK:           scf.condition(%{{.+}}) %[[X]]
// CHECK:           gk.mul %{{.+}}, %arg0
func.func @a_loop_carries_only_what_changes(%w: !v, %x: !v, %goes_on: !flag) -> !v {
  %r:2 = "stablehlo.while"(%w, %x) ({
  ^bb0(%a: !v, %b: !v):
    "stablehlo.return"(%goes_on) : (!flag) -> ()
  }, {
  ^bb0(%a: !v, %b: !v):
    %next = linalg.mul ins(%b, %a : !v, !v) outs(%b : !v) -> !v
    "stablehlo.return"(%a, %next) : (!v, !v) -> ()
  }) : (!v, !v) -> (!v, !v)
  return %r#1 : !v
}

// CHECK-LABEL: @any_other_case_takes_the_last_branch
// CHECK:         %[[CHOICE:.+]] = gk.read_size %arg0
// CHECK:         arith.cmpi eq, %[[CHOICE]], %c0
// CHECK:           scf.yield %arg1
// CHECK:           arith.cmpi eq, %[[CHOICE]], %c1
// CHECK:             scf.yield %arg2
// CHECK-NEXT:      } else {
// CHECK-NEXT:        scf.yield %arg3
func.func @any_other_case_takes_the_last_branch(%i: tensor<i32>, %a: !v, %b: !v, %c: !v) -> !v {
  %y = "stablehlo.case"(%i) ({
    "stablehlo.return"(%a) : (!v) -> ()
  }, {
    "stablehlo.return"(%b) : (!v) -> ()
  }, {
    "stablehlo.return"(%c) : (!v) -> ()
  }) : (tensor<i32>) -> !v
  return %y : !v
}

// CHECK-LABEL: @rows_are_scattered_whole
// CHECK:         gk.scatter sum %arg0, %{{.+}}, %arg2 : tensor<6x5xf32>, tensor<4xi64>, tensor<4x5xf32>
func.func @rows_are_scattered_whole(%x: tensor<6x5xf32>, %ids: tensor<4x1xi32>,
                                    %rows: tensor<4x5xf32>) -> tensor<6x5xf32> {
  %y = "stablehlo.scatter"(%x, %ids, %rows) <{scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
      index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = linalg.add ins(%old, %new : tensor<f32>, tensor<f32>) outs(%old : tensor<f32>)
        -> tensor<f32>
    "stablehlo.return"(%sum) : (tensor<f32>) -> ()
  }) : (tensor<6x5xf32>, tensor<4x1xi32>, tensor<4x5xf32>) -> tensor<6x5xf32>
  return %y : tensor<6x5xf32>
}

// CHECK-LABEL: @a_sort_orders_by_its_key
// CHECK:         %[[KEY:.+]] = gk.abs %arg1 : tensor<4xf32>
// CHECK:         %[[ORDER:.+]] = gk.argsort %[[KEY]] count [4] axis 0 descending
// CHECK:         gk.gather_elements %arg0, %[[ORDER]]
func.func @a_sort_orders_by_its_key(%x: !v, %weights: !v) -> !v {
  %y:2 = "stablehlo.sort"(%x, %weights) ({
  ^bb0(%x1: tensor<f32>, %x2: tensor<f32>, %w1: tensor<f32>, %w2: tensor<f32>):
    %size1 = gk.abs %w1 : tensor<f32>
    %size2 = gk.abs %w2 : tensor<f32>
    %first = gk.compare lt %size2, %size1 : tensor<f32>
    "stablehlo.return"(%first) : (!flag) -> ()
  }) : (!v, !v) -> (!v, !v)
  return %y#0 : !v
}

// CHECK-LABEL: @a_change_of_sign_is_a_cast
// CHECK-NEXT:    gk.cast %arg0 : tensor<4xui8> -> tensor<4xi8>
func.func @a_change_of_sign_is_a_cast(%x: tensor<4xui8>) -> tensor<4xi8> {
  %y = builtin.unrealized_conversion_cast %x : tensor<4xui8> to tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

!v = tensor<4xf32>
func.func @an_axis_that_the_input_lacks(%x: !v, %ids: tensor<4x1xi32>) -> !v {
  // expected-error @below {{its axes or its region do not fit its operands}}
  %y = "stablehlo.scatter"(%x, %ids, %x) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [3], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    "stablehlo.return"(%new) : (tensor<f32>) -> ()
  }) : (!v, tensor<4x1xi32>, !v) -> !v
  return %y : !v
}

// -----

!v = tensor<4xf32>
func.func @a_comparator_that_is_no_order(%x: !v) -> !v {
  // expected-error @below {{its comparator does not compare keys by `<` or `>`}}
  %y = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %size = gk.abs %a : tensor<f32>
    %first = gk.compare lt %size, %b : tensor<f32>
    "stablehlo.return"(%first) : (tensor<i1>) -> ()
  }) : (!v) -> !v
  return %y : !v
}

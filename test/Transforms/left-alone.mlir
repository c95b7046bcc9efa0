// RUN: gk-opt %s --gk-optimize | FileCheck %s

// CHECK-LABEL: @kernels_stay_as_they_are
// CHECK:         gk.kernel
// CHECK-NEXT:      gk.constant dense<2.0
// CHECK-NEXT:      gk.exp
// CHECK-NEXT:      gk.exp
func.func @kernels_stay_as_they_are() -> tensor<4xf32> {
  %y = gk.kernel() : () -> tensor<4xf32> {
    %c = gk.constant dense<2.0> : tensor<4xf32>
    %unused = gk.exp %c : tensor<4xf32>
    %e = gk.exp %c : tensor<4xf32>
    gk.yield %e : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @marked_ops_stay_but_their_operands_fold
// CHECK-NEXT:    %[[ROOT:.+]] = gk.constant dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT:    %[[A:.+]] = gk.exp %[[ROOT]] {gk.boundary}
// CHECK-NEXT:    %[[B:.+]] = gk.log %[[ROOT]] {gk.fallback}
// CHECK-NEXT:    gk.add %[[A]], %[[B]]
func.func @marked_ops_stay_but_their_operands_fold() -> tensor<2xf32> {
  %c = gk.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %root = gk.sqrt %c : tensor<2xf32>
  %a = gk.exp %root {gk.boundary} : tensor<2xf32>
  %b = gk.log %root {gk.fallback} : tensor<2xf32>
  %y = gk.add %a, %b : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @no_rule_looks_through_a_mark
// CHECK-NEXT:    gk.cast %arg0 {gk.boundary}
// CHECK-NEXT:    gk.cast
func.func @no_rule_looks_through_a_mark(%x: tensor<4xf16>) -> tensor<4xf16> {
  %wide = gk.cast %x {gk.boundary} : tensor<4xf16> -> tensor<4xf32>
  %y = gk.cast %wide : tensor<4xf32> -> tensor<4xf16>
  return %y : tensor<4xf16>
}

// CHECK-LABEL: @ops_without_a_meaning_or_data_stay
// CHECK:         gk.opaque "Mine"
// CHECK:         gk.sqrt
// CHECK:         math.exp
func.func @ops_without_a_meaning_or_data_stay() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %c = gk.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %a = gk.opaque "Mine"(%c) : (tensor<2xf32>) -> tensor<2xf32>
  %missing = gk.constant dense_resource<__elided__> : tensor<2xf32>
  %b = gk.sqrt %missing : tensor<2xf32>
  %e = math.exp %c : tensor<2xf32>
  return %a, %b, %e : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @the_bodies_of_other_ops_are_optimised
// CHECK:         scf.if
// CHECK-NEXT:      gk.constant dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT:      scf.yield
func.func @the_bodies_of_other_ops_are_optimised(%flag: i1, %x: tensor<2xf32>) -> tensor<2xf32> {
  %c = gk.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %y = scf.if %flag -> tensor<2xf32> {
    %root = gk.sqrt %c : tensor<2xf32>
    scf.yield %root : tensor<2xf32>
  } else {
    scf.yield %x : tensor<2xf32>
  }
  return %y : tensor<2xf32>
}

// RUN: gk-opt %s --split-input-file --gk-partition | FileCheck %s

!t = tensor<4xf32>

// An op that the host's does not wait for joins a part, wherever it stands.
// CHECK-LABEL: func @few(
// CHECK-NEXT:    %[[A:.*]]:2 = call @few_part0(%arg0)
// CHECK-NEXT:    %[[B:.*]] = gk.sin %[[A]]#0
// CHECK-NEXT:    %[[C:.*]] = gk.cos %[[A]]#1
// CHECK-NEXT:    %[[D:.*]] = call @few_part1(%[[B]], %[[C]])
// CHECK-NEXT:    return %[[D]]
// CHECK:       func private @few_part0(%arg0: tensor<4xf32> {gk.name = "x"})
// CHECK-SAME:      {gk.name = "first"}
// CHECK-SAME:      attributes {gk.part}
// CHECK-NEXT:    gk.constant
// CHECK-NEXT:    gk.add
// CHECK-NEXT:    gk.neg
// CHECK:       func private @few_part1(
// CHECK-SAME:      -> (tensor<4xf32> {gk.name = "y"})
// CHECK-NEXT:    gk.constant
// CHECK-NOT:   few_part2
func.func @few(%x: !t {gk.name = "x"}) -> (!t {gk.name = "y"}) {
  %w = gk.constant dense<[1.0, 2.0, 3.0, 4.0]> : !t
  %a = gk.add %x, %w : !t loc("first")
  %b = gk.sin %a {gk.fallback} : !t
  %c = gk.neg %x : !t
  %d = gk.cos %c {gk.fallback} : !t
  %e = gk.mul %b, %d : !t
  %y = gk.add %e, %w : !t
  return %y : !t
}

// -----

!t = tensor<4xf32>

// One part would both feed the host and wait for it.
// CHECK-LABEL: func @cycle(
// CHECK-NEXT:    %[[A:.*]] = call @cycle_part0(%arg0)
// CHECK-NEXT:    %[[B:.*]] = gk.sin %[[A]]
// CHECK-NEXT:    call @cycle_part1(%[[A]], %[[B]])
func.func @cycle(%x: !t) -> !t {
  %a = gk.neg %x : !t
  %b = gk.sin %a {gk.fallback} : !t
  %y = gk.add %a, %b : !t
  return %y : !t
}

// -----

// Only tensors cross: a part finds its own sizes, and makes its own broadcasts.
// CHECK-LABEL: func @sizes(
// CHECK-NEXT:    %[[A:.*]] = gk.sin %arg0
// CHECK-NEXT:    call @sizes_part0(
// CHECK:       func private @sizes_part0(
// CHECK-NOT:       index
// CHECK-NEXT:    gk.dim
// CHECK-NEXT:    gk.broadcast_to
func.func @sizes(%x: tensor<?xf32>, %s: tensor<1xf32>) -> tensor<?xf32> {
  %a = gk.sin %x {gk.fallback} : tensor<?xf32>
  %n = gk.dim %a axis 0 : tensor<?xf32>
  %b = gk.broadcast_to %s sizes(%n) : tensor<1xf32> -> tensor<?xf32>
  %y = gk.add %a, %b : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

!t = tensor<4xf32>

// A loop with an op of the host stays there, and its body calls parts.
// CHECK-LABEL: func @loop(
// CHECK:         scf.for
// CHECK-NEXT:      call @loop_part0(
// CHECK-NEXT:      gk.sin
// CHECK-NEXT:      scf.yield
func.func @loop(%x: !t) -> !t {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %trips = arith.constant 9 : index
  %y = scf.for %i = %zero to %trips step %one iter_args(%a = %x) -> !t {
    %b = gk.add %a, %x : !t
    %c = gk.sin %b {gk.fallback} : !t
    scf.yield %c : !t
  }
  return %y : !t
}

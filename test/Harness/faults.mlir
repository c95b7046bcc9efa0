// RUN: not gk-check %s 2>&1 | FileCheck %s

// gk-check notices each kind of wrong outcome.

// CHECK: result 0: element [1] is -2, but should be -3 (1 of 2 elements differ)
// CHECK: result 0: element [0] is a zero of the wrong sign
// CHECK: result 0: element [0] is -1, but should be -1.00001
// CHECK: result 0: element [0] is {{-?}}nan, but should be 1
// CHECK: result 0: the type is tensor<2xf32>, but should be tensor<3xf32>
// CHECK: expected an error, but got none
// CHECK: @negate fails in the interpreter

// CALL: 1, 2 in (2) -> -1, -3 in (2)
// CALL: 0 in (1) -> 0 in (1)
// CALL: 1 in (1) ~> -1.00001 in (1)
// CALL: nan in (1) ~> 1 in (1)
// CALL: 1 in (2) -> -1 in (3)
// CALL: 1 in (2) -> error: sizes
func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.neg %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: 'gk.relu' op has no bounds, so a call must state its results
func.func @composite(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.relu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK: 'gk.opaque' op 'Swish' has no definition to interpret; expand it first
// CALL: 1 -> 1
func.func @undefined(%x: tensor<f32>) -> tensor<f32> {
  %y = gk.opaque "Swish"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK: 'mistyped' takes 'tensor<2xf32>' as input 0, but got 'tensor<3xf32>'
// CALL: 1 in (3) -> 1
func.func @mistyped(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

// CHECK: the function needs a CALL line
func.func @unsized(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

// CHECK: 5 functions, 5 failed

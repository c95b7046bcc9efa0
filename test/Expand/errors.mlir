// RUN: gk-opt %s --gk-expand --split-input-file --verify-diagnostics

func.func @unknown_op(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot expand 'Mystery' for target 'cpu': the target does not run it, and it has no expander}}
  %y = gk.opaque "Mystery"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @one_error_lists_every_op(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot expand 'First' and 1 more op for target 'cpu'}}
  // expected-note @below {{'First': the target does not run it, and it has no expander}}
  %a = gk.opaque "First"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-note @below {{'Unused': the target does not run it, and it has no expander}}
  %b = gk.opaque "Unused"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %a : tensor<4xf32>
}

// -----

func.func @bad_constant_shape(%x: tensor<2xf32>) -> tensor<?xf32> {
  %shape = gk.constant dense<4> : tensor<1xi64>
  // expected-error @below {{expander 'broadcast' failed: cannot expand (2) to (4)}}
  // expected-note @below {{'gk.expand': the target does not run it}}
  // expected-note @below {{expander 'broadcast' failed}}
  %y = gk.expand %x, %shape : tensor<2xf32>, tensor<1xi64> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @argument_differs_from_operand(%x: tensor<4xf32>) {
  // expected-error @below {{body needs one argument of the same type for each operand}}
  %y = gk.kernel(%x) : (tensor<4xf32>) -> tensor<4xf16> {
  ^bb0(%a: tensor<4xf16>):
    gk.yield %a : tensor<4xf16>
  }
  return
}

// -----

func.func @yield_differs_from_result(%x: tensor<4xf32>) {
  // expected-error @below {{body needs to end in a gk.yield of the result types}}
  %y = gk.kernel(%x) : (tensor<4xf32>) -> tensor<4xf16> {
  ^bb0(%a: tensor<4xf32>):
    gk.yield %a : tensor<4xf32>
  }
  return
}

// -----

func.func @composite_in_a_kernel(%x: tensor<4xf32>) {
  %y = gk.kernel(%x) : (tensor<4xf32>) -> tensor<1x4xf32> {
  ^bb0(%a: tensor<4xf32>):
    // expected-error @below {{cannot be in a kernel, which holds only primitives on tensors}}
    %b = gk.expand_dims %a axis 0 : tensor<4xf32> -> tensor<1x4xf32>
    gk.yield %b : tensor<1x4xf32>
  }
  return
}

// -----

func.func @size_in_a_kernel(%x: tensor<?xf32>) {
  %y = gk.kernel(%x) : (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%a: tensor<?xf32>):
    // expected-error @below {{cannot be in a kernel, which holds only primitives on tensors}}
    %n = gk.dim %a axis 0 : tensor<?xf32>
    gk.yield %a : tensor<?xf32>
  }
  return
}

// -----

func.func @a_kernel_cannot_fail(%x: tensor<8xi32>) -> tensor<8xi32> {
  %y = gk.kernel(%x) : (tensor<8xi32>) -> tensor<8xi32> {
  ^bb0(%a: tensor<8xi32>):
    // expected-error @below {{holds only primitives on tensors, and no checks}}
    %checked = gk.check_index %a nonzero : tensor<8xi32>
    gk.yield %checked : tensor<8xi32>
  }
  return %y : tensor<8xi32>
}

// Both the planner and emission verify a plan.
// RUN: gk-opt %s --split-input-file --verify-diagnostics --gk-schedule --gk-plan-buffers
// RUN: gk-opt %s --split-input-file --verify-diagnostics --gk-schedule --gk-emit

!v = tensor<4xf32>
func.func @two_live_tensors_in_one_slot(%x: !v) -> !v {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-error @below {{cannot write slot 0, because the tensor there is still needed}}
  %b = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-note @below {{this runs later}}
  %c = gk.kernel(%a, %b) {gk.buffers = #gk.buffers<results = [result 0]>} : (!v, !v) -> !v {
  ^bb0(%in: !v, %other: !v):
    %out = gk.sub %in, %other : !v
    gk.yield %out : !v
  }
  return %c : !v
}

// -----

!v = tensor<4xf32>
func.func @an_argument_that_is_read_later(%x: !v) -> (!v {gk.overwrites = 0}, !v) {
  // expected-error @below {{cannot write argument 0, because the tensor there is still needed}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [argument 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-note @below {{this runs later}}
  %b = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [result 1]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %a, %b : !v, !v
}

// -----

!v = tensor<4xf32>
func.func @in_place_out_of_order(%x: !v) -> (!v {gk.overwrites = 0}) {
  // expected-error @below {{cannot write argument 0, because it would overwrite elements of its operand that it has yet to read}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [argument 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.slice %in starts [3] steps [-1] : !v -> !v
    gk.yield %out : !v
  }
  return %a : !v
}

// -----

!v = tensor<4xf32>
!w = tensor<4xf64>
func.func @in_place_with_wider_elements(%x: !v) -> !w {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-error @below {{cannot write slot 0, because it would overwrite elements}}
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !w {
  ^bb0(%in: !v):
    %out = gk.cast %in : !v -> !w
    gk.yield %out : !w
  }
  %c = gk.kernel(%b) {gk.buffers = #gk.buffers<results = [result 0]>} : (!w) -> !w {
  ^bb0(%in: !w):
    %out = gk.neg %in : !w
    gk.yield %out : !w
  }
  return %c : !w
}

// -----

!v = tensor<4xf32>
!i = tensor<4xi32>
func.func @an_argument_before_a_check(%x: !v, %ids: !i) -> (!v {gk.overwrites = 0}, !i) {
  // expected-error @below {{cannot write argument 0, because a later index check may fail}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [argument 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-note @below {{this runs later}}
  %checked = gk.check_index %ids nonzero : !i
  %b = gk.kernel(%checked) {gk.buffers = #gk.buffers<results = [result 1]>} : (!i) -> !i {
  ^bb0(%in: !i):
    %out = gk.neg %in : !i
    gk.yield %out : !i
  }
  return %a, %b : !v, !i
}

// -----

!i = tensor<4xi32>
func.func @indices_that_are_checked_later(%x: !i) -> !i {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!i) -> !i {
  ^bb0(%in: !i):
    %out = gk.neg %in : !i
    gk.yield %out : !i
  }
  // expected-error @below {{cannot write slot 0, because the tensor there is still needed}}
  %b = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!i) -> !i {
  ^bb0(%in: !i):
    %out = gk.neg %in : !i
    gk.yield %out : !i
  }
  // expected-note @below {{this runs later}}
  %checked = gk.check_index %a nonzero : !i
  %c = gk.kernel(%b) {gk.buffers = #gk.buffers<results = [result 0]>} : (!i) -> !i {
  ^bb0(%in: !i):
    %out = gk.neg %in : !i
    gk.yield %out : !i
  }
  return %c : !i
}

// -----

!v = tensor<4xf32>
func.func @an_argument_that_must_not_change(%x: !v) -> !v {
  // expected-error @below {{cannot write argument 0, because the function returns nothing there}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [argument 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [result 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %b : !v
}

// -----

!v = tensor<4xf32>
func.func @no_such_result(%x: !v) -> !v {
  // expected-error @below {{cannot write result 1, because the function returns nothing there}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [result 1]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %a : !v
}

// -----

!v = tensor<4xf32>
func.func @the_wrong_result(%x: !v) -> (!v, !v) {
  // expected-error @below {{cannot write result 1, because the function returns another tensor there}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [result 1]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [result 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %a, %b : !v, !v
}

// -----

!v = tensor<4xf32>
func.func @a_result_stays_in_the_workspace(%x: !v) -> !v {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-error @below {{operand 0 lives in slot 0, but the caller looks for it in result 0}}
  // expected-note @below {{a kernel must write it there}}
  return %a : !v
}

// -----

!v = tensor<200000xf32>
!one = tensor<1xf32>
func.func @no_place_for_a_temporary(%x: !v) -> !one {
  // expected-error @below {{has a schedule that needs 1 temporaries, but 'gk.buffers' places 0}}
  // expected-note @below {{--gk-plan-buffers plans the kernel again}}
  %b = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [result 0]>} : (!v) -> !one {
  ^bb0(%in: !v):
    %out = gk.reduce max %in axes [0] : !v -> !one
    gk.yield %out : !one
  }
  return %b : !one
}

// -----

!v = tensor<200000xf32>
!one = tensor<1xf32>
func.func @a_temporary_over_an_operand(%x: !v) -> !one {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  // expected-error @below {{cannot write slot 0, because a temporary cannot share it with an operand}}
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [result 0], temporaries = [slot 0]>} : (!v) -> !one {
  ^bb0(%in: !v):
    %out = gk.reduce max %in axes [0] : !v -> !one
    gk.yield %out : !one
  }
  return %b : !one
}

// -----

!v = tensor<200000xf32>
!one = tensor<1xf32>
func.func @a_temporary_under_a_result(%x: !v) -> !one {
  // expected-error @below {{cannot write slot 0, because it writes another tensor there}}
  %b = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0], temporaries = [slot 0]>} : (!v) -> !one {
  ^bb0(%in: !v):
    %out = gk.reduce max %in axes [0] : !v -> !one
    gk.yield %out : !one
  }
  %c = gk.kernel(%b) {gk.buffers = #gk.buffers<results = [result 0]>} : (!one) -> !one {
  ^bb0(%in: !one):
    %out = gk.neg %in : !one
    gk.yield %out : !one
  }
  return %c : !one
}

// -----

!v = tensor<4xf32>
func.func @a_trip_overwrites_what_the_next_reads(%x: !v, %n: tensor<i64>) {
  %c1 = arith.constant 1 : index
  %end = gk.read_size %n at 0 : tensor<i64>
  %a:2 = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0, slot 1]>} : (!v) -> (!v, !v) {
  ^bb0(%in: !v):
    %first = gk.neg %in : !v
    %second = gk.abs %in : !v
    gk.yield %first, %second : !v, !v
  }
  // expected-note @below {{this runs later}}
  %y = scf.for %i = %c1 to %end step %c1 iter_args(%old = %a#1) -> !v {
    // expected-error @below {{cannot write slot 0, because the tensor there is still needed}}
    %new = gk.kernel(%old, %a#0) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v, !v) -> !v {
    ^bb0(%in: !v, %other: !v):
      %out = gk.add %in, %other : !v
      gk.yield %out : !v
    }
    scf.yield %new : !v
  } {gk.buffers = #gk.buffers<results = [slot 1]>}
  return
}

// -----

!v = tensor<4xf32>
func.func @a_loop_takes_an_argument(%x: !v, %n: tensor<i64>) -> !v {
  %c1 = arith.constant 1 : index
  %end = gk.read_size %n at 0 : tensor<i64>
  // expected-error @below {{cannot hand over operand 3 without a copy, because it lives in no slot}}
  %y = scf.for %i = %c1 to %end step %c1 iter_args(%old = %x) -> !v {
    scf.yield %old : !v
  } {gk.buffers = #gk.buffers<results = [slot 0]>}
  return %y : !v
}

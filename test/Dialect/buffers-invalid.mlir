// RUN: gk-opt %s --split-input-file --verify-diagnostics

!v = tensor<4xf32>
func.func @too_many_places(%x: !v) -> !v {
  // expected-error @below {{has 1 results, but 'gk.buffers' places 2}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0, slot 1]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %a : !v
}

// -----

!v = tensor<4xf32>
func.func @a_temporary_in_a_result(%x: !v) -> !v {
  // expected-error @below {{has a temporary in result 0, but needs a slot}}
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0], temporaries = [result 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %a : !v
}

// -----

!v = tensor<4xf32>
func.func @not_a_kernel(%x: !v) -> !v {
  // expected-error @below {{has a 'gk.buffers', which only a gk.kernel can have}}
  %a = gk.neg %x {gk.buffers = #gk.buffers<results = [slot 0]>} : !v
  return %a : !v
}

// -----

// expected-error @below {{expected 'slot N', 'result N' or 'argument N'}}
// expected-error @below {{failed to parse}}
#places = #gk.buffers<results = [stack 0]>

// -----

// expected-error @below {{slot numbers start at 0}}
// expected-error @below {{failed to parse}}
#places = #gk.buffers<results = [slot -1]>

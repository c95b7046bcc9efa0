// Places that were chosen by hand are kept, and obeyed.
// RUN: gk-opt %s --gk-schedule --gk-plan-buffers | FileCheck %s
// RUN: gk-check %s

// The planner would take two slots. This takes one, in which the second kernel works in place.
// RUN: gk-opt %s --gk-lower-to-llvm | mlir-translate --mlir-to-llvmir | opt -O1 -S \
// RUN:   | FileCheck %s --check-prefix=BYTES
// BYTES-LABEL: define {{.*}} @in_place_in_a_slot_shapes
// BYTES:       store i64 448,
// BYTES-LABEL: define {{.*}} @the_rest_is_planned_shapes
// BYTES:       store i64 1344,

// A length at which a last vector would overlap its neighbour, and negate some elements twice.
!v = tensor<101xf32>
!any = tensor<?xf32>

// CHECK-LABEL: @in_place_in_a_slot
// CHECK-COUNT-2: results = [slot 7]
// CALL: 3 -> -3
func.func @in_place_in_a_slot(%x: !v) -> !v {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 7]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [slot 7]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %c = gk.kernel(%b) {gk.buffers = #gk.buffers<results = [result 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  return %c : !v
}

// CHECK-LABEL: @the_rest_is_planned
// CHECK: results = [slot 1]
// CHECK: results = [slot 0]
// CHECK: results = [slot 2]
// CHECK: results = [result 0]
// CALL: 3 -> 0
func.func @the_rest_is_planned(%x: !v) -> !v {
  %a = gk.kernel(%x) : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %c = gk.kernel(%b) : (!v) -> !v {
  ^bb0(%in: !v):
    %out = gk.neg %in : !v
    gk.yield %out : !v
  }
  %d = gk.kernel(%a, %c) : (!v, !v) -> !v {
  ^bb0(%in: !v, %other: !v):
    %out = gk.sub %in, %other : !v
    gk.yield %out : !v
  }
  return %d : !v
}

// Which of the first and third tensors is the larger depends on the call.
// CHECK-LABEL: @a_slot_holds_the_larger
// CALL: 1 in (300); 2 in (5) -> 1 in (300); -2 in (5)
// CALL: 1 in (5); 2 in (301) -> 1 in (5); -2 in (301)
func.func @a_slot_holds_the_larger(%x: !any, %y: !any) -> (!any, !any) {
  %a = gk.kernel(%x) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!any) -> !any {
  ^bb0(%in: !any):
    %out = gk.neg %in : !any
    gk.yield %out : !any
  }
  %b = gk.kernel(%a) {gk.buffers = #gk.buffers<results = [result 0]>} : (!any) -> !any {
  ^bb0(%in: !any):
    %out = gk.neg %in : !any
    gk.yield %out : !any
  }
  %c = gk.kernel(%y) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!any) -> !any {
  ^bb0(%in: !any):
    %out = gk.neg %in : !any
    gk.yield %out : !any
  }
  %d = gk.kernel(%c) {gk.buffers = #gk.buffers<results = [slot 0]>} : (!any) -> !any {
  ^bb0(%in: !any):
    %out = gk.neg %in : !any
    gk.yield %out : !any
  }
  %e = gk.kernel(%d) {gk.buffers = #gk.buffers<results = [result 1]>} : (!any) -> !any {
  ^bb0(%in: !any):
    %out = gk.neg %in : !any
    gk.yield %out : !any
  }
  return %b, %e : !any, !any
}

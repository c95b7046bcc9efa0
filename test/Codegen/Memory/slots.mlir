// RUN: gk-opt %s --gk-fuse=fusion=false --gk-schedule --gk-plan-buffers -o %t
// RUN: FileCheck %s --input-file=%t
// RUN: gk-opt %t --verify-roundtrip --gk-plan-buffers | diff %t -
// RUN: gk-check %s

!v = tensor<64xf32>

// CHECK-LABEL: @a_chain_takes_two_slots_in_turn
// CHECK: results = [slot 0]>
// CHECK: results = [slot 1]>
// CHECK: results = [slot 0]>
// CHECK: results = [result 0]>
func.func @a_chain_takes_two_slots_in_turn(%x: !v) -> !v attributes {case.unfused} {
  %a = gk.neg %x : !v
  %b = gk.abs %a : !v
  %c = gk.neg %b : !v
  %d = gk.abs %c : !v
  return %d : !v
}

// CHECK-LABEL: @a_reshape_keeps_its_operand_alive
// CHECK: results = [slot 0]>
// CHECK: results = [slot 1]>
// CHECK: results = [slot 2]>
// CHECK: results = [result 0]>
func.func @a_reshape_keeps_its_operand_alive(%x: tensor<8x8xf32>, %y: !v) -> !v
    attributes {case.unfused} {
  %a = gk.neg %x : tensor<8x8xf32>
  %flat = gk.reshape %a {gk.boundary} : tensor<8x8xf32> -> !v
  %b = gk.abs %y : !v
  %c = gk.neg %b : !v
  %d = gk.add %c, %flat : !v
  return %d : !v
}

// CHECK-LABEL: @a_free_slot_grows
// CHECK: results = [slot 0]>{{.*}} -> tensor<64xf16>
// CHECK: results = [slot 1]>
// CHECK: results = [slot 0]>{{.*}} -> tensor<64xf64>
func.func @a_free_slot_grows(%x: tensor<64xf16>) -> tensor<64xf64> attributes {case.unfused} {
  %a = gk.neg %x : tensor<64xf16>
  %b = gk.cast %a : tensor<64xf16> -> !v
  %c = gk.cast %b : !v -> tensor<64xf64>
  %d = gk.abs %c : tensor<64xf64>
  return %d : tensor<64xf64>
}

// CHECK-LABEL: @a_small_tensor_leaves_a_large_slot_free
// CHECK: results = [slot 0]>
// CHECK: results = [slot 1]>
// CHECK: results = [slot 2]>{{.*}} -> tensor<1xf32>
func.func @a_small_tensor_leaves_a_large_slot_free(%x: !v) -> tensor<1xf32>
    attributes {case.unfused} {
  %a = gk.neg %x : !v
  %b = gk.abs %a : !v
  %c = gk.reduce max %b axes [0] : !v -> tensor<1xf32>
  %d = gk.neg %c : tensor<1xf32>
  return %d : tensor<1xf32>
}

// CHECK-LABEL: @partial_totals_take_a_slot
// CHECK: #gk.buffers<results = [result 0], temporaries = [slot 0]>
func.func @partial_totals_take_a_slot(%x: tensor<200000xf32>) -> tensor<1xf32>
    attributes {case.large} {
  %y = gk.reduce max %x axes [0] : tensor<200000xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

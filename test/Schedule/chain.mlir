// RUN: gk-run %s --entry=attention_is_one_kernel --check
// RUN: gk-check %s --function=dynamic_sizes
// RUN: gk-check %s --function=by_hand_with_a_short_last_tile
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-chain="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   --mlir-print-local-scope | FileCheck %s
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-chain=chains=false | grep -c 'gk.chain =' | grep -x 1

!any = tensor<?x?x?xf32>

// CHECK-LABEL: @attention_is_one_kernel
// CHECK-NEXT: gk.kernel{{.*}}gk.chain = #gk.chain<axis = 1, rows = 50>
// CHECK: gk.matmul {{.*}} {gk.boundary}
// CHECK: gk.mul {{.*}} {gk.boundary}
// CHECK: gk.matmul
// CHECK-NEXT: gk.yield
// CHECK-NOT: gk.kernel
func.func @attention_is_one_kernel(%q: tensor<2x200x8xf32>, %k: tensor<2x8x170xf32>,
                                   %v: tensor<2x170x8xf32>) -> tensor<2x200x8xf32> {
  %s = gk.matmul %q, %k : tensor<2x200x8xf32>, tensor<2x8x170xf32> -> tensor<2x200x170xf32>
  %p = gk.softmax %s axes [2] : tensor<2x200x170xf32>
  %y = gk.matmul %p, %v : tensor<2x200x170xf32>, tensor<2x170x8xf32> -> tensor<2x200x8xf32>
  return %y : tensor<2x200x8xf32>
}

// CHECK-LABEL: @dynamic_sizes
// CHECK: gk.chain = #gk.chain<axis = 1
// CALL: small in (2, 150, 3); small in (2, 3, 70); small in (2, 70, 5)
// CALL: small in (3, 1, 4); small in (3, 4, 33); small in (3, 33, 4)
// CALL: small in (1, 5, 4); small in (1, 4, 1); small in (1, 1, 1)
// CALL: small in (1, 5, 4); [] in (1, 4, 0); [] in (1, 0, 2) -> 0 in (1, 5, 2)
// CALL: [] in (1, 0, 4); small in (1, 4, 3); small in (1, 3, 2) -> [] in (1, 0, 2)
func.func @dynamic_sizes(%q: !any, %k: !any, %v: !any) -> !any {
  %s = gk.matmul %q, %k : !any, !any -> !any
  %p = gk.abs %s : !any
  %y = gk.matmul %p, %v : !any, !any -> !any
  return %y : !any
}

// A call of a few rows would run on one thread.
// CHECK-LABEL: @dynamic_rows_of_static_length
// CHECK-NOT: gk.chain
func.func @dynamic_rows_of_static_length(%x: tensor<?x8xf32>, %w: tensor<8x4096xf32>)
    -> tensor<?x4096xf32> {
  %s = gk.matmul %x, %w : tensor<?x8xf32>, tensor<8x4096xf32> -> tensor<?x4096xf32>
  %p = gk.softmax %s axes [1] : tensor<?x4096xf32>
  return %p : tensor<?x4096xf32>
}

// CHECK-LABEL: @small_results_stay_in_cache_anyway
// CHECK-NOT: gk.chain
func.func @small_results_stay_in_cache_anyway(%q: tensor<20x8xf32>, %k: tensor<8x17xf32>)
    -> tensor<20x17xf32> {
  %s = gk.matmul %q, %k : tensor<20x8xf32>, tensor<8x17xf32> -> tensor<20x17xf32>
  %p = gk.softmax %s axes [1] : tensor<20x17xf32>
  return %p : tensor<20x17xf32>
}

// CHECK-LABEL: @by_hand_with_a_short_last_tile
// CHECK: gk.chain = #gk.chain<axis = 0, rows = 3>
// CALL: small; small
func.func @by_hand_with_a_short_last_tile(%a: tensor<7x5xf32>, %b: tensor<5x9xf32>)
    -> tensor<7x1xf32> {
  %r = gk.kernel(%a, %b) {gk.chain = #gk.chain<axis = 0, rows = 3>}
      : (tensor<7x5xf32>, tensor<5x9xf32>) -> tensor<7x1xf32> {
  ^bb0(%x: tensor<7x5xf32>, %w: tensor<5x9xf32>):
    %y = gk.matmul %x, %w {gk.boundary} : tensor<7x5xf32>, tensor<5x9xf32> -> tensor<7x9xf32>
    %z = gk.reduce max %y axes [1] : tensor<7x9xf32> -> tensor<7x1xf32>
    gk.yield %z : tensor<7x1xf32>
  }
  return %r : tensor<7x1xf32>
}

// Under a target other than cpu, an op of another dialect on tensors is legal only if it is listed.

// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{expand} = gk-opt graph.mlir --allow-unregistered-dialect --gk-expand

// RUN: %{expand} | FileCheck %s --check-prefix=KEPT
// RUN: %{expand}=target=listed.json | FileCheck %s --check-prefix=KEPT
// KEPT-NOT: gk.fallback
// KEPT:     math.cosh
// KEPT-NOT: gk.fallback

// RUN: not %{expand}=target=tile-only 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR: error: cannot expand 'math.cosh' and 3 more ops for target 'tile-only'
// ERROR: note: 1 x 'math.cosh': the target does not run it
// ERROR: note: 1 x 'my.op': the target does not run it
// ERROR: note: 1 x 'tensor.cast': the target does not run it
// ERROR: note: 1 x 'func.call': the target does not run it

// RUN: %{expand}=target=npu-v1 | FileCheck %s --check-prefix=MARKED --implicit-check-not=gk.fallback
// MARKED: math.cosh %{{.+}} {gk.fallback}
// MARKED: "my.op"(%{{.+}}) {gk.fallback}
// MARKED: tensor.cast %{{.+}} {gk.fallback}
// MARKED: call @elsewhere(%{{.+}}) {gk.fallback}

// RUN: not gk-opt types.mlir --gk-expand=target=limited.json 2>&1 | FileCheck %s --check-prefix=TYPES
// TYPES: note: 4 x 'math.cosh': {{.*}}f64; {{.*}}f8E5M2; {{.*}}rank 3

// An expander that declines does not make it legal either.
// RUN: not gk-opt types.mlir --gk-expand='target=tile-only library=library.mlir' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DECLINED
// DECLINED: error: cannot expand 'math.cosh' and 3 more ops {{.*}} expander 'mine' declined

//--- listed.json
{"version": 1,
 "ops": {"primitives": true, "math.cosh": true, "my.op": true, "tensor.cast": true,
         "func.call": true, "linalg.matmul": true}}

//--- limited.json
{"version": 1, "max_rank": 2, "ops": {"math.cosh": ["f32"]}}

//--- library.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xi32>) -> tensor<*xi32> attributes {gk.expands = "math.cosh"} {
    return %x : tensor<*xi32>
  }
}

//--- types.mlir
func.func @main(%a: tensor<2xf64>, %b: tensor<2xf8E5M2>, %c: tensor<*xf32>, %d: tensor<2x2x2xf32>) {
  %0 = math.cosh %a : tensor<2xf64>
  %1 = math.cosh %b : tensor<2xf8E5M2>
  %2 = math.cosh %c : tensor<*xf32>
  %3 = math.cosh %d : tensor<2x2x2xf32>
  return
}

//--- graph.mlir
!v = tensor<4xf32>
func.func private @elsewhere(!v) -> !v
func.func private @here(%x: !v) -> !v {
  %y = gk.neg %x : !v
  return %y : !v
}
func.func @main(%x: !v, %n: index, %scalar: f32) -> (!v, f32) {
  %start = arith.constant dense<1.0> : !v
  %a = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !v {
    %next = math.cosh %sum : !v
    scf.yield %next : !v
  }
  %b = "my.op"(%a) : (!v) -> !v
  %any = tensor.cast %b : !v to tensor<?xf32>
  %c = call @here(%b) : (!v) -> !v
  %d = call @elsewhere(%c) : (!v) -> !v
  %e = math.cosh %scalar : f32
  return %d, %e : !v, f32
}

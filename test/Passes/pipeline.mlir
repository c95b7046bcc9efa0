// The pipeline is these passes.
// RUN: gk-opt %s --gk-pipeline="triple=x86_64-linux-gnu cpu=haswell" -o %t
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-lower-to-llvm="triple=x86_64-linux-gnu cpu=haswell" \
// RUN:   | diff %t -
// RUN: FileCheck %s --input-file=%t --check-prefixes=CHECK,AVX2 --implicit-check-not=contract
// RUN: mlir-translate --mlir-to-llvmir %t | opt -passes=verify -disable-output

// RUN: gk-opt %s --gk-pipeline="triple=aarch64-linux-gnu" | FileCheck %s --check-prefixes=CHECK,NEON
// CHECK-DAG: llvm.func @main_shapes(
// CHECK-DAG: llvm.func @main_run(
// AVX2-DAG:  vector<8xf32>
// NEON-DAG:  vector<4xf32>

// RUN: gk-opt %s --gk-pipeline=fast-math | FileCheck %s --check-prefix=FAST
// FAST: contract

// A composite that the target keeps is lowered all the same.
// RUN: echo '{"version": 1, "ops": {"primitives": true, "gk.softmax": true}}' > %t.json
// RUN: gk-opt %s --gk-expand=target=%t.json --gk-fuse | FileCheck %s --check-prefix=KEPT
// KEPT: gk.softmax
// RUN: gk-opt %s --gk-expand=target=%t.json --gk-fuse --gk-lower-to-llvm | FileCheck %s
// RUN: gk-opt %s --gk-pipeline=target=%t.json | FileCheck %s

// RUN: gk-opt %s --gk-expand --gk-fuse | grep gk.kernel | count 1
// RUN: gk-opt %s --gk-expand --gk-fuse="fusion=false remarks" 2>&1 | FileCheck %s --check-prefix=APART
// APART: remark: kernel of
// APART: remark: kernel reads the result of {{.*}} from memory

// RUN: not gk-opt %s --gk-pipeline=cpu=z80 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: unknown CPU 'z80'

func.func @main(%x: tensor<4x64xf32>) -> tensor<4x64xf32> {
  %square = gk.mul %x, %x : tensor<4x64xf32>
  %sum = gk.add %square, %x : tensor<4x64xf32>
  %y = gk.softmax %sum axes [1] : tensor<4x64xf32>
  return %y : tensor<4x64xf32>
}

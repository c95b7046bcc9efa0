// gk-pipeline takes every option of its passes.
// RUN: gk-opt %s --gk-pipeline="kernel-hook=on_kernel fusion=false force=gk.softmax:shifted" \
// RUN:   | FileCheck %s --check-prefix=HOOK
// HOOK-COUNT-3: llvm.call @on_kernel
// RUN: not gk-opt %s --gk-pipeline=force=gk.softmax:nothing 2>&1 | FileCheck %s --check-prefix=FORCE
// FORCE: 'nothing'

// The programs take those that are flags, and a switch that is on by default with "no-".
// RUN: gk-run --help | FileCheck %s --check-prefix=HELP --implicit-check-not=kernel-hook
// RUN: gk-compile --help | FileCheck %s --check-prefix=HELP --implicit-check-not=kernel-hook
// HELP: --cpu=<NAME> - LLVM's name of the processor
// HELP: --library=<FILE>
// HELP: --no-fusion - Do not let several ops
// RUN: gk-run %s --emit=fused --no-fusion=false | grep gk.kernel | count 1
// RUN: gk-run %s --emit=fused --no-fusion | FileCheck %s --check-prefix=APART
// APART-COUNT-5: gk.kernel

// A misspelt option is told from the words of a value.
// RUN: not gk-opt %s --gk-expand="skip={gk.a, gk.b} target='a b' simplfy" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SLIP
// SLIP: unknown option 'simplfy'; did you mean 'simplify'?

// Advice goes with an op of another dialect, and not with a slip in one of ours.
// RUN: echo 'func.func @f() { %%0 = tosa.abs }' > %t.mlir
// RUN: not gk-run %t.mlir 2>&1 | grep 'note: only gk ops compile'
// RUN: echo 'func.func @f() { %%0 = gk.absent }' > %t.mlir
// RUN: not gk-run %t.mlir 2>&1 | grep -E 'error|note' | count 1

func.func @main(%x: tensor<4x64xf32>) -> tensor<4x64xf32> {
  %y = gk.softmax %x axes [1] : tensor<4x64xf32>
  return %y : tensor<4x64xf32>
}

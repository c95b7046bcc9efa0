// --gk-lower-to-llvm is four passes, and each leaves IR that parses.
// DEFINE: %{opt} = gk-opt --mlir-print-debuginfo
// RUN: %{opt} %s --gk-expand --gk-fuse -o %t.fused.mlir
// RUN: %{opt} %t.fused.mlir --gk-schedule -o %t.scheduled.mlir
// RUN: %{opt} %t.scheduled.mlir --gk-pack-constants -o %t.packed.mlir
// RUN: %{opt} %t.packed.mlir --gk-plan-buffers -o %t.planned.mlir
// RUN: gk-opt %t.planned.mlir --gk-emit -o %t.emitted.mlir
// RUN: gk-opt %t.fused.mlir --gk-lower-to-llvm --mlir-print-ir-after-all 2> %t.log \
// RUN:   | diff %t.emitted.mlir -
// RUN: FileCheck %s --input-file=%t.log --check-prefix=EACH
// RUN: gk-run %s --mlir-print-ir-after-all 2>&1 | FileCheck %s --check-prefix=EACH
// EACH: IR Dump After {{.*}}(gk-schedule)
// EACH: IR Dump After {{.*}}(gk-pack-constants)
// EACH: IR Dump After {{.*}}(gk-plan-buffers)
// EACH: IR Dump After {{.*}}(gk-emit)
// RUN: gk-run %s --mlir-print-ir-after=gk-plan-buffers 2>&1 | grep 'IR Dump After' | count 1

// A stage that has run changes nothing.
// RUN: %{opt} %t.planned.mlir --gk-expand --gk-fuse --gk-schedule --gk-pack-constants \
// RUN:   --gk-plan-buffers | diff %t.planned.mlir -

// A pass names the one that must come first.
// RUN: not gk-opt %s --gk-expand --gk-emit 2>&1 | grep 'is in no kernel: run --gk-expand and --gk-fuse first'
// RUN: not gk-opt %t.fused.mlir --gk-plan-buffers 2>&1 | grep 'has no schedule: run --gk-schedule first'
// RUN: not gk-opt %t.fused.mlir --gk-emit 2>&1 | grep 'has no schedule: run --gk-schedule first'
// RUN: not gk-opt %t.packed.mlir --gk-emit 2>&1 | grep 'has no buffer plan: run --gk-plan-buffers first'
// RUN: sed 's/#gk.map<[^>]*>/#gk.map<>/' %t.planned.mlir | not gk-opt --gk-emit 2>&1 \
// RUN:   | grep 'leaves choices open: run --gk-schedule first'

// The programs print each stage, and take it back with the same code and results.
// RUN: gk-compile %s --emit=llvm -o %t.ll
// RUN: gk-run %s --output result0=%t.npy
// DEFINE: %{stage} =
// DEFINE: %{again} = gk-run %s --emit=%{stage} > %t.%{stage}.again.mlir \
// DEFINE:   && gk-compile %t.%{stage}.again.mlir --emit=llvm | diff %t.ll - \
// DEFINE:   && gk-run %t.%{stage}.again.mlir --check --output result0=%t.again.npy \
// DEFINE:   && cmp %t.npy %t.again.npy
// REDEFINE: %{stage} = fused
// RUN: %{again}
// REDEFINE: %{stage} = scheduled
// RUN: %{again} && grep gk.schedule %t.scheduled.again.mlir && not grep gk.unpack %t.scheduled.again.mlir
// REDEFINE: %{stage} = packed
// RUN: %{again} && grep gk.unpack %t.packed.again.mlir && not grep gk.buffers %t.packed.again.mlir
// REDEFINE: %{stage} = planned
// RUN: %{again} && grep gk.buffers %t.planned.again.mlir
// RUN: gk-run %t.planned.again.mlir --interpret --check

!x = tensor<8x4xf32>

func.func @main(%x: !x, %state: !x) -> (!x, !x {gk.overwrites = 1}, !x, tensor<2xf32>) {
  %w = gk.constant dense<[[1., 2., 3., 4.], [5., 6., 7., 8.], [1., 0., 1., 0.], [0., 2., 0., 2.]]>
      : tensor<4x4xf32>
  %c = gk.constant dense<[1., 2.]> : tensor<2xf32>
  %h = gk.matmul %x, %w : !x, tensor<4x4xf32> -> !x
  %y = gk.softmax %h axes [1] : !x
  %next = gk.add %state, %y : !x
  return %y, %next, %x, %c : !x, !x, !x, tensor<2xf32>
}

// What --gk-schedule prints can be stored, tidied, edited and run.

// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule -o %t.mlir
// RUN: gk-opt %t.mlir --emit-bytecode | gk-opt --gk-schedule | diff - %t.mlir
// RUN: gk-run %t.mlir --check --explain | FileCheck %s --check-prefix=SPLIT

// A schedule for one processor runs on another.
// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=znver4 triple=x86_64-linux-gnu" \
// RUN:   --canonicalize --cse -o %t.tidied.mlir
// RUN: gk-run %t.tidied.mlir --check --explain | FileCheck %s --check-prefix=SPLIT

// RUN: sed 's/gk.schedule = .*]}/gk.schedule = [#gk.row<lanes = 2>]}/' %t.mlir > %t.edited.mlir
// RUN: gk-run %t.edited.mlir --check --explain | FileCheck %s --check-prefix=EDITED
// RUN: gk-run %t.edited.mlir --no-fusion --explain | FileCheck %s --check-prefix=EDITED

// RUN: sed 's/lanes = 2/lanes = 3/' %t.edited.mlir > %t.wrong.mlir
// RUN: not gk-run %t.wrong.mlir 2>&1 | FileCheck %s --check-prefix=WRONG

// SPLIT: split, row
// EDITED-NOT: split
// EDITED: row, 2 lanes
// WRONG: wrong.mlir:3:{{.*}}#gk.row has lanes = 3, but needs a power of two
func.func @main(%x: tensor<70001xf32>) -> tensor<1xf32> {
  %e = gk.abs %x : tensor<70001xf32>
  %y = gk.reduce sum %e axes [0] : tensor<70001xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

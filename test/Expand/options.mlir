// RUN: gk-opt %s --gk-expand=only=gk.squeeze | FileCheck %s --check-prefix=SQUEEZE
// RUN: gk-opt %s --gk-expand=skip=gk.expand,gk.exp | FileCheck %s --check-prefix=SQUEEZE
// SQUEEZE:      gk.reshape
// SQUEEZE-NEXT: gk.expand
// SQUEEZE-NEXT: gk.rsqrt

// RUN: gk-opt %s --gk-expand='force=gk.squeeze:transpose,gk.rsqrt:sqrt simplify=false' \
// RUN:   | FileCheck %s --check-prefix=FORCE
// FORCE: gk.transpose
// FORCE: gk.sqrt
// FORCE: gk.div

// RUN: gk-opt --list-expanders | FileCheck %s --check-prefix=LIST
// LIST: gk.broadcast_to: tile, concat, real-parts, merged-axes
// LIST: gk.squeeze: reshape, transpose

// RUN: not gk-opt %s --gk-expand=only=gk.sqeeze 2>&1 | FileCheck %s --check-prefix=ONLY
// ONLY: error: in 'only': unknown op 'gk.sqeeze'; did you mean 'gk.squeeze'?
// RUN: not gk-opt %s --gk-expand=skip=ExpandAs 2>&1 | FileCheck %s --check-prefix=SKIP
// SKIP: error: in 'skip': unknown op 'ExpandAs'; did you mean 'gk.expand_as'?
// RUN: not gk-opt %s --gk-expand=force=gk.squeeze:reshap 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: in 'force', for 'gk.squeeze': unknown expander 'reshap'; did you mean 'reshape'?
// RUN: not gk-opt %s --gk-expand=force=gk.squeeze 2>&1 | FileCheck %s --check-prefix=PAIR
// PAIR: error: in 'force': 'gk.squeeze' is not OP:EXPANDER
// RUN: not gk-opt %s --gk-expand=force=gk.squeeze:reshape,gk.squeeze:transpose 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TWO
// TWO: error: in 'force': 'gk.squeeze' has two expanders
// RUN: not gk-opt %s --gk-expand='force=gk.squeeze:reshape only=gk.expand' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEFT
// LEFT: error: in 'force': 'gk.squeeze' stays as it is, because of 'only' or 'skip'

func.func @main(%x: tensor<3x1xf32>) -> tensor<2x3xf32> {
  %a = gk.squeeze %x : tensor<3x1xf32> -> tensor<3xf32>
  %b = gk.expand %a shape [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %y = gk.rsqrt %b : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

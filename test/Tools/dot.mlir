// RUN: gk-run %s --emit=dot | FileCheck %s --match-full-lines
// RUN: gk-run %s --emit=dot --no-fusion | FileCheck %s --check-prefix=UNFUSED

// UNFUSED-COUNT-3: subgraph
// UNFUSED-NOT:     subgraph

// Names stay text, with no way to end a string or to reach Graphviz's escapes and entities.
// CHECK:      digraph "a\"b\\" {
// CHECK-NEXT:   [[X:n[0-9]+]] [label="\"]; evil -> {x} [\n<b>\\l\\N&amp;lt;\\", shape=ellipse]
// CHECK-NEXT:   subgraph cluster_0 {
// CHECK-NEXT:     label="kernel 0"; {{.*}}
// CHECK-NEXT:     [[EXP:n[0-9]+]] [label="gk.exp", shape=box]
// CHECK-NEXT:     [[ADD:n[0-9]+]] [label="gk.add", shape=box]
// CHECK-NEXT:   }
// CHECK-NEXT:   subgraph cluster_1 {
// CHECK-NEXT:     label="kernel 1"; {{.*}}
// CHECK-NEXT:     [[SUM:n[0-9]+]] [label="gk.reduce", shape=box]
// CHECK-NEXT:   }
// CHECK-NEXT:   [[Y:n[0-9]+]] [label="é\\x00\\x0D�", shape=ellipse]
// CHECK-NEXT:   [[X]] -> [[EXP]] [label="tensor<4x8xf32>"]
// CHECK-DAG:    [[EXP]] -> [[ADD]] [label="tensor<4x8xf32>"]
// CHECK-DAG:    [[X]] -> [[ADD]] [label="tensor<4x8xf32>"]
// CHECK:        [[ADD]] -> [[SUM]] [label="tensor<4x8xf32>"]
// CHECK-NEXT:   [[SUM]] -> [[Y]] [label="tensor<4x1xf32>"]
// CHECK-NEXT: }
func.func @"a\"b\\"(%x: tensor<4x8xf32> {gk.name = "\"]; evil -> {x} [\n<b>\\l\\N&lt;\\"})
    -> (tensor<4x1xf32> {gk.name = "\C3\A9\00\0D\FF"}) {
  %exp = gk.exp %x : tensor<4x8xf32>
  %add = gk.add %exp, %x {gk.boundary} : tensor<4x8xf32>
  %sum = gk.reduce sum %add axes [1] : tensor<4x8xf32> -> tensor<4x1xf32>
  return %sum : tensor<4x1xf32>
}

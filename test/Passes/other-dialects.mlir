// RUN: gk-opt %s --allow-unregistered-dialect --gk-expand --gk-fuse | FileCheck %s

// Many functions at once come out as they do one by one.
// RUN: gk-opt %s --allow-unregistered-dialect -o %t.one.mlir
// RUN: %python -c "print(open(r'%t.one.mlir').read() * 40)" > %t.many.mlir
// DEFINE: %{many} = gk-opt %t.many.mlir --allow-unregistered-dialect --pass-pipeline=' \
// DEFINE:   builtin.module(builtin.module(func.func(gk-expand{target=tile-only \
// DEFINE:   skip=tensor.extract,other.op,other.print}, gk-fuse, \
// DEFINE:   convert-gk-to-linalg, convert-linalg-to-gk)))'
// RUN: %{many} --mlir-disable-threading -o %t.serial.mlir
// RUN: %{many} | diff -u %t.serial.mlir -

!x = tensor<4x8xf32>

// CHECK-LABEL: @each_block_has_its_kernels
// CHECK-NEXT:    %[[OUTER:.+]] = gk.kernel(%arg0)
// CHECK:         scf.for {{.*}} iter_args(%[[SO_FAR:.+]] = %arg0)
// CHECK-NEXT:      gk.kernel({{.*}}%[[OUTER]]
// CHECK-NOT:       gk.kernel
// CHECK:           scf.if
// CHECK-NEXT:        gk.kernel
// CHECK:           } else {
// CHECK-NEXT:        scf.yield %[[SO_FAR]]
func.func @each_block_has_its_kernels(%x: !x, %n: index, %flag: i1) -> !x {
  %outer = gk.sigmoid %x : !x
  %y = scf.for %i = %n to %n step %n iter_args(%so_far = %x) -> !x {
    %sum = gk.add %so_far, %outer : !x
    %soft = gk.softmax %sum axes [1] : !x
    %next = scf.if %flag -> !x {
      %less = gk.relu %soft : !x
      scf.yield %less : !x
    } else {
      scf.yield %so_far : !x
    }
    scf.yield %next : !x
  }
  return %y : !x
}

// No kernel takes in both ends of a foreign op, whose order among its own kind stays.
// CHECK-LABEL: @foreign_ops_part_kernels
// CHECK:         %[[A:.+]] = gk.kernel(%arg0)
// CHECK:         %[[B:.+]] = "other.op"(%[[A]])
// CHECK:         "other.print"(%arg0)
// CHECK:         %[[C:.+]] = call @each_block_has_its_kernels(%[[B]]
// CHECK:         gk.kernel({{.*}}%[[C]]
// CHECK-NOT:     gk.kernel
func.func @foreign_ops_part_kernels(%x: !x, %n: index, %flag: i1) -> !x {
  %a = gk.silu %x : !x
  %b = "other.op"(%a) : (!x) -> !x
  "other.print"(%x) : (!x) -> ()
  %c = call @each_block_has_its_kernels(%b, %n, %flag) : (!x, index, i1) -> !x
  %y = gk.add %a, %c : !x
  return %y : !x
}

// The use inside the region is all that orders the two kernels.
// CHECK-LABEL: @a_region_captures_a_value
// CHECK:         %[[A:.+]] = gk.kernel(%arg0)
// CHECK:         %[[B:.+]] = scf.execute_region
// CHECK-NEXT:      scf.yield %[[A]]
// CHECK:         gk.kernel({{.*}}%[[B]]
func.func @a_region_captures_a_value(%x: !x) -> !x {
  %a = gk.exp %x : !x
  %b = scf.execute_region -> !x {
    scf.yield %a : !x
  }
  %y = gk.add %a, %b : !x
  return %y : !x
}

// CHECK-LABEL: @branches
// CHECK:         gk.kernel
// CHECK:         cf.cond_br
// CHECK:         gk.kernel
// CHECK:         return
func.func @branches(%x: tensor<?xf32>, %flag: i1) -> tensor<?xf32> {
  %a = gk.exp %x : tensor<?xf32>
  cf.cond_br %flag, ^more, ^end(%a : tensor<?xf32>)
^more:
  %b = gk.softmax %a axes [0] : tensor<?xf32>
  cf.br ^end(%b : tensor<?xf32>)
^end(%y: tensor<?xf32>):
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @sizes_from_other_dialects
// CHECK:         %[[N:.+]] = memref.dim
// CHECK:         gk.kernel({{.*}}%[[N]]
// CHECK:         tensor.extract
func.func @sizes_from_other_dialects(%buffer: memref<?xf32>, %x: tensor<f32>, %i: index) -> f32 {
  %n = memref.dim %buffer, %i : memref<?xf32>
  %wide = gk.broadcast_to %x sizes(%n) : tensor<f32> -> tensor<?xf32>
  %element = tensor.extract %wide[%i] : tensor<?xf32>
  return %element : f32
}

// CHECK-LABEL: func.func private @declared(tensor<4x8xf32>)
func.func private @declared(!x)

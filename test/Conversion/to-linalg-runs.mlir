// What the stock tools make of writes in place, long sums and sizes that disagree.

// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{name} =
// DEFINE: %{lower} = gk-opt %{name}.mlir --gk-expand --gk-fuse --convert-gk-to-linalg \
// DEFINE:   | mlir-opt --one-shot-bufferize=bufferize-function-boundaries \
// DEFINE:     --convert-linalg-to-loops --expand-strided-metadata --lower-affine \
// DEFINE:     --convert-scf-to-cf --arith-expand=include-bf16 --convert-to-llvm \
// DEFINE:     --reconcile-unrealized-casts -o lowered.mlir
// DEFINE: %{run} = sh -c 'exec mlir-runner lowered.mlir --entry-point-result=void \
// DEFINE:   --shared-libs="$(llvm-config --libdir)/libmlir_c_runner_utils.so"'

//--- in-place.mlir
// REDEFINE: %{name} = in-place
// RUN: %{lower} && %{run} | FileCheck %s --check-prefix=WRITTEN
// The arguments' memory holds the updates, and every result comes from the old values.
// WRITTEN:      {{^}}-2
// WRITTEN-NEXT: {{^}}1
// WRITTEN-NEXT: {{^}}2
!v = tensor<2xf32>
func.func @swap(%a: !v, %b: !v) -> (!v {gk.overwrites = 0}, !v {gk.overwrites = 1}, !v) {
  %next = gk.neg %b : !v
  return %next, %a, %b : !v, !v, !v
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %first = memref.alloca() : memref<2xf32>
  %second = memref.alloca() : memref<2xf32>
  linalg.fill ins(%one : f32) outs(%first : memref<2xf32>)
  linalg.fill ins(%two : f32) outs(%second : memref<2xf32>)
  %a = bufferization.to_tensor %first restrict writable : memref<2xf32> to !v
  %b = bufferization.to_tensor %second restrict writable : memref<2xf32> to !v
  %r:3 = call @swap(%a, %b) : (!v, !v) -> (!v, !v, !v)
  %x = memref.load %first[%c0] : memref<2xf32>
  %y = memref.load %second[%c0] : memref<2xf32>
  %z = tensor.extract %r#2[%c0] : !v
  vector.print %x : f32
  vector.print %y : f32
  vector.print %z : f32
  return
}

// RUN: gk-opt in-place.mlir --convert-gk-to-linalg --convert-linalg-to-gk \
// RUN:   | FileCheck %s --check-prefix=BACK
// BACK:      -> (tensor<2xf32> {gk.overwrites = 0 : i64}, tensor<2xf32> {gk.overwrites = 1 : i64}, tensor<2xf32>)
// BACK-NEXT: %[[NEXT:.+]] = gk.neg %arg1
// BACK-NEXT: return %[[NEXT]], %arg0, %arg1

//--- unwritten.mlir
// REDEFINE: %{name} = unwritten
// RUN: %{lower} && %{run} | FileCheck %s --check-prefix=UNWRITTEN
// UNWRITTEN:      {{^}}1
// UNWRITTEN-NEXT: {{^}}2
!v = tensor<2xi32>
func.func @running(%x: !v) -> !v {
  %y = gk.scan sum %x axis 0 : !v
  return %y : !v
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %buffer = memref.alloca() : memref<2xi32>
  linalg.fill ins(%one : i32) outs(%buffer : memref<2xi32>)
  %x = bufferization.to_tensor %buffer restrict writable : memref<2xi32> to !v
  %y = call @running(%x) : (!v) -> !v
  %old = memref.load %buffer[%c1] : memref<2xi32>
  %new = tensor.extract %y[%c1] : !v
  vector.print %old : i32
  vector.print %new : i32
  return
}

//--- sums.mlir
// REDEFINE: %{name} = sums
// RUN: %{lower} && %{run} | FileCheck %s --check-prefix=SUMS
// SUMS-COUNT-3: {{^}}20000{{$}}
// SUMS-NEXT:    {{^}}3000{{$}}
// SUMS-NEXT:    {{^}}3008{{$}}
!long = tensor<1x200000xf32>
func.func @tenths(%x: !long, %ones: tensor<200000x1xf32>) -> (tensor<1x1xf32>, !long, tensor<1x1xf32>) {
  %sum = gk.reduce sum %x axes [1] : !long -> tensor<1x1xf32>
  %running = gk.scan sum %x axis 1 : !long
  %dot = gk.matmul %x, %ones : !long, tensor<200000x1xf32> -> tensor<1x1xf32>
  return %sum, %running, %dot : tensor<1x1xf32>, !long, tensor<1x1xf32>
}
func.func @counts(%ids: tensor<3000xi32>) -> (tensor<1xf32>, tensor<1xf32>) {
  %zero = gk.constant dense<0.0> : tensor<1xf16>
  %ones = gk.constant dense<1.0> : tensor<3000xf16>
  %count = gk.scatter sum %zero, %ids, %ones : tensor<1xf16>, tensor<3000xi32>, tensor<3000xf16>
  %brief_zero = gk.constant dense<0.0> : tensor<1xbf16>
  %brief_ones = gk.constant dense<1.0> : tensor<3000xbf16>
  %brief = gk.scatter sum %brief_zero, %ids, %brief_ones
      : tensor<1xbf16>, tensor<3000xi32>, tensor<3000xbf16>
  %a = gk.cast %count : tensor<1xf16> -> tensor<1xf32>
  %b = gk.cast %brief : tensor<1xbf16> -> tensor<1xf32>
  return %a, %b : tensor<1xf32>, tensor<1xf32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %last = arith.constant 199999 : index
  %x = arith.constant dense<0.1> : !long
  %ones = arith.constant dense<1.0> : tensor<200000x1xf32>
  %ids = arith.constant dense<0> : tensor<3000xi32>
  %r:3 = call @tenths(%x, %ones)
      : (!long, tensor<200000x1xf32>) -> (tensor<1x1xf32>, !long, tensor<1x1xf32>)
  %s:2 = call @counts(%ids) : (tensor<3000xi32>) -> (tensor<1xf32>, tensor<1xf32>)
  %sum = tensor.extract %r#0[%c0, %c0] : tensor<1x1xf32>
  %running = tensor.extract %r#1[%c0, %last] : !long
  %dot = tensor.extract %r#2[%c0, %c0] : tensor<1x1xf32>
  %count = tensor.extract %s#0[%c0] : tensor<1xf32>
  %brief = tensor.extract %s#1[%c0] : tensor<1xf32>
  vector.print %sum : f32
  vector.print %running : f32
  vector.print %dot : f32
  vector.print %count : f32
  vector.print %brief : f32
  return
}

//--- indices.in
// Each line gives the indices, their type and the rule. A failed assertion aborts.
// REDEFINE: %{name} = indices
// DEFINE: %{with} = indices.in > indices.mlir && %{lower} &&
// RUN: sed 's/IDS/[[2, 4], [-3, -5]]/; s/TYPE/2x2xi8/g; s/RULE/, %five from_end/' %{with} %{run}
// RUN: sed 's/IDS/[[2, 4], [4, 2]]/; s/TYPE/2x2xi8/g; s/RULE/, %five/' %{with} not --crash %{run}
// RUN: sed 's/IDS/-4/; s/TYPE/i64/g; s/RULE/from_end/' %{with} not --crash %{run}
// RUN: sed 's/IDS/[0, -100]/; s/TYPE/2xi32/g; s/RULE/ignore -100/' %{with} %{run}
// RUN: sed 's/IDS/[-1, -100]/; s/TYPE/2xi32/g; s/RULE/ignore -100/' %{with} not --crash %{run}
// RUN: sed 's/IDS/255/; s/TYPE/1xui8/g; s/RULE/from_end/' %{with} not --crash %{run}
func.func @check(%ids: tensor<TYPE>) -> tensor<TYPE> {
  %three = arith.constant 3 : index
  %five = arith.constant 5 : index
  %checked = gk.check_index %ids within %three RULE : tensor<TYPE>
  return %checked : tensor<TYPE>
}
func.func @main() {
  %ids = arith.constant dense<IDS> : tensor<TYPE>
  %y = call @check(%ids) : (tensor<TYPE>) -> tensor<TYPE>
  return
}

//--- sizes.mlir
// REDEFINE: %{name} = sizes
// RUN: %{lower} && not --crash %{run}
!any = tensor<?x?xf32>
func.func @add(%x: !any, %z: !any) -> !any {
  %y = gk.add %x, %z : !any
  return %y : !any
}
func.func @main() {
  %wide = arith.constant dense<1.0> : tensor<2x3xf32>
  %tall = arith.constant dense<1.0> : tensor<3x2xf32>
  %x = tensor.cast %wide : tensor<2x3xf32> to !any
  %z = tensor.cast %tall : tensor<3x2xf32> to !any
  %y = call @add(%x, %z) : (!any, !any) -> !any
  return
}

// gk-run computes from the converted graph what stock MLIR does from the original. It runs only gk
// ops, so this also shows that nothing else is left.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{name} =
// DEFINE: %{same} = gk-opt %{name}.mlir --convert-linalg-to-gk -o gk.mlir \
// DEFINE:   && %python %S/Inputs/same-values.py %{name}.mlir gk.mlir

//--- floats.mlir
// REDEFINE: %{name} = floats
// RUN: %{same}
#id = affine_map<(i) -> (i)>
!f32 = tensor<200xf32>
func.func @f(%x: !f32, %y: !f32)
    -> (!f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32,
        !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32) {
  %e_f32 = tensor.empty() : !f32
  %r:23 = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [#id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id,
          #id, #id, #id, #id, #id, #id, #id, #id, #id, #id]}
      ins(%x, %y : !f32, !f32)
      outs(%e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32,
           %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32, %e_f32,
           %e_f32
           : !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32,
             !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32) {
  ^bb0(%a: f32, %b: f32, %o0: f32, %o1: f32, %o2: f32, %o3: f32, %o4: f32, %o5: f32, %o6: f32,
       %o7: f32, %o8: f32, %o9: f32, %o10: f32, %o11: f32, %o12: f32, %o13: f32, %o14: f32,
       %o15: f32, %o16: f32, %o17: f32, %o18: f32, %o19: f32, %o20: f32, %o21: f32, %o22: f32):
    %0 = math.absf %a : f32
    %1 = math.floor %a : f32
    %2 = math.ceil %a : f32
    %3 = math.trunc %a : f32
    %4 = math.round %a : f32
    %5 = math.roundeven %a : f32
    %6 = math.sqrt %a : f32
    %7 = math.rsqrt %a : f32
    %8 = math.exp %a : f32
    %9 = math.exp2 %a : f32
    %10 = math.expm1 %a : f32
    %11 = math.log %a : f32
    %12 = math.log1p %a : f32
    %13 = math.tanh %a : f32
    %14 = math.erf %a : f32
    %15 = math.erfc %a : f32
    %16 = math.sin %a : f32
    %17 = math.cos %a : f32
    %18 = math.atan %a : f32
    %19 = arith.remf %a, %b : f32
    %20 = arith.maxnumf %a, %b : f32
    %21 = arith.minnumf %a, %b : f32
    %22 = math.powf %a, %b : f32
    linalg.yield %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22
        : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32,
          f32, f32, f32, f32, f32
  } -> (!f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32,
        !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9, %r#10, %r#11, %r#12, %r#13,
         %r#14, %r#15, %r#16, %r#17, %r#18, %r#19, %r#20, %r#21, %r#22
      : !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32,
        !f32, !f32, !f32, !f32, !f32, !f32, !f32, !f32
}

//--- comparisons.mlir
// REDEFINE: %{name} = comparisons
// RUN: %{same}
#id = affine_map<(i) -> (i)>
!f32 = tensor<200xf32>
!i1 = tensor<200xi1>
func.func @f(%x: !f32, %y: !f32)
    -> (!i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1,
        !i1) {
  %e_i1 = tensor.empty() : !i1
  %r:19 = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [#id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id,
          #id, #id, #id, #id, #id, #id]}
      ins(%x, %y : !f32, !f32)
      outs(%e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1,
           %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1
           : !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1,
             !i1, !i1) {
  ^bb0(%a: f32, %b: f32, %o0: i1, %o1: i1, %o2: i1, %o3: i1, %o4: i1, %o5: i1, %o6: i1, %o7: i1,
       %o8: i1, %o9: i1, %o10: i1, %o11: i1, %o12: i1, %o13: i1, %o14: i1, %o15: i1, %o16: i1,
       %o17: i1, %o18: i1):
    %0 = arith.cmpf false, %a, %b : f32
    %1 = arith.cmpf oeq, %a, %b : f32
    %2 = arith.cmpf ogt, %a, %b : f32
    %3 = arith.cmpf oge, %a, %b : f32
    %4 = arith.cmpf olt, %a, %b : f32
    %5 = arith.cmpf ole, %a, %b : f32
    %6 = arith.cmpf one, %a, %b : f32
    %7 = arith.cmpf ord, %a, %b : f32
    %8 = arith.cmpf ueq, %a, %b : f32
    %9 = arith.cmpf ugt, %a, %b : f32
    %10 = arith.cmpf uge, %a, %b : f32
    %11 = arith.cmpf ult, %a, %b : f32
    %12 = arith.cmpf ule, %a, %b : f32
    %13 = arith.cmpf une, %a, %b : f32
    %14 = arith.cmpf uno, %a, %b : f32
    %15 = arith.cmpf true, %a, %b : f32
    %16 = math.isnan %a : f32
    %17 = math.isnan %b : f32
    %18 = math.isfinite %a : f32
    linalg.yield %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18
        : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
  } -> (!i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1,
        !i1)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9, %r#10, %r#11, %r#12, %r#13,
         %r#14, %r#15, %r#16, %r#17, %r#18
      : !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1, !i1,
        !i1
}

//--- integers.mlir
// REDEFINE: %{name} = integers
// RUN: %{same}
#id = affine_map<(i) -> (i)>
!f32 = tensor<200xf32>
!i1 = tensor<200xi1>
!i32 = tensor<200xi32>
!i8 = tensor<200xi8>
func.func @f(%x: !i8, %y: !i8)
    -> (!i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i1, !i1, !i1,
        !i1, !i1, !i1, !i1, !i1, !i32, !i32, !f32, !i32) {
  %e_f32 = tensor.empty() : !f32
  %e_i1 = tensor.empty() : !i1
  %e_i32 = tensor.empty() : !i32
  %e_i8 = tensor.empty() : !i8
  %r:27 = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [#id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id,
          #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id, #id]}
      ins(%x, %y : !i8, !i8)
      outs(%e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8, %e_i8,
           %e_i8, %e_i8, %e_i8, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i1, %e_i32,
           %e_i32, %e_f32, %e_i32
           : !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i1, !i1,
             !i1, !i1, !i1, !i1, !i1, !i1, !i32, !i32, !f32, !i32) {
  ^bb0(%a: i8, %b: i8, %o0: i8, %o1: i8, %o2: i8, %o3: i8, %o4: i8, %o5: i8, %o6: i8, %o7: i8,
       %o8: i8, %o9: i8, %o10: i8, %o11: i8, %o12: i8, %o13: i8, %o14: i8, %o15: i1, %o16: i1,
       %o17: i1, %o18: i1, %o19: i1, %o20: i1, %o21: i1, %o22: i1, %o23: i32, %o24: i32, %o25: f32,
       %o26: i32):
    %two = arith.constant 2 : i8
    %seven = arith.constant 7 : i8
    %count = arith.andi %b, %seven : i8
    %divisor = arith.addi %count, %two : i8
    %place = linalg.index 0 : index
    %0 = arith.addi %a, %b : i8
    %1 = arith.subi %a, %b : i8
    %2 = arith.muli %a, %b : i8
    %3 = arith.andi %a, %b : i8
    %4 = arith.xori %a, %b : i8
    %5 = arith.maxsi %a, %b : i8
    %6 = arith.maxui %a, %b : i8
    %7 = arith.minui %a, %b : i8
    %8 = arith.divsi %a, %divisor : i8
    %9 = arith.divui %a, %divisor : i8
    %10 = arith.remsi %a, %divisor : i8
    %11 = arith.remui %a, %divisor : i8
    %12 = arith.shli %a, %count : i8
    %13 = arith.shrsi %a, %count : i8
    %14 = arith.shrui %a, %count : i8
    %15 = arith.cmpi ne, %a, %b : i8
    %16 = arith.cmpi slt, %a, %b : i8
    %17 = arith.cmpi sge, %a, %b : i8
    %18 = arith.cmpi ult, %a, %b : i8
    %19 = arith.cmpi ule, %a, %b : i8
    %20 = arith.cmpi ugt, %a, %b : i8
    %21 = arith.cmpi uge, %a, %b : i8
    %22 = arith.trunci %a : i8 to i1
    %23 = arith.extui %a : i8 to i32
    %24 = arith.extsi %a : i8 to i32
    %25 = arith.uitofp %a : i8 to f32
    %26 = arith.index_cast %place : index to i32
    linalg.yield %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17,
        %18, %19, %20, %21, %22, %23, %24, %25, %26
        : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i1, i1, i1, i1, i1, i1, i1,
          i1, i32, i32, f32, i32
  } -> (!i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i1, !i1, !i1,
        !i1, !i1, !i1, !i1, !i1, !i32, !i32, !f32, !i32)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9, %r#10, %r#11, %r#12, %r#13,
         %r#14, %r#15, %r#16, %r#17, %r#18, %r#19, %r#20, %r#21, %r#22, %r#23, %r#24, %r#25, %r#26
      : !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i8, !i1, !i1, !i1,
        !i1, !i1, !i1, !i1, !i1, !i32, !i32, !f32, !i32
}

//--- named.mlir
// REDEFINE: %{name} = named
// RUN: %{same}
!x = tensor<3x4xf32>
!t = tensor<4x3xf32>
!cube = tensor<3x2x4xf32>
func.func @f(%x: !x, %start: tensor<3xf32>, %scale: tensor<f32>)
    -> (!x, !t, !cube, tensor<3xf32>, tensor<6x4xf32>, tensor<3x2x2xf32>, !x, !x) {
  %empty = tensor.empty() : !x
  %factor = tensor.extract %scale[] : tensor<f32>
  %filled = linalg.fill ins(%factor : f32) outs(%empty : !x) -> !x
  %scaled = linalg.mul ins(%x, %filled : !x, !x) outs(%empty : !x) -> !x
  %empty_t = tensor.empty() : !t
  %turned = linalg.transpose ins(%x : !x) outs(%empty_t : !t) permutation = [1, 0]
  %empty_cube = tensor.empty() : !cube
  %cube = linalg.broadcast ins(%x : !x) outs(%empty_cube : !cube) dimensions = [1]
  %sums = linalg.reduce {arith.addf} ins(%cube : !cube) outs(%start : tensor<3xf32>)
      dimensions = [1, 2]
  %merged = tensor.collapse_shape %cube [[0, 1], [2]] : !cube into tensor<6x4xf32>
  %split = tensor.expand_shape %x [[0], [1, 2]] output_shape [3, 2, 2] : !x into tensor<3x2x2xf32>
  %mapped = linalg.map {arith.subf} ins(%x, %scaled : !x, !x) outs(%empty : !x)
  return %scaled, %turned, %cube, %sums, %merged, %split, %mapped, %filled
      : !x, !t, !cube, tensor<3xf32>, tensor<6x4xf32>, tensor<3x2x2xf32>, !x, !x
}

//--- products.mlir
// REDEFINE: %{name} = products
// RUN: %{same}
!c = tensor<3x5xf32>
!batch = tensor<2x3x3xi32>
!odd = tensor<5x2x3xf32>
func.func @f(%a: tensor<3x4xf16>, %b: tensor<5x4xf16>, %c: !c, %v: tensor<5xf32>, %s: tensor<f32>,
             %bytes: tensor<2x3x3xi8>, %p: tensor<4x3x2x2xf32>, %q: tensor<2x5x2x4xf32>)
    -> (!c, tensor<3xf32>, tensor<f32>, !batch, !odd) {
  %mixed = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<3x4xf16>, tensor<5x4xf16>) outs(%c : !c) -> !c
  %ones = arith.constant dense<1.0> : tensor<3xf32>
  %vector = linalg.matvec ins(%c, %v : !c, tensor<5xf32>) outs(%ones : tensor<3xf32>)
      -> tensor<3xf32>
  %dot = linalg.dot ins(%v, %v : tensor<5xf32>, tensor<5xf32>) outs(%s : tensor<f32>) -> tensor<f32>
  %zeros = arith.constant dense<0> : !batch
  %batch = linalg.batch_matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%bytes, %bytes : tensor<2x3x3xi8>, tensor<2x3x3xi8>) outs(%zeros : !batch) -> !batch
  %start = arith.constant dense<0.0> : !odd
  %odd = linalg.generic {
      indexing_maps = [affine_map<(k, m, b, l, n) -> (k, m, b, l)>,
                       affine_map<(k, m, b, l, n) -> (l, n, b, k)>,
                       affine_map<(k, m, b, l, n) -> (n, b, m)>],
      iterator_types = ["reduction", "parallel", "parallel", "reduction", "parallel"]}
      ins(%p, %q : tensor<4x3x2x2xf32>, tensor<2x5x2x4xf32>) outs(%start : !odd) {
  ^bb0(%x: f32, %y: f32, %total: f32):
    %term = arith.mulf %x, %y : f32
    %sum = arith.addf %total, %term : f32
    linalg.yield %sum : f32
  } -> !odd
  return %mixed, %vector, %dot, %batch, %odd : !c, tensor<3xf32>, tensor<f32>, !batch, !odd
}

//--- extremes.mlir
// REDEFINE: %{name} = extremes
// RUN: %{same}
!pairs = tensor<200x1xf32>
!f = tensor<200xf32>
func.func @f(%x: !f, %y: !f, %n: tensor<4x3xi8>, %p: tensor<4x3xi1>)
    -> (!f, !f, tensor<f32>, tensor<4xi8>, tensor<4xi1>) {
  %column = tensor.expand_shape %x [[0, 1]] output_shape [200, 1] : !f into !pairs
  %number = linalg.reduce {arith.maxnumf} ins(%column : !pairs) outs(%y : !f) dimensions = [1]
  %strict = linalg.reduce {arith.minimumf} ins(%column : !pairs) outs(%y : !f) dimensions = [1]
  %one = arith.constant dense<1.0> : tensor<f32>
  %least = linalg.reduce {arith.minnumf} ins(%x : !f) outs(%one : tensor<f32>) dimensions = [0]
  %zeros = arith.constant dense<0> : tensor<4xi8>
  %unsigned = linalg.reduce {arith.maxui} ins(%n : tensor<4x3xi8>) outs(%zeros : tensor<4xi8>)
      dimensions = [1]
  %true = arith.constant dense<true> : tensor<4xi1>
  %all = linalg.reduce {arith.andi} ins(%p : tensor<4x3xi1>) outs(%true : tensor<4xi1>)
      dimensions = [1]
  return %number, %strict, %least, %unsigned, %all : !f, !f, tensor<f32>, tensor<4xi8>, tensor<4xi1>
}

//--- dynamic.mlir
// REDEFINE: %{name} = dynamic
// RUN: %{same} 3 5
// RUN: %{same} 1 1
!x = tensor<?x?xf32>
!mean = tensor<?x1xf32>
func.func @f(%x: !x, %gamma: tensor<?xf32>) -> (!mean, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : !x
  %columns = tensor.dim %x, %c1 : !x
  %integer = arith.index_cast %columns : index to i64
  %count = arith.sitofp %integer : i64 to f32
  %empty = tensor.empty(%rows) : !mean
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !mean) -> !mean
  %mean = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %gamma : !x, tensor<?xf32>) outs(%zeros : !mean) {
  ^bb0(%a: f32, %g: f32, %total: f32):
    %scaled = arith.mulf %a, %g : f32
    %share = arith.divf %scaled, %count : f32
    %sum = arith.addf %share, %total : f32
    linalg.yield %sum : f32
  } -> !mean
  %flat = tensor.collapse_shape %x [[0, 1]] : !x into tensor<?xf32>
  return %mean, %flat : !mean, tensor<?xf32>
}

//--- functions.mlir
// REDEFINE: %{name} = functions
// RUN: %{same}
!v = tensor<200xf32>
func.func @f(%x: !v, %y: !v) -> (!v, !v, !v, !v, !v, !v, !v, !v, !v) {
  %tan = linalg.map {math.tan} ins(%x : !v) outs(%x : !v)
  %asin = linalg.map {math.asin} ins(%x : !v) outs(%x : !v)
  %acos = linalg.map {math.acos} ins(%x : !v) outs(%x : !v)
  %sinh = linalg.map {math.sinh} ins(%x : !v) outs(%x : !v)
  %cosh = linalg.map {math.cosh} ins(%x : !v) outs(%x : !v)
  %asinh = linalg.map {math.asinh} ins(%x : !v) outs(%x : !v)
  %acosh = linalg.map {math.acosh} ins(%x : !v) outs(%x : !v)
  %atanh = linalg.map {math.atanh} ins(%x : !v) outs(%x : !v)
  %signed = linalg.map {math.copysign} ins(%x, %y : !v, !v) outs(%x : !v)
  return %tan, %asin, %acos, %sinh, %cosh, %asinh, %acosh, %atanh, %signed
      : !v, !v, !v, !v, !v, !v, !v, !v, !v
}

//--- odd-power.mlir
// RUN: gk-opt odd-power.mlir --convert-linalg-to-gk | gk-run - | FileCheck %s
// CHECK: [-1, 1, -0, -8, 1]
!v = tensor<5xf32>
func.func @f() -> !v {
  %x = arith.constant dense<[-1.0, -1.0, -0.5, -2.0, 1.0]> : !v
  %n = arith.constant dense<[16777217, 16777218, 2147483647, 3, -16777217]> : tensor<5xi32>
  %y = linalg.map {math.fpowi} ins(%x, %n : !v, tensor<5xi32>) outs(%x : !v)
  return %y : !v
}

//--- constant-power.mlir
// RUN: gk-opt constant-power.mlir --convert-linalg-to-gk | FileCheck %s --check-prefix=SIGN
// SIGN-LABEL: @small
// SIGN-NOT:   gk.select
// SIGN-LABEL: @large
// SIGN:       gk.select
!v = tensor<5xf32>
func.func @small(%x: !v) -> !v {
  %n = arith.constant 16777215 : i32
  %y = linalg.map ins(%x : !v) outs(%x : !v) (%a: f32, %unused: f32) {
    %power = math.fpowi %a, %n : f32, i32
    linalg.yield %power : f32
  }
  return %y : !v
}
func.func @large(%x: !v) -> !v {
  %n = arith.constant 16777217 : i32
  %y = linalg.map ins(%x : !v) outs(%x : !v) (%a: f32, %unused: f32) {
    %power = math.fpowi %a, %n : f32, i32
    linalg.yield %power : f32
  }
  return %y : !v
}

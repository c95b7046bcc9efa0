// RUN: gk-opt %s --convert-linalg-to-gk | FileCheck %s

!m = tensor<4x4xf32>
!v = tensor<4xf32>
#rows = affine_map<(i, j) -> (i)>
#both = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @softmax_stays_whole
// CHECK-NEXT:    gk.softmax %arg0 axes [1]
// CHECK-NEXT:    return
func.func @softmax_stays_whole(%x: !m) -> !m {
  %empty = tensor.empty() : !m
  %y = linalg.softmax dimension(1) ins(%x : !m) outs(%empty : !m) -> !m
  return %y : !m
}

// CHECK-LABEL: @a_product_into_zeros_is_one_op
// CHECK-NEXT:    gk.matmul %arg0, %arg1 : tensor<4x8xf16>, tensor<8x4xf16> -> tensor<4x4xf32>
// CHECK-NEXT:    return
func.func @a_product_into_zeros_is_one_op(%a: tensor<4x8xf16>, %b: tensor<8x4xf16>) -> !m {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %y = linalg.matmul ins(%a, %b : tensor<4x8xf16>, tensor<8x4xf16>) outs(%zeros : !m) -> !m
  return %y : !m
}

// CHECK-LABEL: @either_infinity
// CHECK-DAG:     %[[SIZE:.+]] = gk.abs %arg0
// CHECK-DAG:     %[[INFINITY:.+]] = gk.constant dense<0x7F800000>
// CHECK:         gk.compare eq %[[SIZE]], %[[INFINITY]]
func.func @either_infinity(%x: !v, %old: tensor<4xi1>) -> tensor<4xi1> {
  %y = linalg.map ins(%x : !v) outs(%old : tensor<4xi1>) (%a: f32, %unused: i1) {
    %holds = math.isinf %a : f32
    linalg.yield %holds : i1
  }
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @a_shape_from_a_tensor_or_from_sizes
// CHECK:         %[[N:.+]] = gk.read_size %arg1 at 0
// CHECK:         gk.reshape %arg0 sizes(%[[N]]) : tensor<4x4xf32> -> tensor<?x2xf32>
// CHECK:         gk.reshape %arg0 sizes(%arg2) : tensor<4x4xf32> -> tensor<?xf32>
func.func @a_shape_from_a_tensor_or_from_sizes(%x: !m, %shape: tensor<2xi64>, %n: index)
    -> (tensor<?x2xf32>, tensor<?xf32>) {
  %y = tensor.reshape %x(%shape) : (!m, tensor<2xi64>) -> tensor<?x2xf32>
  %list = tensor.from_elements %n : tensor<1xindex>
  %z = tensor.reshape %x(%list) : (!m, tensor<1xindex>) -> tensor<?xf32>
  return %y, %z : tensor<?x2xf32>, tensor<?xf32>
}

// CHECK-LABEL: @a_convolution_stays_with_its_fill
// CHECK:         %[[X:.+]] = gk.exp %arg0
// CHECK:         %[[ZEROS:.+]] = linalg.fill
// CHECK:         %[[Y:.+]] = linalg.conv_1d ins(%[[X]], %arg1 {{.*}} outs(%[[ZEROS]]
// CHECK:         gk.tanh %[[Y]]
func.func @a_convolution_stays_with_its_fill(%x: !v, %filter: tensor<2xf32>) -> tensor<3xf32> {
  %e = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  %c = linalg.conv_1d ins(%e, %filter : !v, tensor<2xf32>) outs(%zeros : tensor<3xf32>)
      -> tensor<3xf32>
  %y = linalg.tanh ins(%c : tensor<3xf32>) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @what_gk_cannot_say_stays
// CHECK-NOT:     gk.
// CHECK:         return
func.func @what_gk_cannot_say_stays(%x: !m, %v: !v, %buffer: memref<4xf32>, %scalar: f32,
                                    %odd: tensor<4xi4>, %p: tensor<4xi1>, %bytes: tensor<4xi8>)
    -> (!v, !v, !v, !v, !v, !v, !v, tensor<4xi4>, tensor<4xi8>) {
  linalg.exp ins(%buffer : memref<4xf32>) outs(%buffer : memref<4xf32>)
  %unknown = linalg.map {math.cbrt} ins(%v : !v) outs(%v : !v)
  %ordered = linalg.reduce {arith.subf} ins(%x : !m) outs(%v : !v) dimensions = [1]
  %recurrent = linalg.reduce ins(%x : !m) outs(%v : !v) dimensions = [1] (%a: f32, %total: f32) {
    %term = arith.mulf %a, %total : f32
    %sum = arith.addf %term, %total : f32
    linalg.yield %sum : f32
  }
  %last = linalg.generic {indexing_maps = [#both, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%x : !m) outs(%v : !v) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !v
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>],
                              iterator_types = ["parallel"]} ins(%x : !m) outs(%v : !v) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !v
  %noisy = linalg.map ins(%v : !v) outs(%v : !v) (%a: f32, %old: f32) {
    vector.print %a : f32
    linalg.yield %a : f32
  }
  %argument = linalg.fill ins(%scalar : f32) outs(%v : !v) -> !v
  %narrow = linalg.add ins(%odd, %odd : tensor<4xi4>, tensor<4xi4>) outs(%odd : tensor<4xi4>)
      -> tensor<4xi4>
  %minus_one = linalg.copy ins(%p : tensor<4xi1>) outs(%bytes : tensor<4xi8>) -> tensor<4xi8>
  return %unknown, %ordered, %recurrent, %last, %diagonal, %noisy, %argument, %narrow, %minus_one
      : !v, !v, !v, !v, !v, !v, !v, tensor<4xi4>, tensor<4xi8>
}

// CHECK-LABEL: @other_branches_and_assertions_stay
// CHECK:         cf.assert
// CHECK:         scf.if
func.func @other_branches_and_assertions_stay(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %agree = arith.cmpi eq, %size, %n : index
  cf.assert %agree, "sizes differ"
  %not_its_size = arith.cmpi eq, %n, %c1 : index
  %y = scf.if %not_its_size -> tensor<?xf32> {
    %empty = tensor.empty() : tensor<4xf32>
    %first = linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (i)>],
                             iterator_types = ["parallel"]}
        ins(%x : tensor<?xf32>) outs(%empty : !v) {
    ^bb0(%a: f32, %old: f32):
      linalg.yield %a : f32
    } -> !v
    %any = tensor.cast %first : !v to tensor<?xf32>
    scf.yield %any : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @only_the_usual_rounding_converts
// CHECK-NEXT:    gk.cast
// CHECK:         linalg.map { arith.truncf {roundingmode
func.func @only_the_usual_rounding_converts(%x: !v, %half: tensor<4xf16>)
    -> (tensor<4xf16>, tensor<4xf16>) {
  %nearest = linalg.map ins(%x : !v) outs(%half : tensor<4xf16>) (%a: f32, %old: f16) {
    %b = arith.truncf %a to_nearest_even fastmath<fast> : f32 to f16
    linalg.yield %b : f16
  }
  %cut = linalg.map ins(%x : !v) outs(%half : tensor<4xf16>) (%a: f32, %old: f16) {
    %b = arith.truncf %a toward_zero : f32 to f16
    linalg.yield %b : f16
  }
  return %nearest, %cut : tensor<4xf16>, tensor<4xf16>
}

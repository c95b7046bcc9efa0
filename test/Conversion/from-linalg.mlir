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

// CHECK-LABEL: @an_unknown_op_stays_with_its_fill
// CHECK:         %[[X:.+]] = gk.exp %arg0
// CHECK:         %[[ZEROS:.+]] = linalg.fill
// CHECK:         %[[Y:.+]] = linalg.map { math.cbrt } ins(%[[X]] {{.*}} outs(%[[ZEROS]]
// CHECK:         gk.tanh %[[Y]]
func.func @an_unknown_op_stays_with_its_fill(%x: !v) -> !v {
  %e = linalg.exp ins(%x : !v) outs(%x : !v) -> !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !v
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !v) -> !v
  %c = linalg.map {math.cbrt} ins(%e : !v) outs(%zeros : !v)
  %y = linalg.tanh ins(%c : !v) outs(%empty : !v) -> !v
  return %y : !v
}

// CHECK-LABEL: @layers_stay_layers
// CHECK-NEXT:    %[[X:.+]] = gk.convolve %arg0, %arg1 strides [2, 1] dilations [1, 2]
// CHECK-NEXT:    gk.max_pool %[[X]] window [2, 2] strides [1, 1]
// CHECK-NEXT:    return
func.func @layers_stay_layers(%x: tensor<1x3x7x7xf32>, %w: tensor<4x3x3x3xf32>)
    -> tensor<1x4x2x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x4x3x3xf32>
  %c = linalg.conv_2d_nchw_fchw
      {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%x, %w : tensor<1x3x7x7xf32>, tensor<4x3x3x3xf32>) outs(%zeros : tensor<1x4x3x3xf32>)
      -> tensor<1x4x3x3xf32>
  %lowest = arith.constant dense<0xFF800000> : tensor<1x4x2x2xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %y = linalg.pooling_nchw_max ins(%c, %window : tensor<1x4x3x3xf32>, tensor<2x2xf32>)
      outs(%lowest : tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32>
  return %y : tensor<1x4x2x2xf32>
}

// CHECK-LABEL: @a_running_total_takes_linear_time
// CHECK-NEXT:    gk.scan sum %arg0 axis 0
// CHECK-NEXT:    return
func.func @a_running_total_takes_linear_time(%x: !v) -> !v {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[3] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : !v to tensor<7xf32>
  %zeros = arith.constant dense<0.0> : !v
  %y = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, #rows]}
      ins(%padded, %zeros : tensor<7xf32>, !v) outs(%zeros : !v) {
  ^bb0(%a: f32, %unused: f32, %total: f32):
    %sum = arith.addf %total, %a : f32
    linalg.yield %sum : f32
  } -> !v
  return %y : !v
}

// CHECK-LABEL: @insertions_side_by_side_are_one_concat
// CHECK-NEXT:    gk.concat %arg0, %arg1, %arg0 axis 0
// CHECK-NEXT:    return
func.func @insertions_side_by_side_are_one_concat(%a: !v, %b: !v) -> tensor<12xf32> {
  %0 = tensor.empty() : tensor<12xf32>
  %1 = tensor.insert_slice %a into %0[0] [4] [1] : !v into tensor<12xf32>
  %2 = tensor.insert_slice %b into %1[4] [4] [1] : !v into tensor<12xf32>
  %3 = tensor.insert_slice %a into %2[8] [4] [1] : !v into tensor<12xf32>
  return %3 : tensor<12xf32>
}

// CHECK-LABEL: @a_loop_counts_in_index
// CHECK:         %[[TRIPS:.+]] = gk.read_size %arg1
// CHECK:         scf.for %[[I:.+]] = %c0 to %[[TRIPS]]
// CHECK-NEXT:      gk.slice %arg0 starts [%[[I]], 0]
func.func @a_loop_counts_in_index(%x: !m, %count: tensor<i32>, %first: !v) -> !v {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %trips = tensor.extract %count[] : tensor<i32>
  %y = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %first) -> !v : i32 {
    %row = arith.index_cast %i : i32 to index
    %new = tensor.extract_slice %x[%row, 0] [1, 4] [1, 1] : !m to !v
    scf.yield %new : !v
  }
  return %y : !v
}

// CHECK-LABEL: @what_gk_cannot_say_stays
// CHECK-NOT:     gk.
// CHECK:         return
func.func @what_gk_cannot_say_stays(%x: !m, %v: !v, %buffer: memref<4xf32>, %scalar: f32,
                                    %odd: tensor<4xi4>, %p: tensor<4xi1>, %bytes: tensor<4xi8>)
    -> (!v, !v, !v, !v, !v, !v, tensor<4xi4>, tensor<4xi8>) {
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
  %noisy = linalg.map ins(%v : !v) outs(%v : !v) (%a: f32, %old: f32) {
    vector.print %a : f32
    linalg.yield %a : f32
  }
  %argument = linalg.fill ins(%scalar : f32) outs(%v : !v) -> !v
  %narrow = linalg.add ins(%odd, %odd : tensor<4xi4>, tensor<4xi4>) outs(%odd : tensor<4xi4>)
      -> tensor<4xi4>
  %minus_one = linalg.copy ins(%p : tensor<4xi1>) outs(%bytes : tensor<4xi8>) -> tensor<4xi8>
  return %unknown, %ordered, %recurrent, %last, %noisy, %argument, %narrow, %minus_one
      : !v, !v, !v, !v, !v, !v, tensor<4xi4>, tensor<4xi8>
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

// What gk-compile writes is valid TOSA, and MLIR's own passes make it compute what gk-run does.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{name} =
// DEFINE: %{validate} = --tosa-validate=strict-op-spec-alignment
// DEFINE: %{same} = gk-compile %{name}.mlir --target=tosa -o tosa.mlir \
// DEFINE:   && mlir-opt tosa.mlir %{validate} \
// DEFINE:     --tosa-to-linalg-pipeline --tosa-to-arith=include-apply-rescale --tosa-to-tensor \
// DEFINE:   | sed 's/tosa.target_env = [^>]*>//' > linalg.mlir \
// DEFINE:   && %python %S/../Inputs/same-values.py linalg.mlir %{name}.mlir

//--- images.mlir
// REDEFINE: %{name} = images
// RUN: %{same}
!x = tensor<2x4x8x7xf32>
!y = tensor<2x6x4x4xf32>
!big = tensor<2x3x8x8xf32>
!line = tensor<2x4x8xf32>
func.func @f(%x: !x, %w: tensor<6x4x3x2xf32>, %b: tensor<6xf32>, %own: tensor<12x1x3x3xf32>,
             %up: tensor<6x3x4x4xf32>, %line: !line, %taps: tensor<5x4x3xf32>)
    -> (tensor<2x12x2x2xf32>, tensor<2x6x2x2xf32>, tensor<2x6x2x2xf32>, !big, tensor<2x5x3xf32>,
        tensor<2x6x8x12xf32>, tensor<2x6x8x6xf32>, tensor<2x6x1x1xf32>) {
  %conv = gk.conv %x, %w, %b strides [2, 2] dilations [1, 2] low [1, 1] high [1, 2]
      : !x, tensor<6x4x3x2xf32>, tensor<6xf32> -> !y
  %y = gk.relu %conv : !y
  %0 = gk.conv %y, %own strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1] groups 6
      : !y, tensor<12x1x3x3xf32> -> tensor<2x12x2x2xf32>
  %1 = gk.max_pool %y window [3, 3] strides [2, 2] dilations [1, 1] low [0, 0] high [0, 0] ceil
      : !y -> tensor<2x6x2x2xf32>
  %2 = gk.average_pool %y window [3, 3] strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      count_padding : !y -> tensor<2x6x2x2xf32>
  %3 = gk.conv_transpose %y, %up strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      : !y, tensor<6x3x4x4xf32> -> !big
  %4 = gk.conv %line, %taps strides [2] dilations [1] low [0] high [0]
      : !line, tensor<5x4x3xf32> -> tensor<2x5x3xf32>
  %5 = gk.resize %y axes [2, 3] sizes [8, 12] coordinates "asymmetric" rounding "floor"
      : !y -> tensor<2x6x8x12xf32>
  %6 = gk.resize %y axes [2, 3] sizes [8, 6] mode "linear" : !y -> tensor<2x6x8x6xf32>
  %7 = gk.mean %y axes [2, 3] keep_dims : !y -> tensor<2x6x1x1xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7
      : tensor<2x12x2x2xf32>, tensor<2x6x2x2xf32>, tensor<2x6x2x2xf32>, !big, tensor<2x5x3xf32>,
        tensor<2x6x8x12xf32>, tensor<2x6x8x6xf32>, tensor<2x6x1x1xf32>
}

//--- layout.mlir
// These ops all run channels-last, between two layers.
// REDEFINE: %{name} = layout
// RUN: %{same}
// RUN: FileCheck %s --input-file=tosa.mlir --implicit-check-not=tosa.transpose
// CHECK: tosa.transpose %arg0
// CHECK: tosa.conv2d
// CHECK: tosa.concat {{.*}}axis = 3
// CHECK: tosa.max_pool2d
// CHECK: tosa.transpose
// CHECK-NEXT: return
!x = tensor<2x2x4x5xf32>
!joined = tensor<2x4x4x5xf32>
func.func @f(%x: !x) -> tensor<2x3x2x3xf32> {
  %w = gk.constant dense<[[[[1.0, -2.0]], [[0.5, 3.0]]], [[[-1.0, 0.25]], [[2.0, 1.5]]]]>
      : tensor<2x2x1x2xf32>
  %y = gk.conv %x, %w strides [1, 1] dilations [1, 1] low [0, 1] high [0, 0]
      : !x, tensor<2x2x1x2xf32> -> !x
  %largest = gk.reduce max %y axes [2, 3] : !x -> tensor<2x2x1x1xf32>
  %gate = gk.broadcast_to %largest : tensor<2x2x1x1xf32> -> !x
  %gated = gk.mul %y, %gate : !x
  %scales = gk.constant dense<[[[2.0]], [[-3.0]]]> : tensor<2x1x1xf32>
  %wide = gk.broadcast_to %scales : tensor<2x1x1xf32> -> !x
  %shifted = gk.add %y, %wide : !x
  %sum = gk.sub %shifted, %x : !x
  %joined = gk.concat %gated, %sum axis 1 : !x, !x -> !joined
  %part = gk.slice %joined starts [0, 1, 3, 0] steps [1, 1, -1, 1] : !joined -> tensor<2x3x3x5xf32>
  %one = gk.constant dense<1.0> : tensor<f32>
  %padded = gk.pad %part with %one low [0, 0, 1, 0] high [0, 0, 0, 1]
      : tensor<2x3x3x5xf32>, tensor<f32> -> tensor<2x3x4x6xf32>
  %z = gk.max_pool %padded window [2, 2] strides [2, 2] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<2x3x4x6xf32> -> tensor<2x3x2x3xf32>
  return %z : tensor<2x3x2x3xf32>
}

//--- transformer.mlir
// REDEFINE: %{name} = transformer
// RUN: %{same}
!h = tensor<2x5x8xf32>
!heads = tensor<2x2x5x4xf32>
func.func @f(%ids: tensor<2x5xi64>, %table: tensor<4x8xf32>, %w: tensor<8x8xf32>, %b: tensor<8xf32>)
    -> (!heads, tensor<2x5xi64>) {
  %x = gk.gather %table, %ids axis 0 : tensor<4x8xf32>, tensor<2x5xi64> -> !h
  %dense = gk.dense %x, %w, %b transpose_rhs : !h, tensor<8x8xf32>, tensor<8xf32> -> !h
  %gelu = gk.gelu %dense : !h
  %y, %mean, %variance = gk.layer_norm %gelu, %b, %b axis 2 epsilon 1.0e-5
      : !h, tensor<8xf32>, tensor<8xf32> -> !h, tensor<2x5x1xf32>, tensor<2x5x1xf32>
  %q = gk.reshape %y : !h -> !heads
  %z = gk.attention %q, %q, %q causal : !heads, !heads, !heads -> !heads
  %best, %value = gk.arg_reduce max %dense axis -1 : !h -> tensor<2x5xi64>, tensor<2x5xf32>
  return %z, %best : !heads, tensor<2x5xi64>
}

//--- edges.mlir
// Where TOSA's op of the same name means something else, or nothing.
// REDEFINE: %{name} = edges
// RUN: %{same}
!f = tensor<200xf32>
!i = tensor<200xi32>
!b = tensor<200xi1>
func.func @f(%x: !f, %y: !f, %n: tensor<8x8xi32>, %d: tensor<8x8xi32>, %i: !i, %p: !b)
    -> (!i, !b, !f, !b, !b, !b, !f, !f, tensor<8x8xi32>, !b) {
  %0 = gk.cast %x : !f -> !i
  %1 = gk.cast %x : !f -> !b
  %2 = gk.cast %p : !b -> !f
  %3 = gk.compare le %x, %y : !f
  %4 = gk.compare ne %x, %y : !f
  %5 = gk.compare eq %p, %3 : !b
  %6 = gk.relu %x : !f
  %7 = gk.gather %x, %i axis 0 : !f, !i -> !f
  %8 = gk.div %n, %d : tensor<8x8xi32>
  %9 = gk.gather %p, %i axis 0 : !b, !i -> !b
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : !i, !b, !f, !b, !b, !b, !f, !f, tensor<8x8xi32>, !b
}

//--- scatter.mlir
// Indices repeat and leave the tensor, which TOSA's own scatter forbids.
// REDEFINE: %{name} = scatter
// RUN: %{same}
!x = tensor<4x3xf32>
!ids = tensor<9xi32>
!rows = tensor<9x3xf32>
func.func @f(%x: !x, %ids: !ids, %rows: !rows) -> (!x, !x, !x) {
  %0 = gk.scatter %x, %ids, %rows : !x, !ids, !rows
  %1 = gk.scatter sum %x, %ids, %rows : !x, !ids, !rows
  %2 = gk.scatter min %x, %ids, %rows : !x, !ids, !rows
  return %0, %1, %2 : !x, !x, !x
}

//--- spellings.mlir
// What takes several of TOSA's ops: a pad of many axes, and unsigned numbers.
// REDEFINE: %{name} = spellings
// REDEFINE: %{validate} = --tosa-validate
// RUN: %{same}
!u = tensor<200xui8>
!padded = tensor<3x4x2x5x4xf32>
func.func @f(%x: tensor<2x2x2x3x2xf32>, %u: !u, %f: tensor<200xf32>, %i: tensor<200xi32>)
    -> (!padded, tensor<200xf32>, !u, !u) {
  %one = gk.constant dense<1.0> : tensor<f32>
  %0 = gk.pad %x with %one low [1, 0, 0, 2, 1] high [0, 2, 0, 0, 1]
      : tensor<2x2x2x3x2xf32>, tensor<f32> -> !padded
  %1 = gk.cast %u : !u -> tensor<200xf32>
  %2 = gk.cast %f : tensor<200xf32> -> !u
  %3 = gk.cast %i : tensor<200xi32> -> !u
  return %0, %1, %2, %3 : !padded, tensor<200xf32>, !u, !u
}

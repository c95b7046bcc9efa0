// Convolutions, pools, slices, gathers and argmaxes give what stock MLIR computes from them.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{name} =
// DEFINE: %{same} = gk-opt %{name}.mlir --convert-linalg-to-gk -o gk.mlir \
// DEFINE:   && %python %S/Inputs/same-values.py %{name}.mlir gk.mlir

//--- tosa.mlir
// RUN: mlir-opt tosa.mlir -o lowered.mlir --pass-pipeline='builtin.module(func.func( \
// RUN:   tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith, tosa-to-tensor, canonicalize))'
// REDEFINE: %{name} = lowered
// RUN: %{same} 2
!zero = tensor<1xf32>
!image = tensor<?x8x8x4xf32>
!half = tensor<?x4x4x4xf32>
func.func @f(%x: !image, %w: tensor<4x3x3x4xf32>, %d: tensor<3x3x4x1xf32>, %b: tensor<4xf32>)
    -> (!half, !half, tensor<?x8x4xi32>, tensor<?x8x4xf32>, tensor<?x8x16x4xf32>) {
  %z = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %c = tosa.conv2d %x, %w, %b, %z, %z {pad = array<i64: 1, 1, 2, 2>, stride = array<i64: 1, 1>,
      dilation = array<i64: 1, 2>, acc_type = f32}
      : (!image, tensor<4x3x3x4xf32>, tensor<4xf32>, !zero, !zero) -> !image
  %e = tosa.depthwise_conv2d %x, %d, %b, %z, %z {pad = array<i64: 1, 1, 1, 1>,
      stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32}
      : (!image, tensor<3x3x4x1xf32>, tensor<4xf32>, !zero, !zero) -> !image
  %max = tosa.max_pool2d %c {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>} : (!image) -> !half
  %mean = tosa.avg_pool2d %e, %z, %z {kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>,
      pad = array<i64: 1, 0, 1, 0>, acc_type = f32} : (!image, !zero, !zero) -> !half
  %places = tosa.argmax %x {axis = 1 : i32} : (!image) -> tensor<?x8x4xi32>
  %rows = tosa.const_shape {values = dense<[-1, 64, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %table = tosa.reshape %x, %rows : (!image, !tosa.shape<3>) -> tensor<?x64x4xf32>
  %ids = tosa.argmax %places {axis = 2 : i32} : (tensor<?x8x4xi32>) -> tensor<?x8xi32>
  %picked = tosa.gather %table, %ids : (tensor<?x64x4xf32>, tensor<?x8xi32>) -> tensor<?x8x4xf32>
  %back = tosa.reverse %x {axis = 0 : i32} : (!image) -> !image
  %both = tosa.concat %x, %back {axis = 2 : i32} : (!image, !image) -> tensor<?x8x16x4xf32>
  return %max, %mean, %places, %picked, %both
      : !half, !half, tensor<?x8x4xi32>, tensor<?x8x4xf32>, tensor<?x8x16x4xf32>
}

//--- windows.mlir
// REDEFINE: %{name} = windows
// RUN: %{same} 9 3 3 3
!grouped = tensor<1x2x3x2x?xf32>
!sums = tensor<1x2x2x2xi32>
func.func @f(%x: tensor<1x2x2x4x?xf32>, %w: tensor<2x3x2x2x3xf32>, %y: !grouped,
             %q: tensor<1x4x4x3xi8>, %k: tensor<2x2x3x2xi8>, %sums: !sums,
             %line: tensor<9xf32>, %taps: tensor<?xf32>, %few: tensor<?xf32>)
    -> (!grouped, !sums, tensor<?xf32>) {
  %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<2> : tensor<2xi64>}
      ins(%x, %w : tensor<1x2x2x4x?xf32>, tensor<2x3x2x2x3xf32>) outs(%y : !grouped) -> !grouped
  %three = arith.constant 3 : i32
  %1 = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<2> : tensor<2xi64>}
      ins(%q, %k, %three, %three : tensor<1x4x4x3xi8>, tensor<2x2x3x2xi8>, i32, i32)
      outs(%sums : !sums) -> !sums
  %2 = linalg.conv_1d ins(%line, %taps : tensor<9xf32>, tensor<?xf32>) outs(%few : tensor<?xf32>)
      -> tensor<?xf32>
  return %0, %1, %2 : !grouped, !sums, tensor<?xf32>
}

//--- slices.mlir
// REDEFINE: %{name} = slices
// RUN: %{same} 7 2
!x = tensor<?x6xf32>
!u = tensor<?x3xf32>
!v = tensor<3xf32>
func.func @f(%x: !x, %u: !u, %flag: tensor<i1>) -> (!u, !v, !x, !x, !x, !x, !x, !x, !v) {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %rows = tensor.dim %x, %c0 : !x
  %n = tensor.dim %u, %c0 : !u
  %bit = tensor.extract %flag[] : tensor<i1>
  %shift = arith.index_castui %bit : i1 to index
  %at = affine.apply affine_map<(i) -> (i * 2 + 1)>(%shift)
  %0 = tensor.extract_slice %x[%n, 1] [%n, 3] [2, 2] : !x to !u
  %1 = tensor.extract_slice %x[%at, %shift] [1, 3] [1, 1] : !x to !v
  %2 = tensor.insert_slice %u into %x[%n, 2] [%n, 3] [1, 1] : !u into !x
  %3 = tensor.insert_slice %u into %x[%at, 1] [%n, 3] [1, 2] : !u into !x
  %halves = tensor.splat %half[%rows] : !x
  %4 = tensor.insert_slice %u into %halves[1, 0] [%n, 3] [3, 2] : !u into !x
  %5 = tensor.pad %u low[%n, 1] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %half : f32
  } : !u to !x
  %6 = tensor.concat dim(0) %x, %5 : (!x, !x) -> !x
  // A concat as StableHLO writes it, around a read that is only safe where it is taken.
  %empty = tensor.empty(%rows) : !x
  %7 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]} outs(%empty : !x) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %is_first = arith.cmpi ult, %i, %n : index
    %a = scf.if %is_first -> f32 {
      %is_inside = arith.cmpi sge, %j, %n : index
      %b = scf.if %is_inside -> f32 {
        %k = arith.subi %j, %n : index
        %c = tensor.extract %x[%i, %k] : !x
        scf.yield %c : f32
      } else {
        scf.yield %half : f32
      }
      scf.yield %b : f32
    } else {
      %k = arith.subi %i, %n : index
      %b = tensor.extract %x[%k, %j] : !x
      scf.yield %b : f32
    }
    linalg.yield %a : f32
  } -> !x
  %8 = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> (i + 1, (i + 5) mod 6)>, affine_map<(i) -> (i)>]}
      ins(%x : !x) outs(%1 : !v) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  } -> !v
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !u, !v, !x, !x, !x, !x, !x, !x, !v
}

//--- searches.mlir
// Each producer's argmax has its own rule for ties and NaN.
// REDEFINE: %{name} = searches
// RUN: %{same}
#both = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
#search = {indexing_maps = [#both, #rows, #rows], iterator_types = ["parallel", "reduction"]}
!x = tensor<300x3xf32>
!best = tensor<300xf32>
!at = tensor<300xi32>
func.func @f(%flat: tensor<900xf32>, %start: !best) -> (!at, !best, !at, !best, !at, !best, !at, !best) {
  %x = tensor.expand_shape %flat [[0, 1]] output_shape [300, 3] : tensor<900xf32> into !x
  %zeros = arith.constant dense<0> : !at
  %nowhere = arith.constant dense<-1> : !at
  %none = arith.constant -1 : i32
  %empty = tensor.empty() : tensor<300x3xi32>
  %places = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}
      outs(%empty : tensor<300x3xi32>) {
  ^bb0(%old: i32):
    %j = linalg.index 1 : index
    %place = arith.index_cast %j : index to i32
    linalg.yield %place : i32
  } -> tensor<300x3xi32>
  %stablehlo:2 = linalg.generic {indexing_maps = [#both, #both, #rows, #rows],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %places : !x, tensor<300x3xi32>) outs(%start, %zeros : !best, !at) {
  ^bb0(%a: f32, %place: i32, %best: f32, %at: i32):
    %beats = arith.cmpf olt, %best, %a : f32
    %is_nan = arith.cmpf une, %best, %best : f32
    %keeps = arith.ori %beats, %is_nan : i1
    %ties = arith.cmpf oeq, %best, %a : f32
    %is_earlier = arith.cmpi slt, %at, %place : i32
    %wins_tie = arith.andi %ties, %is_earlier : i1
    %stays = arith.ori %keeps, %wins_tie : i1
    %0 = arith.select %keeps, %best, %a : f32
    %1 = arith.select %stays, %at, %place : i32
    linalg.yield %0, %1 : f32, i32
  } -> (!best, !at)
  %torch:2 = linalg.generic #search ins(%x : !x) outs(%start, %zeros : !best, !at) {
  ^bb0(%a: f32, %best: f32, %at: i32):
    %j = linalg.index 1 : index
    %place = arith.index_cast %j : index to i32
    %0 = arith.maximumf %a, %best : f32
    %beats = arith.cmpf ogt, %a, %best : f32
    %1 = arith.select %beats, %place, %at : i32
    linalg.yield %0, %1 : f32, i32
  } -> (!best, !at)
  %last:2 = linalg.generic #search ins(%x : !x) outs(%nowhere, %start : !at, !best) {
  ^bb0(%a: f32, %at: i32, %best: f32):
    %j = linalg.index 1 : index
    %place = arith.index_cast %j : index to i32
    %beats = arith.cmpf oge, %a, %best : f32
    %0 = arith.select %beats, %place, %at : i32
    %1 = arith.select %beats, %a, %best : f32
    linalg.yield %0, %1 : i32, f32
  } -> (!at, !best)
  %unstarted:2 = linalg.generic #search ins(%x : !x) outs(%nowhere, %start : !at, !best) {
  ^bb0(%a: f32, %at: i32, %best: f32):
    %j = linalg.index 1 : index
    %place = arith.index_cast %j : index to i32
    %beats = arith.cmpf oge, %a, %best : f32
    %is_first = arith.cmpi eq, %at, %none : i32
    %takes = arith.ori %beats, %is_first : i1
    %0 = arith.select %takes, %place, %at : i32
    %1 = arith.select %takes, %a, %best : f32
    linalg.yield %0, %1 : i32, f32
  } -> (!at, !best)
  return %stablehlo#1, %stablehlo#0, %torch#1, %torch#0, %last#0, %last#1, %unstarted#0,
      %unstarted#1 : !at, !best, !at, !best, !at, !best, !at, !best
}

//--- angles.mlir
// REDEFINE: %{name} = angles
// RUN: %{same}
!v = tensor<900xf32>
func.func @f(%y: !v, %x: !v) -> !v {
  %angle = linalg.map {math.atan2} ins(%y, %x : !v, !v) outs(%x : !v)
  return %angle : !v
}

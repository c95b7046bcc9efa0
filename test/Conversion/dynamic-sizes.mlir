// What TOSA and torch-mlir emit for dynamic sizes converts whole, and keeps its values.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{passes} = tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith, tosa-to-tensor
// DEFINE: %{convert} = gk-opt linalg.mlir --convert-linalg-to-gk -o gk.mlir
// DEFINE: %{same} = %python %S/Inputs/same-values.py linalg.mlir gk.mlir
// DEFINE: %{one-kernel} = gk-opt gk.mlir --gk-expand --gk-fuse | grep gk.kernel | count 1

//--- softmax.mlir
// RUN: mlir-opt softmax.mlir -o linalg.mlir \
// RUN:   --pass-pipeline='builtin.module(func.func(%{passes}, canonicalize, cse))'
// RUN: %{convert} && %{one-kernel} && %{same} 3 5
!x = tensor<?x?xf32>
!column = tensor<?x1xf32>
func.func @f(%x: !x) -> !x {
  %highest = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %highest : (!x, !column) -> !x
  %weights = tosa.exp %shifted : (!x) -> !x
  %total = tosa.reduce_sum %weights {axis = 1 : i32} : (!x) -> !column
  %scale = tosa.reciprocal %total : (!column) -> !column
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %weights, %scale, %shift : (!x, !column, tensor<1xi8>) -> !x
  return %y : !x
}

//--- broadcasts.mlir
// RUN: mlir-opt broadcasts.mlir -o linalg.mlir \
// RUN:   --pass-pipeline='builtin.module(func.func(%{passes}))'
// RUN: %{convert} && %{same} 2 1 1 5 5 2 && %{same} 1 5 1 5 1 1
!x = tensor<?x?xf32>
!pair = tensor<2x?xf32>
!column = tensor<?x1xf32>
func.func @f(%x: !x, %y: !x, %pair: !pair, %column: !column) -> (!x, !pair) {
  %sum = tosa.add %x, %y : (!x, !x) -> !x
  %above = tosa.greater %y, %column : (!x, !column) -> tensor<?x?xi1>
  %chosen = tosa.select %above, %sum, %column : (tensor<?x?xi1>, !x, !column) -> !x
  %difference = tosa.sub %sum, %pair : (!x, !pair) -> !pair
  return %chosen, %difference : !x, !pair
}

//--- torch.mlir
// A maximum whose place nothing reads, a broadcast by indexing, and assertions.
// RUN: cp torch.mlir linalg.mlir && %{convert} && %{same} 3 1 3 && %{same} 3 3 3
#both = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
!x = tensor<?x8xf32>
func.func @f(%x: !x, %column: tensor<?x1xf32>, %y: !x) -> (tensor<?xf32>, !x) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %lowest = arith.constant 0xFF800000 : f32
  %n = tensor.dim %x, %c0 : !x
  %values = tensor.empty(%n) : tensor<?xf32>
  %start = linalg.fill ins(%lowest : f32) outs(%values : tensor<?xf32>) -> tensor<?xf32>
  %places = tensor.empty(%n) : tensor<?xi64>
  %highest:2 = linalg.generic {indexing_maps = [#both, #rows, #rows],
                               iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%start, %places : tensor<?xf32>, tensor<?xi64>) {
  ^bb0(%a: f32, %best: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %a, %best : f32
    %wins = arith.cmpf ogt, %a, %best : f32
    %winner = arith.select %wins, %here, %place : i64
    linalg.yield %larger, %winner : f32, i64
  } -> (tensor<?xf32>, tensor<?xi64>)

  %count = arith.index_cast %n : index to i64
  %is_size = arith.cmpi sge, %count, %zero : i64
  cf.assert %is_size, "negative size"
  %m = tensor.dim %y, %c0 : !x
  %agree = arith.cmpi eq, %n, %m : index
  cf.assert %agree, "sizes differ"
  %rows = tensor.dim %column, %c0 : tensor<?x1xf32>
  %empty = tensor.empty(%n) : !x
  %sum = linalg.generic {indexing_maps = [#both, #both], iterator_types = ["parallel", "parallel"]}
      ins(%y : !x) outs(%empty : !x) {
  ^bb0(%a: f32, %old: f32):
    %i = linalg.index 0 : index
    %repeats = arith.cmpi eq, %rows, %c1 : index
    %row = arith.select %repeats, %c0, %i : index
    %b = tensor.extract %column[%row, %c0] : tensor<?x1xf32>
    %c = arith.addf %a, %b : f32
    linalg.yield %c : f32
  } -> !x
  return %highest#0, %sum : tensor<?xf32>, !x
}

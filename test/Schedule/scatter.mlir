// RUN: gk-opt %s --gk-expand --gk-fuse --gk-schedule="cpu=haswell triple=x86_64-linux-gnu" \
// RUN:   | FileCheck %s

// CHECK-LABEL: @copy_comes_first
// CHECK: [#gk.map<{{[^>]*}}>, #gk.scatter<lanes = 32, parts = 64, wide_rows = none>]
func.func @copy_comes_first(%x: tensor<9xi32>, %ids: tensor<99xi32>, %u: tensor<99xi32>)
    -> tensor<9xi32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<9xi32>, tensor<99xi32>, tensor<99xi32>
  return %y : tensor<9xi32>
}

// CHECK-LABEL: @extremes_are_exact
// CHECK: wide_rows = none>]
func.func @extremes_are_exact(%x: tensor<?xf32>, %ids: tensor<?xi32>, %u: tensor<?xf32>)
    -> tensor<?xf32> {
  %y = gk.scatter max %x, %ids, %u : tensor<?xf32>, tensor<?xi32>, tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @few_updates
// CHECK: wide_rows = none>]
func.func @few_updates(%x: tensor<9xf32>, %ids: tensor<32xi32>, %u: tensor<32xf32>)
    -> tensor<9xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<9xf32>, tensor<32xi32>, tensor<32xf32>
  return %y : tensor<9xf32>
}

// CHECK-LABEL: @small_target
// CHECK: wide_rows = all>]
func.func @small_target(%x: tensor<33xf32>, %ids: tensor<33xi32>, %u: tensor<33xf32>)
    -> tensor<33xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<33xf32>, tensor<33xi32>, tensor<33xf32>
  return %y : tensor<33xf32>
}

// CHECK-LABEL: @large_target
// CHECK: wide_rows = crowded>]
func.func @large_target(%x: tensor<34xf32>, %ids: tensor<33xi32>, %u: tensor<33xf32>)
    -> tensor<34xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<34xf32>, tensor<33xi32>, tensor<33xf32>
  return %y : tensor<34xf32>
}

// CHECK-LABEL: @two_halves
// CHECK: wide_rows = crowded>]
func.func @two_halves(%x: tensor<99xf16>, %ids: tensor<2xi32>, %u: tensor<2xf16>)
    -> tensor<99xf16> {
  %y = gk.scatter sum %x, %ids, %u : tensor<99xf16>, tensor<2xi32>, tensor<2xf16>
  return %y : tensor<99xf16>
}

// CHECK-LABEL: @versions
// CHECK:      #gk.versions<
// CHECK-NEXT:   when updates_per_4_rows in [4, inf] use #gk.scatter<{{[^>]*}}wide_rows = all>,
// CHECK-NEXT:   otherwise #gk.scatter<{{[^>]*}}wide_rows = crowded>>
func.func @versions(%x: tensor<?xf32>, %ids: tensor<?xi32>, %u: tensor<?xf32>)
    -> tensor<?xf32> {
  %y = gk.scatter sum %x, %ids, %u : tensor<?xf32>, tensor<?xi32>, tensor<?xf32>
  return %y : tensor<?xf32>
}

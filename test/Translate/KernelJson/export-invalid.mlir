// RUN: not gk-translate --export-kernel-json --split-input-file %s 2>&1 | FileCheck %s

// CHECK: error: a kernel is one function, but the module has 0
module {}

// -----

// CHECK: error: kernel JSON has no type 'index'
func.func @size(%n: index) -> index {
  return %n : index
}

// -----

// CHECK: error: cannot export 'gk.broadcast_to': it has a computed size, which no earlier tensor has
func.func @computed_size(%x: tensor<?xf32>, %value: tensor<f32>) -> tensor<?xf32> {
  %n = gk.dim %x axis 0 : tensor<?xf32>
  %twice = arith.addi %n, %n : index
  %y = gk.broadcast_to %value sizes(%twice) : tensor<f32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// CHECK: error: cannot expand 'Swirl' for target 'kernel JSON': JSON cannot hold its attribute 'kind'
func.func @type_attribute(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.opaque "Swirl"(%x) with {kind = f32} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK: error: cannot expand 'gk.slice' for target 'kernel JSON': its bounds are known only at run time
func.func @dynamic_start(%x: tensor<8xf32>, %at: tensor<1xi64>) -> tensor<2xf32> {
  %start = gk.read_size %at at 0 : tensor<1xi64>
  %y = gk.slice %x starts [%start] steps [1] : tensor<8xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// RUN: gk-opt %s --gk-expand=target=npu-v1 --canonicalize | FileCheck %s --check-prefixes=CHECK,V1
// RUN: gk-opt %s --gk-expand=target=npu-v2 --canonicalize | FileCheck %s --check-prefixes=CHECK,V2
// RUN: gk-opt %s --gk-expand=target=npu-v1 --gk-expand | FileCheck %s --check-prefix=CPU
// RUN: gk-opt %s --gk-expand=target=npu-v1 --gk-expand --gk-fuse | FileCheck %s --check-prefix=FUSED

// CHECK-LABEL: @main_unit
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<1xui8>
func.func @main_unit(%x: tensor<1xui8>) -> tensor<4xui8> {
  %y = gk.expand %x shape [4] : tensor<1xui8> -> tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @bf16_came_with_v2
// V1-NEXT:       gk.expand %arg0 shape [4] {gk.fallback}
// V2-NEXT:       gk.broadcast_to %arg0 : tensor<1xbf16>
// CPU-LABEL:   @bf16_came_with_v2
// CPU-NEXT:      gk.broadcast_to %arg0 {gk.fallback}
func.func @bf16_came_with_v2(%x: tensor<1xbf16>) -> tensor<4xbf16> {
  %y = gk.expand %x shape [4] : tensor<1xbf16> -> tensor<4xbf16>
  return %y : tensor<4xbf16>
}

// CHECK-LABEL: @primitives_fall_back_one_by_one
// CHECK-NEXT:    gk.rsqrt %arg0 {gk.fallback}
// CHECK-NEXT:    gk.cast %{{.+}} {gk.fallback}
// CHECK-NEXT:    gk.exp %{{.+}} : tensor<4xf32>
func.func @primitives_fall_back_one_by_one(%x: tensor<4xf64>) -> tensor<4xf32> {
  %a = gk.rsqrt %x : tensor<4xf64>
  %b = gk.cast %a : tensor<4xf64> -> tensor<4xf32>
  %y = gk.exp %b : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @a_fallback_of_several_ops_stays_apart
// CHECK-NEXT:    gk.neg %arg0 {gk.fallback}
// CPU-LABEL:   @a_fallback_of_several_ops_stays_apart
// CPU-NEXT:      gk.as_real
// CPU-NEXT:      gk.neg
// CPU-NEXT:      gk.as_complex %{{.+}} {gk.boundary, gk.fallback_part}
func.func @a_fallback_of_several_ops_stays_apart(%z: tensor<4xcomplex<f64>>)
    -> tensor<4xcomplex<f64>> {
  %y = gk.neg %z : tensor<4xcomplex<f64>>
  return %y : tensor<4xcomplex<f64>>
}

// FUSED-LABEL: @nor_does_it_share_a_read_with_the_target
// FUSED-COUNT-2: gk.kernel({{.*}}gk.fallback}
// FUSED:         gk.kernel(%arg0) :
// FUSED-NOT:     gk.kernel
func.func @nor_does_it_share_a_read_with_the_target(%x: tensor<4x8xf32>, %gamma: tensor<8xbf16>)
    -> (tensor<4x8xf32>, tensor<4x8xf32>) {
  %y, %rstd = gk.rms_norm %x, %gamma axis 1 epsilon 1.0e-6
      : tensor<4x8xf32>, tensor<8xbf16> -> tensor<4x8xf32>, tensor<4x1xf32>
  %z = gk.neg %x : tensor<4x8xf32>
  return %y, %z : tensor<4x8xf32>, tensor<4x8xf32>
}

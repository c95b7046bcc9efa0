// Only a target that names gk.convolve gets it. Others get what `gk.conv` gives without it.

// RUN: gk-opt %s --gk-expand="target=tile-only" | FileCheck %s --implicit-check-not=gk.convolve
// RUN: gk-opt %s --gk-expand="target=tile-only force=gk.conv:windows" -o %t.windows
// RUN: gk-opt %s --gk-expand="target=tile-only" | diff -u %t.windows -
// RUN: gk-opt %s --gk-expand="target=tile-only only=gk.conv" | not grep gk.convolve
// RUN: gk-opt %s --gk-expand | gk-opt --gk-expand="target=tile-only" | not grep gk.convolve
// RUN: echo '{"version": 1, "ops": {"primitives": true, "gk.convolve": true}}' > %t.json
// RUN: gk-opt %s --gk-expand=target=%t.json | FileCheck %s --check-prefix=NAMED

// CHECK-LABEL: func.func @product_with_a_view
// CHECK: %[[PADDED:.+]] = gk.pad
// CHECK-NEXT: %[[ROWS:.+]] = gk.windows %[[PADDED]] axis 2 size 3 stride 2
// CHECK-NEXT: %[[WINDOWS:.+]] = gk.windows %[[ROWS]] axis 4 size 3 stride 2
// CHECK-NEXT: %[[ORDERED:.+]] = gk.transpose %[[WINDOWS]]
// CHECK-NEXT: %[[PATCHES:.+]] = gk.reshape %[[ORDERED]]
// CHECK: gk.matmul %{{.+}}, %[[PATCHES]] : tensor<1x1x16x27xf16>, tensor<1x1x27x16xf16> -> tensor<1x1x16x16xf32>
// NAMED-LABEL: func.func @product_with_a_view
// NAMED: gk.convolve
func.func @product_with_a_view(%x: tensor<1x3x8x8xf16>, %w: tensor<16x3x3x3xf16>)
    -> tensor<1x16x4x4xf16> {
  %y = gk.conv %x, %w strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      : tensor<1x3x8x8xf16>, tensor<16x3x3x3xf16> -> tensor<1x16x4x4xf16>
  return %y : tensor<1x16x4x4xf16>
}

// NAMED-LABEL: func.func @groups_of_a_dynamic_filter
// NAMED-NOT: gk.convolve
// NAMED: gk.matmul
func.func @groups_of_a_dynamic_filter(%x: tensor<1x4x8xf32>, %w: tensor<?x2x3xf32>) -> tensor<1x?x6xf32> {
  %y = gk.conv %x, %w strides [1] dilations [1] low [0] high [0] groups 2
      : tensor<1x4x8xf32>, tensor<?x2x3xf32> -> tensor<1x?x6xf32>
  return %y : tensor<1x?x6xf32>
}

// RUN: gk-opt %s --verify-roundtrip --gk-expand | FileCheck %s

// CHECK-LABEL: @last_axis_appends_a_unit_size
// CHECK-SAME:    (%[[X:.+]]: tensor<4x8xf32>)
// CHECK-NEXT:    %[[Y:.+]] = gk.reshape %[[X]] : tensor<4x8xf32> -> tensor<4x8x1xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @last_axis_appends_a_unit_size(%x: tensor<4x8xf32>) -> tensor<4x8x1xf32> {
  %y = gk.expand_dims %x axis -1 : tensor<4x8xf32> -> tensor<4x8x1xf32>
  return %y : tensor<4x8x1xf32>
}

// CHECK-LABEL: @axes_are_inserted_one_after_another
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<1x2x3x1xf32>
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<2x1x1x3xf32>
func.func @axes_are_inserted_one_after_another(%x: tensor<2x3xf32>)
    -> (tensor<1x2x3x1xf32>, tensor<2x1x1x3xf32>) {
  %y = gk.expand_dims %x axis [2, 0] : tensor<2x3xf32> -> tensor<1x2x3x1xf32>
  %z = gk.expand_dims %x axis [1, -3] : tensor<2x3xf32> -> tensor<2x1x1x3xf32>
  return %y, %z : tensor<1x2x3x1xf32>, tensor<2x1x1x3xf32>
}

// CHECK-LABEL: @dynamic_sizes_carry_over
// CHECK-NEXT:    %[[N:.+]] = gk.dim %{{.+}} axis 0
// CHECK-NEXT:    gk.reshape %{{.+}} sizes(%[[N]]) : tensor<?x3xf32> -> tensor<1x?x3xf32>
func.func @dynamic_sizes_carry_over(%x: tensor<?x3xf32>) -> tensor<1x?x3xf32> {
  %y = gk.expand_dims %x axis -3 : tensor<?x3xf32> -> tensor<1x?x3xf32>
  return %y : tensor<1x?x3xf32>
}

// CHECK-LABEL: @squeeze_ignores_other_sizes
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<1x3xf32>
func.func @squeeze_ignores_other_sizes(%x: tensor<1x3x1xf32>) -> tensor<1x3xf32> {
  %y = gk.squeeze %x axis [1, -1] : tensor<1x3x1xf32> -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// CHECK-LABEL: @squeeze_without_axes_drops_every_one
// CHECK-NEXT:    %[[Y:.+]] = gk.reshape {{.*}} -> tensor<0xf32>
// CHECK-NEXT:    return %[[Y]], %[[Y]]
func.func @squeeze_without_axes_drops_every_one(%x: tensor<1x0x1xf32>)
    -> (tensor<0xf32>, tensor<0xf32>) {
  %y = gk.squeeze %x : tensor<1x0x1xf32> -> tensor<0xf32>
  %z = gk.squeeze %x axis [] : tensor<1x0x1xf32> -> tensor<0xf32>
  return %y, %z : tensor<0xf32>, tensor<0xf32>
}

// CHECK-LABEL: @squeeze_of_nothing_is_the_input
// CHECK-NEXT:    return %arg0
func.func @squeeze_of_nothing_is_the_input(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = gk.squeeze %x axis 0 : tensor<2x3xf32> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @result_type_decides_a_dynamic_squeeze
// CHECK:         gk.reshape %arg0 : tensor<?x3x1xf32> -> tensor<3xf32>
// CHECK:         gk.reshape %arg0 sizes(%{{.+}}) : tensor<?x3x1xf32> -> tensor<?x3xf32>
func.func @result_type_decides_a_dynamic_squeeze(%x: tensor<?x3x1xf32>)
    -> (tensor<3xf32>, tensor<?x3xf32>) {
  %y = gk.squeeze %x : tensor<?x3x1xf32> -> tensor<3xf32>
  %z = gk.squeeze %x : tensor<?x3x1xf32> -> tensor<?x3xf32>
  return %y, %z : tensor<3xf32>, tensor<?x3xf32>
}

// CHECK-LABEL: @minus_one_keeps_a_size
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<2x1xf32> -> tensor<0x2x3xf32>
func.func @minus_one_keeps_a_size(%x: tensor<2x1xf32>) -> tensor<0x2x3xf32> {
  %y = gk.expand %x shape [0, -1, 3] : tensor<2x1xf32> -> tensor<0x2x3xf32>
  return %y : tensor<0x2x3xf32>
}

// CHECK-LABEL: @nothing_repeats
// CHECK-NEXT:    gk.reshape %arg0 : tensor<2x3xf32> -> tensor<1x1x2x3xf32>
func.func @nothing_repeats(%x: tensor<2x3xf32>) -> tensor<1x1x2x3xf32> {
  %y = gk.expand %x shape [1, 1, 2, 3] : tensor<2x3xf32> -> tensor<1x1x2x3xf32>
  return %y : tensor<1x1x2x3xf32>
}

// CHECK-LABEL: @shape_known_at_run_time
// CHECK-DAG:     %[[ROWS:.+]] = gk.read_size %arg1 at 0
// CHECK-DAG:     %[[ASKED:.+]] = gk.read_size %arg1 at 1
// CHECK:         %[[COLUMNS:.+]] = arith.select %{{.+}}, %c1, %[[ASKED]]
// CHECK:         gk.broadcast_to %arg0 sizes(%[[ROWS]], %[[COLUMNS]])
func.func @shape_known_at_run_time(%x: tensor<1xf32>, %shape: tensor<2xi64>) -> tensor<?x?xf32> {
  %y = gk.expand %x, %shape : tensor<1xf32>, tensor<2xi64> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @declared_size_is_checked_at_run_time
// CHECK:         %[[N:.+]] = gk.same_size %{{.+}}, %c5 of "gk.expand"
// CHECK:         gk.broadcast_to %arg0 sizes(%[[N]])
func.func @declared_size_is_checked_at_run_time(%x: tensor<f32>, %shape: tensor<1xi64>)
    -> tensor<5xf32> {
  %y = gk.expand %x, %shape : tensor<f32>, tensor<1xi64> -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @constant_shape_tensor
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<2x1xf32> -> tensor<2x3xf32>
func.func @constant_shape_tensor(%x: tensor<2x1xf32>) -> tensor<2x3xf32> {
  %shape = gk.constant dense<[-1, 3]> : tensor<2xi64>
  %y = gk.expand %x, %shape : tensor<2x1xf32>, tensor<2xi64> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @expand_as_reads_only_the_shape
// CHECK-NEXT:    %[[N:.+]] = gk.dim %arg1 axis 0
// CHECK-NEXT:    gk.broadcast_to %arg0 sizes(%[[N]]) : tensor<3xf32> -> tensor<?x3xf32>
// CHECK-NEXT:    gk.broadcast_to %arg0 : tensor<3xf32> -> tensor<2x3xf32>
func.func @expand_as_reads_only_the_shape(%x: tensor<3xf32>, %other: tensor<?x3xi8>)
    -> (tensor<?x3xf32>, tensor<2x3xf32>) {
  %y = gk.expand_as %x, %other : tensor<3xf32>, tensor<?x3xi8> -> tensor<?x3xf32>
  %z = gk.expand_as %x target_shape [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  return %y, %z : tensor<?x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @declared_type_may_know_less
// CHECK:         gk.reshape %{{.+}} sizes(%c4) : {{.*}} -> tensor<?x1xf32>
func.func @declared_type_may_know_less(%x: tensor<4xf32>) -> tensor<?x1xf32> {
  %y = gk.expand_dims %x axis 1 : tensor<4xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

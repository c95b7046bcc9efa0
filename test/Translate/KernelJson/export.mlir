// RUN: gk-translate --export-kernel-json --split-input-file %s | FileCheck %s
// RUN: gk-translate --export-kernel-json --split-input-file %s \
// RUN:   | gk-translate --import-kernel-json --split-input-file | FileCheck %s --check-prefix=BACK

// CHECK-LABEL: "op":"elementwise_ops_broadcast_by_themselves"
// CHECK:      "op_desc"
// CHECK-NEXT: "shape":[4,8],"tensor_name":"x"{{.*}}"shape":[8],"tensor_name":"arg1"{{.*}}"name":"Add"
// CHECK-NEXT: "shape":[1],{{.*}}"value":"-inf"{{.*}}"name":"Maximum"{{.*}}"tensor_name":"y"
// CHECK-NEXT: "output_desc"
// BACK-LABEL: module @elementwise_ops_broadcast_by_themselves
// BACK:       dense<0xFF800000>
func.func @elementwise_ops_broadcast_by_themselves(%x: tensor<4x8xf32> {gk.name = "x"},
    %bias: tensor<8xf32>) -> (tensor<4x8xf32> {gk.name = "y"}) {
  %wide = gk.broadcast_to %bias : tensor<8xf32> -> tensor<4x8xf32>
  %sum = gk.add %x, %wide : tensor<4x8xf32>
  %lowest = gk.constant dense<0xFF800000> : tensor<4x8xf32>
  %y = gk.max %sum, %lowest : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: "op":"a_broadcast_that_gives_the_shape_stays"
// CHECK:      "name":"BroadcastTo"
// CHECK-NEXT: "name":"Exp"
// BACK-LABEL: module @a_broadcast_that_gives_the_shape_stays
func.func @a_broadcast_that_gives_the_shape_stays(%x: tensor<8xf32>) -> tensor<4x8xf32> {
  %wide = gk.broadcast_to %x : tensor<8xf32> -> tensor<4x8xf32>
  %y = gk.exp %wide : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: "op":"composites_keep_their_names_or_expand"
// CHECK:      "name":"Softmax"
// CHECK:      "name":"ReduceSum"
// CHECK:      {"data_type":"float","name":"rate","value":1.5}{{.*}}"name":"Swirl"
// BACK-LABEL: module @composites_keep_their_names_or_expand
// BACK:       gk.opaque "Swirl"(%{{.+}}) with {rate = 1.5
func.func @composites_keep_their_names_or_expand(%x: tensor<4x8xf32>) -> tensor<4xf32> {
  %weights = gk.softmax %x axes [1] : tensor<4x8xf32>
  %mean = gk.mean %weights axes [1] : tensor<4x8xf32> -> tensor<4xf32>
  %y = gk.opaque "Swirl"(%mean) with {rate = 1.5} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// BACK-LABEL: module @a_swap_reads_the_old_values
// BACK:       return %arg1, %arg0 :
func.func @a_swap_reads_the_old_values(%a: tensor<4xf32> {gk.name = "a"},
    %b: tensor<4xf32> {gk.name = "b"}) -> (tensor<4xf32> {gk.name = "a", gk.overwrites = 0},
                                           tensor<4xf32> {gk.name = "b", gk.overwrites = 1}) {
  return %b, %a : tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: "op":"dynamic_sizes_have_symbols"
// CHECK:      "name":"BroadcastTo"{{.*}}"shape":[-1,8],"symbolic_shape":["[[N:s[0-9]+]]","8"]
// BACK-LABEL: module @dynamic_sizes_have_symbols
// BACK:       %[[N:.+]] = gk.dim %arg0 axis 0
// BACK:       gk.broadcast_to %arg1 sizes(%[[N]])
func.func @dynamic_sizes_have_symbols(%x: tensor<?xf32>, %row: tensor<8xf32>) -> tensor<?x8xf32> {
  %n = gk.dim %x axis 0 : tensor<?xf32>
  %y = gk.broadcast_to %row sizes(%n) : tensor<8xf32> -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// -----

// BACK-LABEL: module @constants_keep_every_bit
// BACK-DAG:   dense<[-0.000000e+00, 1.000000e-01, 0x7FC00000]> : tensor<3xf32>
// BACK-DAG:   dense<[18446744073709551615, 1]> : tensor<2xui64>
// BACK-DAG:   dense<[-128, 127]> : tensor<2xi8>
func.func @constants_keep_every_bit() -> (tensor<3xf32>, tensor<2xui64>, tensor<2xi8>) {
  %reals = gk.constant dense<[-0.0, 0.1, 0x7FC00000]> : tensor<3xf32>
  %wide = gk.constant dense<[18446744073709551615, 1]> : tensor<2xui64>
  %narrow = gk.constant dense<[-128, 127]> : tensor<2xi8>
  return %reals, %wide, %narrow : tensor<3xf32>, tensor<2xui64>, tensor<2xi8>
}

// -----

// CHECK-LABEL: "op":"what_the_format_lacks_is_expanded"
// CHECK-DAG:  "name":"CumSum"
// CHECK-DAG:  "name":"Gather"
// CHECK-DAG:  "name":"CImag"
// CHECK-DAG:  "name":"Complex"
// CHECK-DAG:  "name":"ReduceSum"
// BACK-LABEL: module @what_the_format_lacks_is_expanded
func.func @what_the_format_lacks_is_expanded(%x: tensor<9xf32>, %z: tensor<?xcomplex<f32>>)
    -> (tensor<2000xf32>, tensor<4x3xf32>, tensor<?x2xf32>, tensor<complex<f32>>, tensor<i64>) {
  %long = gk.iota axis 0 : tensor<2000xf32>
  %windows = gk.windows %x axis 0 size 3 stride 2 dilation 1 : tensor<9xf32> -> tensor<4x3xf32>
  %parts = gk.as_real %z : tensor<?xcomplex<f32>> -> tensor<?x2xf32>
  %i = gk.constant dense<(0.0, 1.0)> : tensor<complex<f32>>
  %n = gk.dim %z axis 0 : tensor<?xcomplex<f32>>
  %count = gk.from_size %n : tensor<i64>
  return %long, %windows, %parts, %i, %count
      : tensor<2000xf32>, tensor<4x3xf32>, tensor<?x2xf32>, tensor<complex<f32>>, tensor<i64>
}

// -----

// CHECK-LABEL: "op":"a_scatter_takes_a_column_of_indices"
// CHECK:      "name":"Reshape"{{.*}}"shape":[-1,1],"symbolic_shape":["{{s[0-9]+}}","1"]
// CHECK-NEXT: "name":"TensorScatterAdd"
// BACK-LABEL: module @a_scatter_takes_a_column_of_indices
// BACK:       gk.scatter sum
func.func @a_scatter_takes_a_column_of_indices(%x: tensor<8xf32>, %ids: tensor<?xi32>,
                                               %rows: tensor<?xf32>) -> tensor<8xf32> {
  %y = gk.scatter sum %x, %ids, %rows : tensor<8xf32>, tensor<?xi32>, tensor<?xf32>
  return %y : tensor<8xf32>
}

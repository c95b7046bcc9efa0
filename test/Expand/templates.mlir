// RUN: split-file %s %t
// RUN: gk-opt %t/graph.mlir --allow-unregistered-dialect --gk-expand=library=%t/library.mlir \
// RUN:   | FileCheck %s

//--- library.mlir
!any = tensor<*xf32>
!int = tensor<*xi64>
module attributes {gk.template_version = 1} {
  func.func @scaled(%x: !any, %y: !any, %alpha: !any {gk.attribute = "alpha"}) -> !any
      attributes {gk.expands = "my.axpy", gk.defaults = {alpha = 2}} {
    %product = gk.mul %alpha, %x : !any
    %sum = gk.add %product, %y : !any
    return %sum : !any
  }
  func.func @alone(%x: !any) -> !any attributes {gk.expands = "my.axpy", gk.widen = false} {
    %sum = gk.add %x, %x : !any
    return %sum : !any
  }
  func.func @peak(%x: !int) -> (!int, tensor<*xi1>) attributes {gk.expands = "Peak"} {
    %top = gk.reduce max %x axes [0] {gk.bind = {axes = "dim"}} : !int -> !int
    %where = gk.compare eq %x, %top : !int
    %value = gk.squeeze %top axis 0 {gk.bind = {axis = "dim"}} : !int -> !int
    return %value, %where : !int, tensor<*xi1>
  }
  func.func @gram(%x: !any) -> !any attributes {gk.expands = "Gram"} {
    %t = gk.transpose %x permutation [1, 0] : !any -> !any
    %g = gk.matmul %t, %x : !any, !any -> !any
    %y = gk.opaque "my.axpy"(%g, %g) with {alpha = 0.5} : (!any, !any) -> !any
    return %y : !any
  }
  func.func @spread(%x: !any) -> !any attributes {gk.expands = "Spread"} {
    %one = gk.constant dense<1.0> : !any
    %y, %rstd = gk.rms_norm %x, %one axis -1 epsilon 0.0 {gk.bind = {epsilon = "eps"}}
        : !any, !any -> !any, !any
    return %rstd : !any
  }
  func.func @by_adding(%x: !int, %other: !int) -> !int attributes {gk.expands = "gk.expand_as"} {
    %zero = gk.sub %other, %other : !int
    %y = gk.add %x, %zero : !int
    return %y : !int
  }
  func.func @twice(%x: !any) -> !any attributes {gk.expands = "Twice"} {
    %y = gk.opaque "my.axpy"(%x, %x) with {alpha = 0.0} {gk.bind = {alpha = "by"}}
        : (!any, !any) -> !any
    return %y : !any
  }
  func.func @digits(%x: !any) -> !any attributes {gk.expands = "Digits"} {
    %root = gk.constant dense<0.7071067811865476> : !any
    %lowest = gk.constant dense<0xFF800000> : !any
    %product = gk.mul %x, %root : !any
    %y = gk.max %product, %lowest : !any
    return %y : !any
  }
}

//--- graph.mlir
// CHECK-LABEL: @shapes_and_types_come_from_the_operands
// CHECK:         gk.constant dense<1.000000e-01> : tensor<3xf64>
// CHECK-NEXT:    gk.mul {{.*}} : tensor<3xf64>
// CHECK:         gk.broadcast_to {{.*}} -> tensor<?x3xf64>
// CHECK:         gk.add {{.*}} : tensor<?x3xf64>
func.func @shapes_and_types_come_from_the_operands(%x: tensor<3xf64>, %y: tensor<?x1xf64>)
    -> tensor<?x3xf64> {
  %z = "my.axpy"(%x, %y) {alpha = 0.1} : (tensor<3xf64>, tensor<?x1xf64>) -> tensor<?x3xf64>
  return %z : tensor<?x3xf64>
}

// CHECK-LABEL: @halves_widen_and_defaults_apply
// CHECK-NEXT:    gk.cast %arg0 : tensor<3xf16> -> tensor<3xf32>
// CHECK-NEXT:    gk.constant dense<2.0{{.*}}> : tensor<3xf32>
// CHECK:         gk.cast %{{.+}} : tensor<3xf32> -> tensor<3xf16>
func.func @halves_widen_and_defaults_apply(%x: tensor<3xf16>) -> tensor<3xf16> {
  %z = "my.axpy"(%x, %x) : (tensor<3xf16>, tensor<3xf16>) -> tensor<3xf16>
  return %z : tensor<3xf16>
}

// CHECK-LABEL: @the_operand_count_picks_a_template
// CHECK-NEXT:    gk.add %arg0, %arg0 : tensor<3xf16>
func.func @the_operand_count_picks_a_template(%x: tensor<3xf16>) -> tensor<3xf16> {
  %z = "my.axpy"(%x) : (tensor<3xf16>) -> tensor<3xf16>
  return %z : tensor<3xf16>
}

// CHECK-LABEL: @attributes_bind
// CHECK-NEXT:    gk.reduce max %arg0 axes [1] : tensor<2x3xi32> -> tensor<2x1xi32>
// CHECK-NEXT:    gk.broadcast_to
// CHECK-NEXT:    gk.compare eq
// CHECK-NEXT:    gk.reshape {{.*}} -> tensor<2xi32>
func.func @attributes_bind(%x: tensor<2x3xi32>) -> (tensor<2xi32>, tensor<2x3xi1>) {
  %y:2 = gk.opaque "Peak"(%x) with {dim = -1} : (tensor<2x3xi32>) -> (tensor<2xi32>, tensor<2x3xi1>)
  return %y#0, %y#1 : tensor<2xi32>, tensor<2x3xi1>
}

// CHECK-LABEL: @templates_use_templates
// CHECK:         gk.matmul {{.*}} -> tensor<3x3xf32>
// CHECK-NEXT:    gk.constant dense<5.0{{.*}}>
func.func @templates_use_templates(%x: tensor<2x3xf32>) -> tensor<3x3xf32> {
  %y = gk.opaque "Gram"(%x) : (tensor<2x3xf32>) -> tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// CHECK-LABEL: @composites_infer_their_shapes
// CHECK:         gk.constant dense<2.5{{0*}}e-01>
// CHECK:         return %{{.+}} : tensor<2x1xf32>
func.func @composites_infer_their_shapes(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %y = gk.opaque "Spread"(%x) with {eps = 0.25} : (tensor<2x3xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @templates_precede_builtins
// CHECK-NEXT:    gk.sub
func.func @templates_precede_builtins(%x: tensor<1xi8>, %other: tensor<4xi8>) -> tensor<4xi8> {
  %y = gk.expand_as %x, %other : tensor<1xi8>, tensor<4xi8> -> tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @an_attribute_passes_on_to_another_template
// CHECK-NEXT:    gk.constant dense<7.0{{0*}}e+00>
func.func @an_attribute_passes_on_to_another_template(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = gk.opaque "Twice"(%x) with {by = 7} : (tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @constants_keep_their_digits
// CHECK:         gk.constant dense<0.70710678118654757> : tensor<3xf64>
// CHECK:         gk.constant dense<0xFFF0000000000000> : tensor<3xf64>
func.func @constants_keep_their_digits(%x: tensor<3xf64>) -> tensor<3xf64> {
  %y = gk.opaque "Digits"(%x) : (tensor<3xf64>) -> tensor<3xf64>
  return %y : tensor<3xf64>
}

// CHECK-LABEL: @an_attribute_outranks_a_default_wherever_it_stands
// CHECK:         gk.constant dense<3.0{{0*}}e+00>
// CHECK:         gk.constant dense<5.0{{0*}}e+00>
func.func @an_attribute_outranks_a_default_wherever_it_stands(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = "my.axpy"(%x, %x) <{alpha = 3}> : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %z = gk.opaque "my.axpy"(%y, %x) {alpha = 5} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %z : tensor<3xf32>
}

// CHECK-LABEL: @each_declared_size_is_checked
// CHECK-COUNT-2: gk.same_size
func.func @each_declared_size_is_checked(%x: tensor<?x?xf32>) -> tensor<2x3xf32> {
  %y = "my.axpy"(%x) : (tensor<?x?xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

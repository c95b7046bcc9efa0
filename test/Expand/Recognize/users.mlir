// A user's expanders bring their patterns, and a target gets only the ops that it gains from.

// RUN: split-file %s %t && cd %t

// RUN: gk-opt graph.mlir --gk-recognize=library=acme.mlir | FileCheck %s --check-prefix=TEMPLATE
// TEMPLATE-LABEL: @normalize
// TEMPLATE-NEXT:    gk.opaque "Normalize"(%arg0) with {dim = -2 : i64, eps = 2.500000e-01 : f64}
// TEMPLATE-NEXT:    return
// TEMPLATE-LABEL: @other_power
// TEMPLATE-NOT:     gk.opaque

// RUN: gk-opt graph.mlir --gk-recognize=plugin=%lib/libgkSwishPlugin.so \
// RUN:   | FileCheck %s --check-prefix=PLUGIN
// PLUGIN-LABEL: @gate
// PLUGIN-NEXT:    gk.opaque "Swish"(%arg0) with {beta = 1.500000e+00 : f64}
// PLUGIN-NEXT:    return

// RUN: gk-opt graph.mlir --gk-recognize=target=has.json | FileCheck %s --check-prefix=HAS
// RUN: gk-compile graph.mlir --entry=normalize --target=has.json -o legal.mlir
// RUN: FileCheck %s --check-prefix=HAS < legal.mlir
// HAS: gk.opaque "Normalize"

// RUN: gk-opt graph.mlir -o same.mlir
// RUN: gk-opt graph.mlir --gk-recognize="target=lacks.json library=acme.mlir" | diff - same.mlir

// RUN: gk-opt graph.mlir --gk-recognize=only=gk.swish | FileCheck %s --check-prefix=ONLY
// ONLY-NOT: gk.square
// ONLY:     gk.swish %arg0 alpha 1.5{{.*}} {gk.plain}
// RUN: gk-opt graph.mlir --gk-recognize=skip=gk.swish | FileCheck %s --implicit-check-not=gk.swish
// CHECK: gk.square_sum

// RUN: not gk-opt graph.mlir --gk-recognize=only=gk.swisch 2>&1 | FileCheck %s --check-prefix=SLIP
// SLIP: error: {{.*}}'gk.swisch'{{.*}}'gk.swish'
// RUN: not gk-opt graph.mlir --gk-recognize=only=gk.conv 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: cannot recognise 'gk.conv': no expander gives a pattern for it

//--- graph.mlir
func.func @normalize(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %squares = gk.mul %x, %x : tensor<4x8xf32>
  %sum = gk.reduce sum %squares axes [0] : tensor<4x8xf32> -> tensor<1x8xf32>
  %length = gk.sqrt %sum : tensor<1x8xf32>
  %least = gk.constant dense<0.25> : tensor<1x8xf32>
  %bounded = gk.max %least, %length : tensor<1x8xf32>
  %divisor = gk.broadcast_to %bounded : tensor<1x8xf32> -> tensor<4x8xf32>
  %y = gk.div %x, %divisor : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @other_power(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %squares = gk.mul %x, %x : tensor<4x8xf32>
  %sum = gk.reduce sum %squares axes [0] : tensor<4x8xf32> -> tensor<1x8xf32>
  %least = gk.constant dense<0.25> : tensor<1x8xf32>
  %bounded = gk.max %least, %sum : tensor<1x8xf32>
  %divisor = gk.broadcast_to %bounded : tensor<1x8xf32> -> tensor<4x8xf32>
  %y = gk.div %x, %divisor : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @gate(%x: tensor<3xf32>) -> tensor<3xf32> {
  %slope = gk.constant dense<1.5> : tensor<3xf32>
  %scaled = gk.mul %slope, %x : tensor<3xf32>
  %gate = gk.sigmoid %scaled : tensor<3xf32>
  %y = gk.mul %gate, %x : tensor<3xf32>
  return %y : tensor<3xf32>
}

//--- acme.mlir
module attributes {gk.template_version = 1} {
  func.func @by_length(%x: tensor<*xf32>, %eps: tensor<*xf32> {gk.attribute = "eps"})
      -> tensor<*xf32> attributes {gk.expands = "Normalize"} {
    %squares = gk.mul %x, %x : tensor<*xf32>
    %sum = gk.reduce sum %squares axes [-1] {gk.bind = {axes = "dim"}}
        : tensor<*xf32> -> tensor<*xf32>
    %length = gk.sqrt %sum : tensor<*xf32>
    %divisor = gk.max %length, %eps : tensor<*xf32>
    %y = gk.div %x, %divisor : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}

//--- has.json
{"version": 2, "templates": ["acme.mlir"], "ops": {"Normalize": true}}

//--- lacks.json
{"version": 2, "ops": {"gk.mul": true, "gk.div": true, "gk.max": true, "gk.sqrt": true,
                       "gk.reduce": true, "gk.broadcast_to": true, "gk.sigmoid": true}}

// A template applies only to the kinds of type and the attributes that it was written for.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: gk-opt chosen.mlir --gk-expand=library=library.mlir | FileCheck %s

//--- library.mlir
!f = tensor<*xf32>
!i = tensor<*xi32>
module attributes {gk.template_version = 1} {
  func.func @reciprocal(%a: !f, %b: !f) -> !f attributes {gk.expands = "Divide"} {
    %r = gk.reciprocal %b : !f
    %y = gk.mul %a, %r : !f
    return %y : !f
  }
  func.func @quotient(%a: !i, %b: !i) -> !i attributes {gk.expands = "Divide"} {
    %y = gk.div %a, %b : !i
    return %y : !i
  }
  func.func @product(%a: !f, %b: !f) -> !f attributes {gk.expands = "gk.div"} {
    %minus_one = gk.constant dense<-1.0> : !f
    %r = gk.pow %b, %minus_one : !f
    %y = gk.mul %a, %r : !f
    return %y : !f
  }
  func.func @exact(%x: !f) -> !f attributes {gk.expands = "gk.gelu"} {
    %y = gk.sin %x : !f
    return %y : !f
  }
  func.func @last(%x: !f) -> !f attributes {gk.expands = "gk.softmax", gk.requires = {axes = 1}} {
    %y = gk.sin %x : !f
    return %y : !f
  }
  func.func @usual(%x: !f) -> !f attributes {gk.expands = "gk.hard_sigmoid"} {
    %y = gk.sin %x : !f
    return %y : !f
  }
  func.func @any_flags(%x: !f) -> !f attributes {gk.expands = "math.cosh"} {
    %y = gk.sin %x : !f
    return %y : !f
  }
  func.func @total(%x: !f) -> !f
      attributes {gk.expands = "gk.scan", gk.requires = {combiner = "sum"}, gk.ignores = ["axis"]} {
    %y = gk.sin %x : !f
    return %y : !f
  }
  func.func @up(%x: !f) -> !f
      attributes {gk.expands = "Round", gk.requires = {mode = "up"}, gk.ignores = ["hint"]} {
    %y = gk.ceil %x : !f
    return %y : !f
  }
  func.func @down(%x: !f) -> !f attributes {gk.expands = "Round", gk.defaults = {mode = "down"}} {
    %y = gk.floor %x : !f
    return %y : !f
  }
  func.func @shift(%x: !i, %by: !i {gk.attribute = "by"}) -> !i attributes {gk.expands = "Shift"} {
    %y = gk.add %x, %by : !i
    return %y : !i
  }
  func.func @matrices(%x: tensor<?x?xf32>) -> tensor<?x?xf32> attributes {gk.expands = "Rows"} {
    %y = gk.scan sum %x axis 1 : tensor<?x?xf32>
    return %y : tensor<?x?xf32>
  }
}

//--- chosen.mlir
!m = tensor<2x3xf32>
// CHECK-LABEL: @the_kind_picks_a_template
// CHECK:         gk.mul {{.*}} : tensor<2xf64>
// CHECK:         gk.div %arg1, %arg1 : tensor<2xui8>
func.func @the_kind_picks_a_template(%x: tensor<2xf64>, %n: tensor<2xui8>)
    -> (tensor<2xf64>, tensor<2xui8>) {
  %y = gk.opaque "Divide"(%x, %x) : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
  %m = gk.opaque "Divide"(%n, %n) : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  return %y, %m : tensor<2xf64>, tensor<2xui8>
}

// CHECK-LABEL: @an_attribute_picks_a_template
// CHECK-NEXT:    gk.ceil %arg0
// CHECK-NEXT:    gk.floor %arg0
// CHECK-NEXT:    gk.floor %arg1
func.func @an_attribute_picks_a_template(%x: !m, %z: !m) -> (!m, !m, !m) {
  %a = gk.opaque "Round"(%x) with {mode = "up", hint = 3} : (!m) -> !m
  %b = gk.opaque "Round"(%x) with {mode = "down"} : (!m) -> !m
  %c = gk.opaque "Round"(%z) : (!m) -> !m
  return %a, %b, %c : !m, !m, !m
}

// CHECK-LABEL: @the_attributes_that_they_were_written_for
// CHECK-COUNT-4: gk.sin
// CHECK-NEXT:    return
func.func @the_attributes_that_they_were_written_for(%x: !m) -> !m {
  %a = gk.gelu %x {other.note} : !m
  %b = gk.softmax %a axes [1] : !m
  %c = gk.hard_sigmoid %b : !m
  %d = math.cosh %c fastmath<fast> : !m
  return %d : !m
}

// CHECK-LABEL: @others_go_to_the_built_in_expanders
// CHECK-NOT:     gk.sin
// CHECK:         return
func.func @others_go_to_the_built_in_expanders(%x: !m) -> !m {
  %a = gk.gelu %x approximate : !m
  %b = gk.softmax %a axes [0] : !m
  %c = "gk.hard_sigmoid"(%b) <{slope = 0.2}> : (!m) -> !m
  return %c : !m
}

//--- scans.mlir
// RUN: not gk-opt scans.mlir --gk-expand='library=library.mlir force=gk.scan:total' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WORD
// WORD: scans.mlir:6:8: error: cannot expand 'gk.scan' for {{.*}} is for 'combiner' = "sum", but the op has "max"
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %a = gk.scan sum %x axis 0 : tensor<3xf32>
  %b = gk.scan max %a axis 0 : tensor<3xf32>
  return %b : tensor<3xf32>
}

//--- quotients.mlir
// RUN: echo '{"version": 1, "ops": {"primitives": true, "gk.div": false}, "on_illegal": "fallback"}' \
// RUN:   > no-div.json
// RUN: gk-opt quotients.mlir --gk-expand='library=library.mlir target=no-div.json' \
// RUN:   | FileCheck %s --check-prefix=QUOTIENTS
// RUN: gk-run quotients.mlir --library library.mlir --target no-div.json --check
// QUOTIENTS-DAG: gk.mul {{.*}} : tensor<64xf32>
// QUOTIENTS-DAG: gk.div %arg2, %arg3 {gk.fallback} : tensor<64xi32>
!f = tensor<64xf32>
!i = tensor<64xi32>
func.func @main(%x: !f, %z: !f, %a: !i, %b: !i) -> (!f, !i) {
  %y = gk.div %x, %z : !f
  %n = gk.div %a, %b : !i
  return %y, %n : !f, !i
}

//--- refused.mlir
// RUN: not gk-opt refused.mlir --gk-expand=library=library.mlir 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: note: expander 'reciprocal' declined: {{.*}} the template is for floats, but operand 0 is tensor<2xi1>
// NONE: note: expander 'quotient' declined: {{.*}} the template is for integers, but operand 0 is tensor<2xi1>
// NONE: note: expander 'quotient' declined: {{.*}} is for integers, but result 0 is tensor<2xf32>
// NONE: note: expander 'reciprocal' declined: {{.*}} has the attribute 'mode', which the template does not read
// NONE: note: expander 'up' declined: {{.*}} the template is for 'mode' = "up", but the op has "even"
// NONE: note: expander 'down' declined: {{.*}} the template is for 'mode' = "down", but the op has "even"
// NONE: note: expander 'shift' failed: {{.*}} 2.5{{.*}} does not fit i8
// NONE: note: expander 'shift' failed: {{.*}} 300{{.*}} does not fit i8
// NONE: note: expander 'matrices' declined: {{.*}} is for tensor<?x?xf32>, but operand 0 is tensor<2xf32>
!f = tensor<2xf32>
!i = tensor<2xi8>
func.func @main(%x: !f, %n: !i, %p: tensor<2xi1>) {
  %a = gk.opaque "Divide"(%p, %p) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  %b = gk.opaque "Divide"(%n, %n) : (!i, !i) -> !f
  %c = gk.opaque "Divide"(%x, %x) with {mode = "floor"} : (!f, !f) -> !f
  %d = gk.opaque "Round"(%x) with {mode = "even"} : (!f) -> !f
  %e = gk.opaque "Shift"(%n) with {by = 2.5} : (!i) -> !i
  %f = gk.opaque "Shift"(%n) with {by = 300} : (!i) -> !i
  %g = gk.opaque "Rows"(%x) : (!f) -> !f
  return
}

//--- slips.mlir
// A version 1 library opens whatever it has that can never apply, and each such thing is named.
// RUN: gk-opt chosen.mlir --gk-expand=library=library.mlir,slips.mlir 2>&1 >out.mlir \
// RUN:   | FileCheck %s --check-prefix=SLIPS
// SLIPS: warning: 'gk.widen' has no effect on a module
// SLIPS: warning: 'widen' has no effect; did you mean 'gk.widen'?
// SLIPS: warning: for 'gk.rms_norm': unknown attribute 'eps'; did you mean
// SLIPS: warning: expander 'named' is for 'HardSigmoid', but the graph's op is 'gk.hard_sigmoid'
!f = tensor<*xf32>
module attributes {gk.template_version = 1, gk.widen = false} {
  func.func @named(%x: !f) -> !f attributes {gk.expands = "HardSigmoid", widen = false} {
    return %x : !f
  }
  func.func @norm(%x: !f, %eps: !f {gk.attribute = "eps"}) -> !f
      attributes {gk.expands = "gk.rms_norm", gk.defaults = {eps = 0.1}} {
    return %x : !f
  }
}

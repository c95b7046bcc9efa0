// RUN: split-file %s %t && cd %t
// DEFINE: %{expand} = not gk-opt graph.mlir --gk-expand=library

// RUN: %{expand}=nowhere.mlir 2>&1 | FileCheck %s --check-prefix=NOWHERE
// NOWHERE: error: nowhere.mlir: cannot read the template library

//--- graph.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.opaque "Mine"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- version.mlir
module {}
// RUN: %{expand}=version.mlir 2>&1 | FileCheck %s --check-prefix=VERSION
// VERSION: version.mlir:1:1: error: a library must be a 'module attributes {gk.template_version = 1}'

//--- syntax.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.exq %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=syntax.mlir 2>&1 | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: syntax.mlir:4:10: error: custom op 'gk.exq' is unknown

//--- key.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expand = "Mine"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=key.mlir 2>&1 | FileCheck %s --check-prefix=KEY
// KEY: key.mlir:2:3: error: unknown attribute 'gk.expand'; did you mean 'gk.expands'?

//--- unmarked.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=unmarked.mlir 2>&1 | FileCheck %s --check-prefix=UNMARKED
// UNMARKED: unmarked.mlir:2:3: error: a template needs the name of its op

//--- op.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "gk.sqeeze"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=op.mlir 2>&1 | FileCheck %s --check-prefix=OP
// OP: op.mlir:2:3: error: unknown op 'gk.sqeeze'; did you mean 'gk.squeeze'?

//--- taken.mlir
module attributes {gk.template_version = 1} {
  func.func @reshape(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "gk.squeeze"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=taken.mlir 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: taken.mlir:2:3: error: 'gk.squeeze' already has an expander named 'reshape'

//--- size.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %n = gk.dim %x axis 0 : tensor<*xf32>
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=size.mlir 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: size.mlir:4:10: error: a template holds only plain ops on tensors, unlike 'gk.dim'

//--- order.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.neg %y : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=order.mlir 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: order.mlir:4:10: error: an operand is used before it is defined

//--- count.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=count.mlir 2>&1 | FileCheck %s --check-prefix=ARITY
// ARITY: expander 'mine' declined: count.mlir:2:3: the template has 2 operands, but the op has 1

//--- type.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.not %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=type.mlir 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: expander 'mine' failed: type.mlir:4:10: 'gk.not' op operand #0 must be ranked tensor of integer

//--- axis.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.reduce sum %x axes [2] : tensor<*xf32> -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=axis.mlir 2>&1 | FileCheck %s --check-prefix=AXIS
// AXIS: expander 'mine' failed: axis.mlir:4:10: axis 2 is outside [-1, 0]

//--- result.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.reduce sum %x axes [0] : tensor<*xf32> -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=result.mlir 2>&1 | FileCheck %s --check-prefix=RESULT
// RESULT: result 0 comes out as tensor<1xf32>, but is declared as tensor<4xf32>

//--- absent.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>, %k: tensor<*xf32> {gk.attribute = "k"}) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=absent.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent.mlir:2:3: the op has no attribute 'k', and the template no default

//--- text.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine", gk.defaults = {mode = "fast"}} {
    %y = gk.scan sum %x axis 0 {gk.bind = {axis = "mode"}} : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=text.mlir 2>&1 | FileCheck %s --check-prefix=TEXT
// TEXT: text.mlir:4:10: attribute 'mode' is "fast", which cannot take the place of 0

//--- bare.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = "gk.reduce"() : () -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=bare.mlir 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: bare.mlir:4:10: 'gk.reduce' op requires a single operand

//--- cycle.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %y = gk.opaque "Mine"(%x) : (tensor<*xf32>) -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=cycle.mlir 2>&1 | FileCheck %s --check-prefix=CYCLE
// CYCLE: expander 'mine' declined: it is already expanding such an op, so this is a cycle

//--- endless.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine"} {
    %more = gk.expand_dims %x axis 0 : tensor<*xf32> -> tensor<*xf32>
    %y = gk.opaque "Mine"(%more) : (tensor<*xf32>) -> tensor<*xf32>
    %less = gk.squeeze %y axis 0 : tensor<*xf32> -> tensor<*xf32>
    return %less : tensor<*xf32>
  }
}
// RUN: %{expand}=endless.mlir 2>&1 | FileCheck %s --check-prefix=ENDLESS
// ENDLESS: the chain of expanders is past 64 steps

//--- short.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32> attributes {gk.expands = "Mine"} {
    %y = gk.rotary_embedding %x : tensor<*xf32> -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
// RUN: %{expand}=short.mlir 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: short.mlir:3:10: 'gk.rotary_embedding' op expected 3 or more operands

//--- required.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "gk.gelu", gk.requires = {aproximate}} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=required.mlir 2>&1 | FileCheck %s --check-prefix=REQUIRED
// REQUIRED: required.mlir:2:3: error: for 'gk.gelu': unknown attribute 'aproximate'; did you mean 'approximate'?

//--- ignored.mlir
module attributes {gk.template_version = 1} {
  func.func @mine(%x: tensor<*xf32>) -> tensor<*xf32>
      attributes {gk.expands = "Mine", gk.ignores = "mode"} {
    return %x : tensor<*xf32>
  }
}
// RUN: %{expand}=ignored.mlir 2>&1 | FileCheck %s --check-prefix=IGNORED
// IGNORED: ignored.mlir:2:3: error: 'gk.ignores' must be a list of strings

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: gk-opt graph.mlir --gk-expand="target=limits.json library=ways.mlir" | FileCheck %s

// Templates that undo each other are no obstacle.
// CHECK-LABEL: func.func @cycle
// CHECK-NOT:     gk.opaque
// CHECK:         gk.tanh
// CHECK-LABEL: func.func @limit_in_either_sign
// CHECK-NEXT:    gk.softmax
// CHECK-NEXT:    return
// CHECK-LABEL: func.func @boundary
// CHECK-NEXT:    gk.cast {{.*}}xi64> -> tensor<4xf32>
// CHECK-LABEL: func.func @constant_operand
// CHECK-NEXT:    %[[W:.+]] = gk.constant {{.*}} : tensor<2x1xf32>
// CHECK-NEXT:    gk.matmul %{{.+}}, %[[W]]

// RUN: not gk-opt refused.mlir --gk-expand=target=limits.json 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED-DAG: 'gk.max_pool' has strides 1, but the target takes only 3
// REFUSED-DAG: the target needs a constant 'rhs' for 'gk.matmul'
// REFUSED-DAG: 'gk.reduce' has combiner 'min', but the target takes only 'max'

// DEFINE: %{refused} = > p.json && not gk-opt graph.mlir --gk-expand=target=p.json 2>&1 | FileCheck %s --check-prefix
// RUN: echo '{"version": 1, "ops": {}, "max_error": 1}' %{refused}=OLD
// OLD: p.json: the key 'max_error' needs "version": 2
// RUN: echo '{"version": 2, "format": "onx", "ops": {}}' %{refused}=FORMAT
// FORMAT: p.json: unknown format 'onx'; did you mean 'onnx'?
// RUN: echo '{"version": 2, "ops": {"gk.conv": {"constants": []}}}' %{refused}=KEY
// KEY: p.json: in 'ops/gk.conv': unknown key 'constants'; did you mean 'constant'?
// RUN: echo '{"version": 2, "ops": {"gk.conv": {"constant": ["filters"]}}}' %{refused}=INPUT
// INPUT: p.json: in 'ops/gk.conv/constant': unknown input 'filters'; did you mean 'filter'?
// RUN: echo '{"version": 2, "ops": {"gk.conv": {"limits": {"strides": 2}}}}' %{refused}=LIMIT
// LIMIT: p.json: 'ops/gk.conv/limits/strides' must be a list of the allowed values, or an object
// RUN: echo '{"version": 2, "max_rank": 3, "ops": {"gk.conv": {"min_rank": 4}}}' %{refused}=RANKS
// RANKS: p.json: 'ops/gk.conv/min_rank' must be at most its 'max_rank'

//--- limits.json
{
  "version": 2,
  "types": ["f32"],
  "ops": {
    "gk.tanh": true,
    "gk.softmax": {"limits": {"axes": [-1]}},
    "gk.matmul": {"constant": ["rhs"]},
    "gk.reduce": {"limits": {"combiner": ["max"]}},
    "gk.max_pool": {"limits": {"strides": [3]}}
  }
}

//--- ways.mlir
module attributes {gk.template_version = 1} {
  func.func @pong(%x: tensor<*xf32>) -> tensor<*xf32> attributes {gk.expands = "Ping"} {
    %y = gk.sigmoid %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
  func.func @relu(%x: tensor<*xf32>) -> tensor<*xf32> attributes {gk.expands = "gk.sigmoid"} {
    %y = gk.relu %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
  func.func @back(%x: tensor<*xf32>) -> tensor<*xf32> attributes {gk.expands = "gk.relu"} {
    %y = gk.sigmoid %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
  func.func @out(%x: tensor<*xf32>) -> tensor<*xf32> attributes {gk.expands = "gk.relu"} {
    %y = gk.tanh %x : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}

//--- graph.mlir
func.func @cycle(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.opaque "Ping"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @limit_in_either_sign(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %y = gk.softmax %x axes [1] : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @boundary(%x: tensor<4xi64>) -> tensor<4xf32> {
  %real = gk.cast %x : tensor<4xi64> -> tensor<4xf32>
  %y = gk.tanh %real : tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @constant_operand(%x: tensor<4x2xf32>) -> tensor<4x1xf32> {
  %w = gk.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  %y = gk.dense %x, %w transpose_rhs : tensor<4x2xf32>, tensor<1x2xf32> -> tensor<4x1xf32>
  return %y : tensor<4x1xf32>
}

//--- refused.mlir
func.func @main(%x: tensor<1x1x4x4xf32>, %m: tensor<4x4xf32>)
    -> (tensor<1x1x2x2xf32>, tensor<4x4xf32>, tensor<4x1xf32>) {
  %pooled = gk.max_pool %x window [3, 3] strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<1x1x4x4xf32> -> tensor<1x1x2x2xf32>
  %square = gk.matmul %m, %m : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x4xf32>
  %least = gk.reduce min %m axes [1] : tensor<4x4xf32> -> tensor<4x1xf32>
  return %pooled, %square, %least : tensor<1x1x2x2xf32>, tensor<4x4xf32>, tensor<4x1xf32>
}

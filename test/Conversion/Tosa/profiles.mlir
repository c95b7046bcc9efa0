// A profile limits TOSA's nodes under their own names, and the writer keeps within it.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: gk-opt model.mlir --gk-expand=target=engine.json --convert-gk-to-tosa=target=engine.json \
// RUN:   | mlir-opt --tosa-validate=strict-op-spec-alignment | FileCheck %s
// CHECK:      tosa.conv2d {{.*}}acc_type = f32
// The profile has no such sum along the axes of a channels-last image.
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.reduce_sum {{.*}}axis = 1
// CHECK-NEXT: tosa.custom {{.*}}domain_name = "com.acme", implementation_attrs = "{gain = 2 : i64}", operator_name = "Gate"

// The conversion expands nothing.
// RUN: not gk-opt model.mlir --convert-gk-to-tosa=target=strided.json 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// LIMIT: model.mlir:{{.*}} error: cannot write 'gk.conv' for target 'strided.json': 'tosa.conv2d' has stride 2

// RUN: not gk-opt model.mlir --convert-gk-to-tosa=target=cpu 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: cannot write TOSA for target 'cpu': its format is 'gk'

// RUN: not gk-opt model.mlir --gk-expand=target=misspelt.json 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: unknown TOSA op 'conv2d'

// RUN: not gk-compile dynamic.mlir --target=tosa -o out.mlir 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not ls out.mlir
// SIZE: TOSA needs static sizes

// A weight is stored once.
// RUN: gk-compile shared.mlir --target=tosa -o shared.tosa.mlir
// RUN: FileCheck %s --check-prefix=ONCE --input-file=shared.tosa.mlir
// ONCE:     dense<{{.*}}7.0
// ONCE-NOT: dense<{{.*}}7.0

//--- shared.mlir
!m = tensor<2x2xf32>
func.func @f(%x: !m) -> !m {
  %w = gk.constant dense<[[1.0, 7.0], [2.0, 3.0]]> : !m
  %y = gk.matmul %x, %w : !m, !m -> !m
  %z = gk.matmul %y, %w : !m, !m -> !m
  return %z : !m
}

//--- model.mlir
!y = tensor<1x4x3x3xf32>
!sums = tensor<1x1x3x3xf32>
func.func @f(%x: tensor<1x2x7x7xf32>) -> !sums {
  %w = gk.constant dense<0.5> : tensor<4x2x3x3xf32>
  %y = gk.conv %x, %w strides [2, 2] dilations [1, 1] low [0, 0] high [0, 0]
      : tensor<1x2x7x7xf32>, tensor<4x2x3x3xf32> -> !y
  %sums = gk.reduce sum %y axes [1] : !y -> !sums
  %z = gk.opaque "com.acme.Gate"(%sums) with {gain = 2} : (!sums) -> !sums
  return %z : !sums
}

//--- dynamic.mlir
func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

//--- engine.json
{"version": 2, "format": "tosa", "types": ["f32"], "ops": {
  "tosa.conv2d": {"constant": ["weight"], "limits": {"kernel": [3], "acc_type": ["f32"]}},
  "tosa.reduce_sum": {"limits": {"axis": [1]}}, "tosa.transpose": true, "com.acme.Gate": true}}

//--- strided.json
{"version": 2, "format": "tosa",
 "ops": {"tosa.conv2d": {"limits": {"stride": [1]}}, "tosa.transpose": true}}

//--- misspelt.json
{"version": 2, "format": "tosa", "ops": {"conv2d": true}}

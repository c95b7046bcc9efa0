// A target gets iotas, windows and the parts of complex numbers from the ops that it has.
// RUN: split-file %s %t && cd %t
// RUN: gk-opt graph.mlir --gk-expand=target=target.json | FileCheck %s \
// RUN:   --implicit-check-not=gk.iota --implicit-check-not=gk.windows --implicit-check-not=gk.as_
// RUN: gk-run graph.mlir --target=target.json --dim arg0.0=9 --interpret --check

// CHECK-DAG: gk.scan sum
// CHECK-DAG: gk.gather
// CHECK-DAG: gk.imag
// CHECK-DAG: gk.complex

//--- target.json
{
  "version": 1,
  "types": ["f32", "i32", "i64", "complex<f32>"],
  "ops": {
    "primitives": true, "gk.iota": false, "gk.windows": false,
    "gk.as_real": false, "gk.as_complex": false,
    "gk.real": true, "gk.imag": true, "gk.complex": true
  }
}

//--- graph.mlir
func.func @main(%x: tensor<?xf32>, %z: tensor<3xcomplex<f32>>)
    -> (tensor<?x3xf32>, tensor<3xcomplex<f32>>) {
  %windows = gk.windows %x axis 0 size 3 stride 2 dilation 1 : tensor<?xf32> -> tensor<?x3xf32>
  %parts = gk.as_real %z : tensor<3xcomplex<f32>> -> tensor<3x2xf32>
  %doubled = gk.add %parts, %parts : tensor<3x2xf32>
  %w = gk.as_complex %doubled : tensor<3x2xf32> -> tensor<3xcomplex<f32>>
  return %windows, %w : tensor<?x3xf32>, tensor<3xcomplex<f32>>
}

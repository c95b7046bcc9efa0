// Layers whose windows and heads fill several vectors, compiled and compared with their definitions.

// RUN: gk-run %s --entry=pool --check
// RUN: gk-run %s --entry=conv --check
// RUN: gk-run %s --entry=attention --check

// Padded windows at a stride of 2 are read as whole vectors.
// RUN: gk-run %s --entry=pool --emit=llvm --triple=x86_64-linux-gnu --cpu=skylake-avx512 \
// RUN:   | FileCheck %s --implicit-check-not=masked.gather
// CHECK: masked.load

func.func @pool(%x: tensor<1x2x12x112xf32>) -> tensor<1x2x6x56xf32> {
  %y = gk.max_pool %x window [3, 3] strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
      : tensor<1x2x12x112xf32> -> tensor<1x2x6x56xf32>
  return %y : tensor<1x2x6x56xf32>
}

func.func @conv(%x: tensor<2x6x9x37xf32>, %w: tensor<10x3x3x3xf32>, %b: tensor<10xf32>)
    -> tensor<2x10x5x18xf32> {
  %y = gk.conv %x, %w, %b strides [2, 2] dilations [1, 2] low [1, 1] high [1, 2] groups 2
      : tensor<2x6x9x37xf32>, tensor<10x3x3x3xf32>, tensor<10xf32> -> tensor<2x10x5x18xf32>
  return %y : tensor<2x10x5x18xf32>
}

!q = tensor<2x4x19x40xf32>
!kv = tensor<2x2x19x40xf32>
!angles = tensor<19x18xf32>

func.func @attention(%q: !q, %k: !kv, %v: !kv, %cos: !angles, %sin: !angles) -> !q {
  %rq = gk.rotary_embedding %q, %cos, %sin : !q, !angles, !angles -> !q
  %rk = gk.rotary_embedding %k, %cos, %sin interleaved : !kv, !angles, !angles -> !kv
  %y = gk.attention %rq, %rk, %v causal : !q, !kv, !kv -> !q
  return %y : !q
}

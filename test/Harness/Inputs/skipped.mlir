// RUN: gk-check %s

// No processor has both XOP and AVX-512.

func.func @xop(%x: tensor<2xf32>) -> tensor<2xf32> attributes {case.cpu = "bdver2"} {
  return %x : tensor<2xf32>
}

func.func @avx512(%x: tensor<2xf32>) -> tensor<2xf32> attributes {case.cpu = "znver4"} {
  return %x : tensor<2xf32>
}

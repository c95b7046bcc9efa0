// Kernels with large scratch: a product that packs its panels, sums of wide columns, and a softmax
// whose exponentials wait between sweeps.
!m = tensor<?x?xf32>
func.func @scratch(%a: !m, %b: !m) -> !m {
  %product = gk.matmul %a, %b : !m, !m -> !m
  %sums = gk.reduce sum %product axes [0] : !m -> tensor<1x?xf32>
  %rows = gk.dim %product axis 0 : !m
  %columns = gk.dim %product axis 1 : !m
  %all = gk.broadcast_to %sums sizes(%rows, %columns) : tensor<1x?xf32> -> !m
  %shifted = gk.sub %product, %all : !m
  %half = gk.cast %shifted {gk.boundary} : !m -> tensor<?x?xbf16>
  %weights = gk.softmax %half axes [1] {gk.boundary} : tensor<?x?xbf16>
  %y = gk.cast %weights : tensor<?x?xbf16> -> !m
  return %y : !m
}

// A reduction along the contiguous axis.
!x = tensor<4096x1024xf32>
!sum = tensor<4096x1xf32>
func.func @row_sum(%x: !x) -> !sum {
  %sum = gk.reduce sum %x axes [1] : !x -> !sum
  return %sum : !sum
}

// A reduction to one number, as in a gradient's norm.
!x = tensor<4096x1024xf32>
!sum = tensor<1x1xf32>
func.func @square_sum(%x: !x) -> !sum {
  %squares = gk.mul %x, %x : !x
  %sum = gk.reduce sum %squares axes [0, 1] : !x -> !sum
  return %sum : !sum
}

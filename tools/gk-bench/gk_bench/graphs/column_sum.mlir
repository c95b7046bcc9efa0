// A reduction across rows, as in a bias's gradient.
!x = tensor<4096x1024xf32>
!sum = tensor<1x1024xf32>
func.func @column_sum(%x: !x) -> !sum {
  %sum = gk.reduce sum %x axes [0] : !x -> !sum
  return %sum : !sum
}

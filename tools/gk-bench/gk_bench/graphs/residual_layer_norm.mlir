// The end of a transformer block: 4096 tokens of width 768.
!x = tensor<4096x768xf32>
!row = tensor<768xf32>
!column = tensor<4096x1xf32>
func.func @residual_layer_norm(%x: !x, %residual: !x, %gamma: !row, %beta: !row) -> !x {
  %sum = gk.add %x, %residual : !x
  %y, %mean, %variance = gk.layer_norm %sum, %gamma, %beta axis -1 epsilon 1.0e-5
      : !x, !row, !row -> !x, !column, !column
  return %y : !x
}

// 512 tokens of width 4096.
!x = tensor<512x4096xf32>
!row = tensor<4096xf32>
func.func @rms_norm(%x: !x, %gamma: !row) -> !x {
  %y, %rstd = gk.rms_norm %x, %gamma axis -1 epsilon 1.0e-6 : !x, !row -> !x, tensor<512x1xf32>
  return %y : !x
}

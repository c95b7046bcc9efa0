// After a convolution, in inference: 8 images of 64 channels.
!x = tensor<8x64x56x56xf32>
!c = tensor<64xf32>
func.func @batch_norm_relu(%x: !x, %gamma: !c, %beta: !c, %mean: !c, %variance: !c) -> !x {
  %normal = gk.batch_norm %x, %gamma, %beta, %mean, %variance axis 1 epsilon 1.0e-5
      : !x, !c, !c, !c, !c -> !x
  %y = gk.relu %normal : !x
  return %y : !x
}

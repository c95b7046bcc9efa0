// Attention weights from scaled scores, with an additive mask that the 12 heads share.
!x = tensor<12x512x512xf32>
!mask = tensor<512x512xf32>
func.func @masked_softmax(%scores: !x, %mask: !mask) -> !x {
  %scale = gk.constant dense<0.125> : !x
  %scaled = gk.mul %scores, %scale : !x
  %masks = gk.broadcast_to %mask : !mask -> !x
  %masked = gk.add %scaled, %masks : !x
  %weights = gk.softmax %masked axes [-1] : !x
  return %weights : !x
}

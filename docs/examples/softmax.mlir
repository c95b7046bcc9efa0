// Attention weights: scale the scores, add a mask that all rows share, and take the softmax.
func.func @attention_weights(%scores: tensor<512x1024xf32> {gk.name = "scores"},
                             %mask: tensor<1024xf32> {gk.name = "mask"})
    -> (tensor<512x1024xf32> {gk.name = "weights"}) {
  %scale = gk.constant dense<0.125> : tensor<512x1024xf32>
  %scaled = gk.mul %scores, %scale : tensor<512x1024xf32>
  %masked = gk.bias_add %scaled, %mask axis 1
      : tensor<512x1024xf32>, tensor<1024xf32> -> tensor<512x1024xf32>
  %weights = gk.softmax %masked axes [-1] : tensor<512x1024xf32>
  return %weights : tensor<512x1024xf32>
}

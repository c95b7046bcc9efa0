// Attention weights: 12 heads, 512 tokens.
!x = tensor<12x512x512xf32>
func.func @softmax(%scores: !x) -> !x {
  %weights = gk.softmax %scores axes [-1] : !x
  return %weights : !x
}

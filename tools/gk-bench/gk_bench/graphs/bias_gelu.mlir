// The middle of a feed-forward block, with the exact GELU: 1024 tokens of width 3072.
!x = tensor<1024x3072xf32>
!row = tensor<3072xf32>
func.func @bias_gelu(%x: !x, %bias: !row) -> !x {
  %biased = gk.bias_add %x, %bias axis 1 : !x, !row -> !x
  %y = gk.gelu %biased : !x
  return %y : !x
}

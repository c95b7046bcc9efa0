// A transpose that keeps the contiguous axis: 12 heads move in front of 512 tokens.
!x = tensor<8x512x12x64xf32>
!y = tensor<8x12x512x64xf32>
func.func @split_heads(%x: !x) -> !y {
  %y = gk.transpose %x permutation [0, 2, 1, 3] : !x -> !y
  return %y : !y
}

// A transpose that moves the contiguous axis.
!x = tensor<3072x768xf32>
!y = tensor<768x3072xf32>
func.func @transpose(%x: !x) -> !y {
  %y = gk.transpose %x permutation [1, 0] : !x -> !y
  return %y : !y
}

// The middle of a gated feed-forward block: 256 tokens of width 11008.
!x = tensor<256x11008xf32>
func.func @swiglu(%gate: !x, %up: !x) -> !x {
  %opening = gk.silu %gate : !x
  %y = gk.mul %opening, %up : !x
  return %y : !x
}

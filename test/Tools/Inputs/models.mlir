// The boundary gives this one a workspace.
func.func @softmax(%x: tensor<?x5xf32> {gk.name = "x"}) -> (tensor<?x5xf32> {gk.name = "y"}) {
  %bias = gk.constant dense<[0.0, 1.0, -1.0, 2.0, 0.5]> : tensor<5xf32>
  %rows = gk.dim %x axis 0 : tensor<?x5xf32>
  %wide = gk.broadcast_to %bias sizes(%rows) : tensor<5xf32> -> tensor<?x5xf32>
  %sum = gk.add %x, %wide {gk.boundary} : tensor<?x5xf32>
  %y = gk.softmax %sum axes [1] : tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}

func.func @step(%w: tensor<?xi32> {gk.name = "*/ #error ??/\0A\22"}, %g: tensor<?xi32>)
    -> (tensor<?xi32> {gk.overwrites = 0}) {
  %new = gk.sub %w, %g : tensor<?xi32>
  return %new : tensor<?xi32>
}

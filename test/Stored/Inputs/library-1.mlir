module attributes {gk.template_version = 1} {
  func.func @by_length(%x: tensor<*xf32>, %eps: tensor<*xf32> {gk.attribute = "eps"})
      -> tensor<*xf32> attributes {gk.expands = "Normalize", gk.defaults = {eps = 1.0e-12}} {
    %squares = gk.mul %x, %x : tensor<*xf32>
    %sum = gk.reduce sum %squares axes [-1] {gk.bind = {axes = "dim"}}
        : tensor<*xf32> -> tensor<*xf32>
    %length = gk.sqrt %sum : tensor<*xf32>
    %divisor = gk.max %length, %eps : tensor<*xf32>
    %y = gk.div %x, %divisor : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}

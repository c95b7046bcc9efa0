func.func @main(%scores: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %chances = gk.softmax %scores axes [1] : tensor<?x3xf32>
  return %chances : tensor<?x3xf32>
}

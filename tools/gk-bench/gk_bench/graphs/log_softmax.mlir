// A classifier's head: 64 samples, 1000 classes. It is small enough to stay in the cache.
!x = tensor<64x1000xf32>
func.func @log_softmax(%logits: !x) -> !x {
  %y = gk.log_softmax %logits axes [-1] : !x
  return %y : !x
}

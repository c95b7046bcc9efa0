// The first step of Adam on one matrix. The results are new tensors, as they are for the peers.
!x = tensor<768x3072xf32>
!s = tensor<f32>
func.func @adam(%weight: !x, %m: !x, %v: !x, %gradient: !x) -> (!x, !x, !x) {
  %rate = gk.constant dense<1.0e-3> : !s
  %beta1 = gk.constant dense<0.9> : !s
  %beta2 = gk.constant dense<0.999> : !s
  %epsilon = gk.constant dense<1.0e-8> : !s
  %new:3 = gk.adam %weight, %m, %v, %beta1, %beta2, %rate, %beta1, %beta2, %epsilon, %gradient
      : !x, !x, !x, !s, !s, !s, !s, !s, !s, !x -> !x, !x, !x
  return %new#0, %new#1, %new#2 : !x, !x, !x
}

// Each function takes dy and the inputs. It returns the forward result y, and then the gradient of
// sum(dy * y) by each input in turn; inputs past those are held constant.

!x = tensor<3x5xf64>
!row = tensor<5xf64>
!column = tensor<3x1xf64>
!image = tensor<2x5x3xf64>

func.func @relu(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.relu %x : !x
  %dx = gk.relu_grad %dy, %y : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @sigmoid(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.sigmoid %x : !x
  %dx = gk.sigmoid_grad %dy, %y : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @tanh(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.tanh %x : !x
  %dx = gk.tanh_grad %dy, %y : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @softplus(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.softplus %x : !x
  %dx = gk.softplus_grad %dy, %x : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @silu(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.silu %x : !x
  %dx = gk.silu_grad %dy, %x : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @gelu(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.gelu %x : !x
  %dx = gk.gelu_grad %dy, %x : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @approximate_gelu(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.gelu %x approximate : !x
  %dx = gk.gelu_grad %dy, %x approximate : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @softmax(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.softmax %x axes [-1] : !x
  %dx = gk.softmax_grad %dy, %y axes [-1] : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @log_softmax(%dy: !x, %x: !x) -> (!x, !x) {
  %y = gk.log_softmax %x axes [0] : !x
  %dx = gk.log_softmax_grad %dy, %y axes [0] : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @sqrt(%dy: !x, %x: !x) -> (!x, !x) {
  %three = gk.constant dense<3.0> : !x
  %positive = gk.add %x, %three : !x
  %y = gk.sqrt %positive : !x
  %dx = gk.sqrt_grad %dy, %y : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @scaled_softmax(%dy: !x, %x: !x, %scale: !x) -> (!x, !x) {
  %scaled = gk.mul %x, %scale : !x
  %y = gk.softmax %scaled axes [1] : !x
  %dx = gk.softmax_grad %dy, %y, %scale axes [1] : !x, !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @dropout(%dy: !x, %x: !x, %random: !x) -> (!x, !x) {
  %y, %mask = gk.dropout %x, %random keep 0.6 : !x, !x -> !x, !x
  %dx = gk.dropout_grad %dy, %mask keep 0.6 : !x, !x -> !x
  return %y, %dx : !x, !x
}

func.func @max(%dy: !x, %a: !x, %b: !row) -> (!x, !x, !row) {
  %wide_b = gk.broadcast_to %b : !row -> !x
  %y = gk.max %a, %wide_b : !x
  %da, %db = gk.extremum_grad max %dy, %a, %b : !x, !x, !row -> !x, !row
  return %y, %da, %db : !x, !x, !row
}

func.func @min(%dy: !x, %a: !x, %b: !row) -> (!x, !x, !row) {
  %wide_b = gk.broadcast_to %b : !row -> !x
  %y = gk.min %a, %wide_b : !x
  %da, %db = gk.extremum_grad min %dy, %a, %b : !x, !x, !row -> !x, !row
  return %y, %da, %db : !x, !x, !row
}

func.func @bias_add(%dy: !image, %bias: !row, %x: !image) -> (!image, !row) {
  %y = gk.bias_add %x, %bias axis 1 : !image, !row -> !image
  %dbias = gk.bias_add_grad %dy axis 1 : !image -> !row
  return %y, %dbias : !image, !row
}

func.func @layer_norm(%dy: !x, %x: !x, %gamma: !row, %beta: !row) -> (!x, !x, !row, !row) {
  %y, %mean, %variance = gk.layer_norm %x, %gamma, %beta axis -1 epsilon 0.1
      : !x, !row, !row -> !x, !column, !column
  %dx, %dgamma, %dbeta = gk.layer_norm_grad %dy, %x, %gamma, %mean, %variance
      axis -1 params_axis -1 epsilon 0.1 : !x, !x, !row, !column, !column -> !x, !row, !row
  return %y, %dx, %dgamma, %dbeta : !x, !x, !row, !row
}

func.func @rms_norm(%dy: !x, %x: !x, %gamma: !row) -> (!x, !x, !row) {
  %y, %rstd = gk.rms_norm %x, %gamma axis -1 epsilon 0.1 : !x, !row -> !x, !column
  %dx, %dgamma = gk.rms_norm_grad %dy, %x, %gamma, %rstd axis -1 : !x, !x, !row, !column -> !x, !row
  return %y, %dx, %dgamma : !x, !x, !row
}

func.func @batch_norm_input(%dy: !x, %x: !x, %gamma: !row, %other: !row) -> (!x, !x) {
  %y, %old:2, %mean, %rstd = gk.batch_norm_training %x, %gamma, %other, %other, %other
      axis 1 epsilon 0.1 momentum 0.1 : !x, !row, !row, !row, !row -> !x, !row, !row, !row, !row
  %means = gk.broadcast_to %mean : !row -> !x
  %centred = gk.sub %x, %means : !x
  %products = gk.mul %dy, %centred : !x
  %drift = gk.mean %dy axes [0] : !x -> !row
  %covariance = gk.mean %products axes [0] : !x -> !row
  %dx = gk.batch_norm_input_grad %dy, %x, %gamma, %mean, %rstd, %drift, %covariance axis 1
      : !x, !x, !row, !row, !row, !row, !row -> !x
  return %y, %dx : !x, !x
}

func.func @batch_norm(%dy: !image, %x: !image, %gamma: !row, %beta: !row, %mean: !row, %spread: !row)
    -> (!image, !image, !row, !row) {
  %variance = gk.abs %spread : !row
  %y = gk.batch_norm %x, %gamma, %beta, %mean, %variance axis 1 epsilon 0.1
      : !image, !row, !row, !row, !row -> !image
  %dx, %dgamma, %dbeta = gk.batch_norm_grad %dy, %x, %gamma, %mean, %variance axis 1 epsilon 0.1
      : !image, !image, !row, !row, !row -> !image, !row, !row
  return %y, %dx, %dgamma, %dbeta : !image, !image, !row, !row
}

func.func @batch_norm_training(%dy: !image, %x: !image, %gamma: !row, %beta: !row, %old: !row)
    -> (!image, !image, !row, !row) {
  %y, %new_mean, %new_variance, %mean, %rstd = gk.batch_norm_training %x, %gamma, %beta, %old, %old
      axis 1 epsilon 0.1 momentum 0.9
      : !image, !row, !row, !row, !row -> !image, !row, !row, !row, !row
  %dx, %dgamma, %dbeta = gk.batch_norm_grad %dy, %x, %gamma, %mean, %rstd axis 1 epsilon 0.1 training
      : !image, !image, !row, !row, !row -> !image, !row, !row
  return %y, %dx, %dgamma, %dbeta : !image, !image, !row, !row
}

func.func @sigmoid_cross_entropy(%dy: !x, %logits: !x, %labels: !x) -> (!x, !x) {
  %y = gk.sigmoid_cross_entropy %logits, %labels : !x, !x -> !x
  %dx = gk.sigmoid_cross_entropy_grad %dy, %logits, %labels : !x, !x, !x -> !x
  return %y, %dx : !x, !x
}

// Its second result is the gradient only for labels that sum to 1.
func.func @softmax_cross_entropy(%dy: tensor<3xf64>, %logits: !x, %scores: !x)
    -> (tensor<3xf64>, !x) {
  %labels = gk.softmax %scores axes [1] : !x
  %y, %gradient = gk.softmax_cross_entropy %logits, %labels : !x, !x -> tensor<3xf64>, !x
  %column = gk.reshape %dy : tensor<3xf64> -> !column
  %wide = gk.broadcast_to %column : !column -> !x
  %dx = gk.mul %wide, %gradient : !x
  return %y, %dx : tensor<3xf64>, !x
}

!filter = tensor<4x5x2xf64>
!pooled = tensor<2x5x2xf64>

func.func @conv(%dy: tensor<2x4x2xf64>, %w: !filter, %x: !image) -> (tensor<2x4x2xf64>, !filter) {
  %y = gk.conv %x, %w strides [2] dilations [1] low [1] high [0]
      : !image, !filter -> tensor<2x4x2xf64>
  %dw = gk.conv_filter_grad %dy, %x window [2] strides [2] dilations [1] low [1] high [0]
      : tensor<2x4x2xf64>, !image -> !filter
  return %y, %dw : tensor<2x4x2xf64>, !filter
}

func.func @average_pool(%dy: !pooled, %x: !image) -> (!pooled, !image) {
  %y = gk.average_pool %x window [3] strides [2] dilations [1] low [1] high [1] : !image -> !pooled
  %dx = gk.average_pool_grad %dy, %x window [3] strides [2] dilations [1] low [1] high [1]
      : !pooled, !image -> !image
  return %y, %dx : !pooled, !image
}

func.func @adaptive_average_pool(%dy: tensor<2x3x4xf64>, %x: !image) -> (tensor<2x3x4xf64>, !image) {
  %y = gk.adaptive_average_pool %x sizes [3, 4] : !image -> tensor<2x3x4xf64>
  %dx = gk.adaptive_average_pool_grad %dy sizes [5, 3] : tensor<2x3x4xf64> -> !image
  return %y, %dx : tensor<2x3x4xf64>, !image
}

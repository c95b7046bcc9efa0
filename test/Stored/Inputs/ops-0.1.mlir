module {
  func.func @f0() -> tensor<i8> {
    %0 = gk.constant dense<12> : tensor<i8>
    %1 = gk.constant dense<10> : tensor<i8>
    %2 = gk.and %0, %1 : tensor<i8>
    %3 = gk.or %0, %1 : tensor<i8>
    %4 = gk.xor %2, %3 : tensor<i8>
    %5 = gk.not %4 : tensor<i8>
    return %5 : tensor<i8>
  }
  func.func @f1(%arg0: tensor<4x8xf32>) -> tensor<4x8xf32> {
    %0 = gk.asin %arg0 : tensor<4x8xf32>
    %1 = gk.tan %0 : tensor<4x8xf32>
    %2 = gk.sinh %1 : tensor<4x8xf32>
    %3 = gk.cosh %2 : tensor<4x8xf32>
    %4 = gk.asinh %3 : tensor<4x8xf32>
    %5 = gk.acosh %4 : tensor<4x8xf32>
    %6 = gk.atanh %5 : tensor<4x8xf32>
    %7 = gk.sign %6 : tensor<4x8xf32>
    %8 = gk.floor_mod %7, %arg0 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %9 = gk.celu %8 alpha 2.000000e+00 : tensor<4x8xf32>
    %10 = gk.selu %9 alpha 1.500000e+00 gamma 1.250000e+00 : tensor<4x8xf32>
    %11 = gk.swish %10 alpha 1.500000e+00 : tensor<4x8xf32>
    %12 = gk.thresholded_relu %11 threshold 1.000000e+00 : tensor<4x8xf32>
    %13 = gk.shrink %12 threshold 5.000000e-01 bias 1.000000e+00 : tensor<4x8xf32>
    return %13 : tensor<4x8xf32>
  }
  func.func @f2(%arg0: index, %arg1: index) -> (index, index) {
    %0 = gk.same_size %arg0, %arg1 of "gk.dense"
    %1 = gk.broadcast_size %arg0, %arg1
    return %0, %1 : index, index
  }
  func.func @f3(%arg0: tensor<4x8xf32>, %arg1: tensor<f32>) -> (tensor<4x8xf32>, tensor<4x8xf32>) {
    %0 = gk.relu %arg0 : tensor<4x8xf32>
    %1 = gk.sigmoid %0 : tensor<4x8xf32>
    %2 = gk.silu %1 : tensor<4x8xf32>
    %3 = gk.softplus %2 : tensor<4x8xf32>
    %4 = gk.softsign %3 : tensor<4x8xf32>
    %5 = gk.mish %4 : tensor<4x8xf32>
    %6 = gk.hard_swish %5 : tensor<4x8xf32>
    %7 = gk.hard_sigmoid %6 : tensor<4x8xf32>
    %8 = gk.hard_sigmoid %7 slope 2.000000e-01 offset 2.500000e-01 : tensor<4x8xf32>
    %9 = gk.gelu %8 : tensor<4x8xf32>
    %10 = gk.gelu %9 approximate : tensor<4x8xf32>
    %11 = gk.leaky_relu %10, %arg1 : tensor<4x8xf32>, tensor<f32> -> tensor<4x8xf32>
    %12 = gk.elu %11, %arg1 : tensor<4x8xf32>, tensor<f32> -> tensor<4x8xf32>
    %13 = gk.softmax %12 axes [-1] : tensor<4x8xf32>
    %14 = gk.log_softmax %13 axes [0, 1] : tensor<4x8xf32>
    %result, %mask = gk.dropout %14, %arg0 keep 9.000000e-01 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>, tensor<4x8xf32>
    return %result, %mask : tensor<4x8xf32>, tensor<4x8xf32>
  }
  func.func @f4(%arg0: tensor<4xf64>) -> tensor<4xf32> {
    %0 = gk.rsqrt %arg0 : tensor<4xf64>
    %1 = gk.cast %0 : tensor<4xf64> -> tensor<4xf32>
    %2 = gk.exp %1 : tensor<4xf32>
    return %2 : tensor<4xf32>
  }
  func.func @f5() -> tensor<2xf32> {
    %0 = gk.constant dense<[1.000000e+00, -6.000000e+00]> : tensor<2xf32>
    %1 = gk.constant dense<[2.000000e+00, 4.000000e+00]> : tensor<2xf32>
    %2 = gk.add %0, %1 : tensor<2xf32>
    %3 = gk.mul %2, %1 : tensor<2xf32>
    %4 = gk.abs %3 : tensor<2xf32>
    %5 = gk.sub %4, %0 : tensor<2xf32>
    %6 = gk.div %5, %1 : tensor<2xf32>
    return %6 : tensor<2xf32>
  }
  func.func @f6(%arg0: tensor<?x1xf32>, %arg1: tensor<f32>) -> tensor<?x1xf32> {
    %0 = gk.dim %arg0 axis 0 : tensor<?x1xf32>
    %1 = gk.reshape %arg0 sizes(%0) : tensor<?x1xf32> -> tensor<?x1xf32>
    %2 = gk.broadcast_to %1 sizes(%0) : tensor<?x1xf32> -> tensor<?x1xf32>
    %3 = gk.transpose %2 permutation [0, 1] : tensor<?x1xf32> -> tensor<?x1xf32>
    %4 = gk.slice %3 starts [0, 0] steps [1, 1] sizes(%0) : tensor<?x1xf32> -> tensor<?x1xf32>
    %5 = gk.tile %4 repeats [1, 1] : tensor<?x1xf32> -> tensor<?x1xf32>
    %6 = gk.pad %5 with %arg1 low [0, 0] high [0, 0] : tensor<?x1xf32>, tensor<f32> -> tensor<?x1xf32>
    %7 = gk.concat %6 axis 0 : tensor<?x1xf32> -> tensor<?x1xf32>
    %8 = gk.reduce sum %7 axes [1] : tensor<?x1xf32> -> tensor<?x1xf32>
    return %8 : tensor<?x1xf32>
  }
  func.func @f7(%arg0: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
    %0 = gk.sin %arg0 : tensor<3xf32>
    %1 = gk.cos %arg0 : tensor<3xf32>
    %2 = gk.atan %arg0 : tensor<3xf32>
    return %0, %1, %2 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
  }
  func.func @f8(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = gk.constant dense<0.000000e+00> : tensor<2xf32>
    %1 = gk.compare gt %arg0, %0 : tensor<2xf32>
    %2 = gk.sqrt %arg0 : tensor<2xf32>
    %3 = gk.select %1, %2, %0 : tensor<2xf32>
    return %3 : tensor<2xf32>
  }
  func.func @f9(%arg0: tensor<4x8xf32>, %arg1: tensor<8xf32>, %arg2: tensor<f32>) -> (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xi1>, tensor<4x8xi1>) {
    %0 = gk.square %arg0 : tensor<4x8xf32>
    %1 = gk.reciprocal %0 : tensor<4x8xf32>
    %2 = gk.acos %1 : tensor<4x8xf32>
    %3 = gk.add_n %2, %arg1, %arg2 : tensor<4x8xf32>, tensor<8xf32>, tensor<f32> -> tensor<4x8xf32>
    %4 = gk.squared_difference %3, %arg1 : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>
    %5 = gk.mul_add %4, %arg2, %arg1 : tensor<4x8xf32>, tensor<f32>, tensor<8xf32> -> tensor<4x8xf32>
    %6 = gk.clip_by_norm %5, %arg2, %arg2 : tensor<4x8xf32>, tensor<f32>, tensor<f32> -> tensor<4x8xf32>
    %7 = gk.clip %6 high(%arg2 : tensor<f32>) : tensor<4x8xf32> -> tensor<4x8xf32>
    %8 = gk.clip %7 low(%arg2 : tensor<f32>) high(%arg1 : tensor<8xf32>) : tensor<4x8xf32> -> tensor<4x8xf32>
    %9 = gk.bias_add %8, %arg1 axis -1 : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>
    %10 = gk.is_nan %9 : tensor<4x8xf32> -> tensor<4x8xi1>
    %11 = gk.is_inf %9 : tensor<4x8xf32> -> tensor<4x8xi1>
    %12 = gk.complex %9, %arg1 : tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xcomplex<f32>>
    %13 = gk.real %12 : tensor<4x8xcomplex<f32>> -> tensor<4x8xf32>
    %14 = gk.imag %12 : tensor<4x8xcomplex<f32>> -> tensor<4x8xf32>
    %15 = gk.complex_abs %12 : tensor<4x8xcomplex<f32>> -> tensor<4x8xf32>
    return %13, %14, %15, %10, %11 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xi1>, tensor<4x8xi1>
  }
  func.func @f10(%arg0: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
    %0 = gk.erf %arg0 : tensor<3xf32>
    %1 = gk.erfc %arg0 : tensor<3xf32>
    return %0, %1 : tensor<3xf32>, tensor<3xf32>
  }
  func.func @f11(%arg0: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
    %0 = gk.exp %arg0 : tensor<f32>
    %1 = gk.expm1 %arg0 : tensor<f32>
    %2 = gk.log %arg0 : tensor<f32>
    %3 = gk.log1p %arg0 : tensor<f32>
    return %0, %1, %2, %3 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
  }
  func.func @f12(%arg0: tensor<4x8xf32>, %arg1: tensor<8xf32>, %arg2: tensor<4xi64>) -> (tensor<f32>, tensor<4x1xf32>) {
    %0 = gk.hardmax %arg0 axis -1 : tensor<4x8xf32>
    %1 = gk.cumsum %0 axis 0 exclusive reverse : tensor<4x8xf32>
    %2 = gk.standardize %1 axes [0] epsilon 1.000000e-09 : tensor<4x8xf32>
    %3 = gk.lp_normalize %2 axes [1] p 1.000000e+00 : tensor<4x8xf32>
    %4 = gk.local_response_norm %3 size 3 alpha 1.000000e-04 beta 7.500000e-01 bias 1.000000e+00 : tensor<4x8xf32>
    %5 = gk.nll_loss %4, %arg2, %arg1 reduction "mean" ignore -100 : tensor<4x8xf32>, tensor<4xi64>, tensor<8xf32> -> tensor<f32>
    %6 = gk.lp_norm %4 axes [1] keep_dims p 3.000000e+00 : tensor<4x8xf32> -> tensor<4x1xf32>
    return %5, %6 : tensor<f32>, tensor<4x1xf32>
  }
  func.func @f13(%arg0: tensor<4x8xf32>, %arg1: tensor<i64>) -> tensor<4x11xf32> {
    %0 = gk.eye_like %arg0 diagonal -1 : tensor<4x8xf32> -> tensor<4x8xf32>
    %1 = gk.triangle %arg0, %arg1 upper : tensor<4x8xf32>, tensor<i64> -> tensor<4x8xf32>
    %2 = gk.einsum "ij,kj" %0, %1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x4xf32>
    %3 = gk.extend %2 mode "reflect" low [0, 5] high [0, 2] : tensor<4x4xf32> -> tensor<4x11xf32>
    return %3 : tensor<4x11xf32>
  }
  func.func @f14(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %0 = gk.floor %arg0 : tensor<4xf32>
    %1 = gk.ceil %arg0 : tensor<4xf32>
    %2 = gk.round %arg0 : tensor<4xf32>
    %3 = gk.abs %arg0 : tensor<4xf32>
    return %0, %1, %2, %3 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
  func.func @f15(%arg0: tensor<4xi8>, %arg1: tensor<4xi8>) -> (tensor<4xi8>, tensor<4xi8>) {
    %0 = gk.shift_left %arg0, %arg1 : tensor<4xi8>
    %1 = gk.shift_right %arg0, %arg1 : tensor<4xi8>
    return %0, %1 : tensor<4xi8>, tensor<4xi8>
  }
  func.func @f16(%arg0: tensor<3xf32>, %arg1: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
    %0 = gk.max %arg0, %arg1 : tensor<3xf32>
    %1 = gk.min %arg0, %arg1 : tensor<3xf32>
    return %0, %1 : tensor<3xf32>, tensor<3xf32>
  }
  func.func @f17(%arg0: tensor<1x2xf32>) -> tensor<2xf32> {
    %0 = gk.squeeze %arg0 : tensor<1x2xf32> -> tensor<2xf32>
    %1 = gk.opaque "Swish"(%0) with {beta = 1.500000e+00 : f64} : (tensor<2xf32>) -> tensor<2xf32>
    return %1 : tensor<2xf32>
  }
  func.func @f18(%arg0: tensor<4x8xf32>, %arg1: tensor<4x1xi64>) -> (tensor<4x8xf32>, tensor<4xf32>) {
    %0 = gk.take %arg0, %arg1 axis 0 : tensor<4x8xf32>, tensor<4x1xi64> -> tensor<4x1x8xf32>
    %1 = gk.gather_elements %arg0, %arg1 axis -1 : tensor<4x8xf32>, tensor<4x1xi64> -> tensor<4x1xf32>
    %2 = gk.gather_nd %arg0, %arg1 batch_axes 1 : tensor<4x8xf32>, tensor<4x1xi64> -> tensor<4xf32>
    %3 = gk.scatter_elements max %arg0, %arg1, %1 axis 1 : tensor<4x8xf32>, tensor<4x1xi64>, tensor<4x1xf32>
    %4 = gk.scatter_nd %3, %arg1, %arg0 : tensor<4x8xf32>, tensor<4x1xi64>, tensor<4x8xf32>
    return %4, %2 : tensor<4x8xf32>, tensor<4xf32>
  }
  func.func @f19(%arg0: tensor<5xf32>) -> tensor<5xf32> {
    %0 = gk.tanh %arg0 : tensor<5xf32>
    return %0 : tensor<5xf32>
  }
  func.func @f20(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    %0 = gk.neg %arg0 : tensor<?xf32>
    return %0 : tensor<?xf32>
  }
  func.func @f21(%arg0: tensor<4x8xf32>, %arg1: tensor<4xi32>) -> (tensor<4x1xf32>, tensor<8xf32>, tensor<f32>, tensor<4x1xi32>, tensor<1xf32>, tensor<1xf32>, tensor<3x8xf32>) {
    %0 = gk.mean %arg0 axes [-1] keep_dims : tensor<4x8xf32> -> tensor<4x1xf32>
    %1 = gk.log_sum_exp %arg0 axes [0] : tensor<4x8xf32> -> tensor<8xf32>
    %2 = gk.square_sum %arg0 axes [0, 1] : tensor<4x8xf32> -> tensor<f32>
    %index, %value = gk.arg_reduce max %arg0 axis 1 keep_dims last : tensor<4x8xf32> -> tensor<4x1xi32>, tensor<4x1xf32>
    %3 = gk.equal_count %arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<1xf32>
    %4 = gk.float_status %arg0 : tensor<4x8xf32> -> tensor<1xf32>
    %5 = gk.segment_sum %arg0, %arg1 segments 3 : tensor<4x8xf32>, tensor<4xi32> -> tensor<3x8xf32>
    return %0, %1, %2, %index, %3, %4, %5 : tensor<4x1xf32>, tensor<8xf32>, tensor<f32>, tensor<4x1xi32>, tensor<1xf32>, tensor<1xf32>, tensor<3x8xf32>
  }
  func.func @f22(%arg0: tensor<4x8xf32>, %arg1: tensor<4x8xf32>, %arg2: tensor<8xf32>, %arg3: tensor<4x1xf32>, %arg4: tensor<f32>) -> (tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>) {
    %0 = gk.sigmoid_grad %arg0, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %1 = gk.tanh_grad %0, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %2 = gk.sqrt_grad %1, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %3 = gk.softplus_grad %2, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %4 = gk.silu_grad %3, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %5 = gk.relu_grad %4, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %6 = gk.gelu_grad %5, %arg1 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %7 = gk.gelu_grad %6, %arg1 approximate : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %8 = gk.dropout_grad %7, %arg1 keep 5.000000e-01 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %dlhs, %drhs = gk.extremum_grad max %8, %arg1, %arg2 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>, tensor<8xf32>
    %9 = gk.bias_add_grad %dlhs axis 1 : tensor<4x8xf32> -> tensor<8xf32>
    %10 = gk.softmax_grad %dlhs, %arg1, %arg4 axes [1] : tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32> -> tensor<4x8xf32>
    %11 = gk.log_softmax_grad %10, %arg1 axes [1] : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %dx, %dgamma, %dbeta = gk.layer_norm_grad %11, %arg1, %9, %arg3, %arg3 axis 1 params_axis 1 epsilon 1.000000e-05 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32>, tensor<4x1xf32>, tensor<4x1xf32> -> tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>
    %dx_0, %dgamma_1, %dbeta_2 = gk.batch_norm_grad %dx, %arg1, %dgamma, %dbeta, %drhs axis 1 epsilon 1.000000e-05 training : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32> -> tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>
    return %dx_0, %dgamma_1, %dbeta_2 : tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>
  }
  func.func @f23(%arg0: tensor<?xi32>, %arg1: tensor<?xi32>) -> tensor<?x2xi32> {
    %0 = gk.windows %arg0 axis 0 size 2 stride 1 dilation 1 : tensor<?xi32> -> tensor<?x2xi32>
    %1 = gk.gather %0, %arg1 axis 0 : tensor<?x2xi32>, tensor<?xi32> -> tensor<?x2xi32>
    return %1 : tensor<?x2xi32>
  }
  func.func @f24(%arg0: tensor<2x3xi32>) -> index {
    %0 = gk.read_size %arg0 at 5 : tensor<2x3xi32>
    return %0 : index
  }
  func.func @f25(%arg0: tensor<6xf32>, %arg1: tensor<6xf32>) -> tensor<6xf32> {
    %0 = gk.pow %arg0, %arg1 : tensor<6xf32>
    return %0 : tensor<6xf32>
  }
  func.func @f26(%arg0: tensor<4xi64>) -> tensor<4xi64> {
    %0 = gk.fill_like %arg0 value 2.500000e+00 : tensor<4xi64>
    return %0 : tensor<4xi64>
  }
  func.func @f27(%arg0: tensor<5x37xi32>) -> tensor<5x37xi32> {
    %0 = gk.scan sum %arg0 axis 1 : tensor<5x37xi32>
    return %0 : tensor<5x37xi32>
  }
  func.func @f28(%arg0: tensor<2x2xf32>, %arg1: tensor<complex<f32>>) -> (tensor<2xcomplex<f32>>, tensor<2xf32>) {
    %0 = gk.as_complex %arg0 : tensor<2x2xf32> -> tensor<2xcomplex<f32>>
    %1 = gk.as_real %arg1 : tensor<complex<f32>> -> tensor<2xf32>
    return %0, %1 : tensor<2xcomplex<f32>>, tensor<2xf32>
  }
  func.func @f29(%arg0: tensor<1xui8>) -> tensor<4xui8> {
    %0 = gk.expand %arg0 shape [4] : tensor<1xui8> -> tensor<4xui8>
    return %0 : tensor<4xui8>
  }
  func.func @f30(%arg0: tensor<2x4xi64>) -> tensor<8x1xi64> {
    %0 = gk.flatten %arg0 axis 2 : tensor<2x4xi64> -> tensor<8x1xi64>
    return %0 : tensor<8x1xi64>
  }
  func.func @f31(%arg0: tensor<1x2x8x8xf32>, %arg1: tensor<1x2x8xf32>) -> (tensor<1x2x8x8xf32>, tensor<1x2x4xf32>, tensor<1x2x4xi64>) {
    %0 = gk.space_to_depth %arg0 block 2 : tensor<1x2x8x8xf32> -> tensor<1x8x4x4xf32>
    %1 = gk.depth_to_space %0 block 2 channels_first : tensor<1x8x4x4xf32> -> tensor<1x2x8x8xf32>
    %result, %indices = gk.max_pool %arg1 window [3] strides [2] dilations [1] low [0] high [0] ceil column_major : tensor<1x2x8xf32> -> tensor<1x2x4xf32>, tensor<1x2x4xi64>
    %2 = gk.average_pool %result window [3] strides [1] dilations [1] low [1] high [1] count_padding : tensor<1x2x4xf32> -> tensor<1x2x4xf32>
    %3 = gk.lp_pool %2 window [2] strides [1] dilations [2] low [1] high [1] p 2.000000e+00 : tensor<1x2x4xf32> -> tensor<1x2x4xf32>
    return %1, %3, %indices : tensor<1x2x8x8xf32>, tensor<1x2x4xf32>, tensor<1x2x4xi64>
  }
  func.func @f32(%arg0: tensor<?x8xf32>) -> tensor<i64> {
    %0 = gk.dim %arg0 axis 1 : tensor<?x8xf32>
    %1 = gk.from_size %0 : tensor<i64>
    return %1 : tensor<i64>
  }
  func.func @f33(%arg0: index) -> index {
    %0 = gk.iota axis 0 sizes(%arg0) : tensor<?xi32>
    %1 = gk.dim %0 axis 0 : tensor<?xi32>
    return %1 : index
  }
  func.func @f34(%arg0: tensor<4xf32>) -> tensor<?x1xf32> {
    %0 = gk.expand_dims %arg0 axis 1 : tensor<4xf32> -> tensor<?x1xf32>
    return %0 : tensor<?x1xf32>
  }
  func.func @f35(%arg0: tensor<2xf32>) -> tensor<1x1xf32> {
    %0 = gk.kernel(%arg0) : (tensor<2xf32>) -> tensor<1x1xf32> {
    ^bb0(%arg1: tensor<2xf32>):
      %1 = gk.broadcast_to %arg1 : tensor<2xf32> -> tensor<3x2xf32>
      %2 = gk.reduce sum %1 axes [0, 1] : tensor<3x2xf32> -> tensor<1x1xf32>
      gk.yield %2 : tensor<1x1xf32>
    }
    return %0 : tensor<1x1xf32>
  }
  func.func @f36(%arg0: tensor<4xi64>, %arg1: tensor<4xi64>) -> tensor<4x2xi64> {
    %0 = gk.stack %arg0, %arg1 axis 1 : tensor<4xi64>, tensor<4xi64> -> tensor<4x2xi64>
    return %0 : tensor<4x2xi64>
  }
  func.func @f37(%arg0: tensor<?x?xf32>, %arg1: tensor<?x?xf32>) -> tensor<?x?xf32> {
    %0 = gk.matmul %arg0, %arg1 : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
    return %0 : tensor<?x?xf32>
  }
  func.func @f38(%arg0: tensor<2x1xf32>) -> tensor<4x2x3xf32> {
    %0 = gk.expand_as %arg0 target_shape [4, 2, 3] : tensor<2x1xf32> -> tensor<4x2x3xf32>
    return %0 : tensor<4x2x3xf32>
  }
  func.func @f39(%arg0: tensor<3x5xf64>, %arg1: tensor<3x5xf64>, %arg2: tensor<3x5xf64>) -> (tensor<3x5xf64>, tensor<3x5xf64>) {
    %0 = gk.sigmoid_cross_entropy %arg1, %arg2 : tensor<3x5xf64>, tensor<3x5xf64> -> tensor<3x5xf64>
    %1 = gk.sigmoid_cross_entropy_grad %arg0, %arg1, %arg2 : tensor<3x5xf64>, tensor<3x5xf64>, tensor<3x5xf64> -> tensor<3x5xf64>
    return %0, %1 : tensor<3x5xf64>, tensor<3x5xf64>
  }
  func.func @f40(%arg0: tensor<2x4xi64>) -> tensor<1x2xi64> {
    %0 = gk.strided_slice %arg0 begins [1, -1] ends [99, -99] steps [1, -2] : tensor<2x4xi64> -> tensor<1x2xi64>
    return %0 : tensor<1x2xi64>
  }
  func.func @f41() -> tensor<3xi8> {
    %0 = gk.constant dense<[-7, 7, -128]> : tensor<3xi8>
    %1 = gk.constant dense<[2, 0, -1]> : tensor<3xi8>
    %2 = gk.rem %0, %1 : tensor<3xi8>
    return %2 : tensor<3xi8>
  }
  func.func @f42(%arg0: tensor<2xf16>, %arg1: tensor<f16>) -> (tensor<2xf16>, tensor<2xf16>) {
    %result, %mean, %variance = gk.layer_norm %arg0, %arg1 axis 0 epsilon 1.000000e-05 : tensor<2xf16>, tensor<f16> -> tensor<2xf16>, tensor<1xf32>, tensor<1xf32>
    %result_0, %rstd = gk.rms_norm %arg0, %arg1 axis 0 epsilon 1.000000e-05 : tensor<2xf16>, tensor<f16> -> tensor<2xf16>, tensor<1xf32>
    return %result, %result_0 : tensor<2xf16>, tensor<2xf16>
  }
  func.func @f43(%arg0: tensor<3xi64>, %arg1: tensor<i64>, %arg2: tensor<i64>) -> tensor<3x3xi64> {
    %0 = gk.one_hot %arg0, %arg1, %arg2 depth 3 axis -1 : tensor<3xi64>, tensor<i64>, tensor<i64> -> tensor<3x3xi64>
    return %0 : tensor<3x3xi64>
  }
  func.func @f44(%arg0: tensor<7x70xf32>, %arg1: tensor<30xi32>, %arg2: tensor<30x70xf32>) -> tensor<7x70xf32> {
    %0 = gk.scatter sum %arg0, %arg1, %arg2 : tensor<7x70xf32>, tensor<30xi32>, tensor<30x70xf32>
    return %0 : tensor<7x70xf32>
  }
  func.func @f45(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> (tensor<f32>, tensor<2xf32>) {
    %loss, %gradient = gk.softmax_cross_entropy %arg0, %arg1 : tensor<2xf32>, tensor<2xf32> -> tensor<f32>, tensor<2xf32>
    return %loss, %gradient : tensor<f32>, tensor<2xf32>
  }
  func.func @f46(%arg0: tensor<1x1x2x4xf64>, %arg1: tensor<1x2x2xf64>, %arg2: tensor<1x2x2xf64>) -> tensor<1x1x2x4xf64> {
    %0 = gk.rotary_embedding %arg0, %arg1, %arg2 : tensor<1x1x2x4xf64>, tensor<1x2x2xf64>, tensor<1x2x2xf64> -> tensor<1x1x2x4xf64>
    return %0 : tensor<1x1x2x4xf64>
  }
  func.func @f47(%arg0: tensor<1x4x2x2xf64>, %arg1: tensor<1x2x2x2xf64>, %arg2: tensor<1x2x2x1xf64>) -> tensor<1x4x2x1xf64> {
    %result = gk.attention %arg0, %arg1, %arg2 causal : tensor<1x4x2x2xf64>, tensor<1x2x2x2xf64>, tensor<1x2x2x1xf64> -> tensor<1x4x2x1xf64>
    return %result : tensor<1x4x2x1xf64>
  }
  func.func @f48(%arg0: tensor<1x3x8x8xf16>, %arg1: tensor<16x3x3x3xf16>) -> tensor<1x16x4x4xf16> {
    %0 = gk.conv %arg0, %arg1 strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1] : tensor<1x3x8x8xf16>, tensor<16x3x3x3xf16> -> tensor<1x16x4x4xf16>
    return %0 : tensor<1x16x4x4xf16>
  }
  func.func @f49(%arg0: tensor<2xf64>, %arg1: tensor<f64>, %arg2: tensor<f64>, %arg3: tensor<2xf64>, %arg4: tensor<2xf64>) -> tensor<2xf64> {
    %0 = gk.lamb_apply %arg0, %arg1, %arg2, %arg3, %arg4 : tensor<2xf64>, tensor<f64>, tensor<f64>, tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
    return %0 : tensor<2xf64>
  }
  func.func @f50(%arg0: tensor<3x2xf64>, %arg1: tensor<2xf64>, %arg2: tensor<2xf64>, %arg3: tensor<2xf64>, %arg4: tensor<2xf64>) -> tensor<3x2xf64> {
    %0 = gk.batch_norm %arg0, %arg1, %arg2, %arg3, %arg4 axis 1 epsilon 1.000000e-01 : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64> -> tensor<3x2xf64>
    return %0 : tensor<3x2xf64>
  }
  func.func @f51(%arg0: tensor<1x4x2xf64>, %arg1: tensor<4xf64>, %arg2: tensor<4xf64>) -> (tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>) {
    %result, %mean, %rstd = gk.group_norm %arg0, %arg1, %arg2 groups 2 epsilon 1.000000e-01 : tensor<1x4x2xf64>, tensor<4xf64>, tensor<4xf64> -> tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>
    return %result, %mean, %rstd : tensor<1x4x2xf64>, tensor<1x2xf64>, tensor<1x2xf64>
  }
  func.func @f52(%arg0: tensor<4x8xf32>, %arg1: tensor<f32>) -> (tensor<4xf32>, tensor<4x8xf32>) {
    %0 = gk.sigmoid_cross_entropy %arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %1 = gk.sigmoid_cross_entropy_grad %0, %arg0, %arg0 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    %loss, %gradient = gk.softmax_cross_entropy %1, %arg0 : tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4xf32>, tensor<4x8xf32>
    %new_weight, %new_m, %new_v = gk.adam %arg0, %arg0, %arg0, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1, %gradient nesterov : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<4x8xf32> -> tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>
    %new_weight_0, %new_m_1, %new_v_2 = gk.adam_weight_decay %new_weight, %new_m, %new_v, %arg1, %arg1, %arg1, %arg1, %arg1, %gradient : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<4x8xf32> -> tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>
    %update, %new_v_3, %new_m_4 = gk.lamb_update %gradient, %new_v_2, %new_m_1, %new_weight_0, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1, %arg1 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32> -> tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>
    %2 = gk.lamb_apply %arg1, %arg1, %arg1, %update, %arg0 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<4x8xf32>, tensor<4x8xf32> -> tensor<4x8xf32>
    return %loss, %2 : tensor<4xf32>, tensor<4x8xf32>
  }
  func.func @f53(%arg0: tensor<3x2xf64>, %arg1: tensor<2xf64>, %arg2: tensor<2xf64>, %arg3: tensor<2xf64>, %arg4: tensor<2xf64>) -> (tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
    %result, %new_mean, %new_variance, %mean, %rstd = gk.batch_norm_training %arg0, %arg1, %arg2, %arg3, %arg4 axis 1 epsilon 1.000000e-01 momentum 2.500000e-01 : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64> -> tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
    return %result, %new_mean, %new_variance, %mean, %rstd : tensor<3x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  }
  func.func @split(%arg0: tensor<4xf32> {gk.name = "x"}) -> tensor<2xf32> {
    %0:2 = gk.split %arg0 axis 0 : tensor<4xf32> -> tensor<2xf32>, tensor<2xf32>
    return %0#1 : tensor<2xf32>
  }
}

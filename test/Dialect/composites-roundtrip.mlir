// Every composite op parses, prints and expands: to primitives, without a warning.

// RUN: gk-opt %s --verify-roundtrip | FileCheck %s
// RUN: gk-opt %s --gk-expand --verify-diagnostics -o /dev/null

!x = tensor<4x8xf32>
!h = tensor<4x8xf16>
!row = tensor<8xf32>
!column = tensor<4x1xf32>
!s = tensor<f32>

// CHECK-LABEL: func.func @quantized
// CHECK: gk.quantize %{{.+}} axis 1 block 8 bits 4 :
func.func @quantized(%x: !x, %scale: !column, %image: tensor<1x1x4xui8>) {
  %0 = gk.quantize %x, %scale axis 1 block 8 bits 4 : !x, !column -> tensor<4x8xi8>
  %1 = gk.dequantize %0, %scale axis 1 block 8 : tensor<4x8xi8>, !column -> !x
  %2, %step, %zero = gk.dynamic_quantize %1 : !x -> tensor<4x8xui8>, !s, tensor<ui8>
  %3 = gk.integer_matmul %image, %2, %zero, %zero
      : tensor<1x1x4xui8>, tensor<4x8xui8>, tensor<ui8>, tensor<ui8> -> tensor<1x1x8xi32>
  %4 = gk.integer_conv %image, %image, %zero, %zero strides [1] dilations [1] low [1] high [0]
      : tensor<1x1x4xui8>, tensor<1x1x4xui8>, tensor<ui8>, tensor<ui8> -> tensor<1x1x2xi32>
  return
}

// CHECK-LABEL: func.func @codes
// CHECK: gk.pack_codes %{{.+}} axis 1 radix 3 group 5 :
func.func @codes(%bytes: tensor<4x18xui8>) {
  %0 = gk.pack_codes %bytes axis 1 radix 3 group 5 : tensor<4x18xui8> -> tensor<4x1xui32>
  %1 = gk.unpack_codes %0 axis -1 radix 16 : tensor<4x1xui32> -> tensor<4x8xui8>
  %2 = gk.dequantize_blocks %bytes format "q4_0" : tensor<4x18xui8> -> tensor<4x32xf32>
  %3 = gk.round_float %2 format "f8E5M2" saturate : tensor<4x32xf32>
  return
}

// CHECK-LABEL: func.func @sequences_and_signals
// CHECK: gk.random_normal %{{.+}} deviation 2.000000e+00 :
// CHECK: gk.dft %{{.+}} axis 0 length 6 inverse onesided :
func.func @sequences_and_signals(%x: !x, %row: !row, %s: !s, %seed: tensor<i64>, %n: tensor<4xi64>,
                                 %experts: tensor<3x8x2xf32>) {
  %0 = gk.random_uniform %x, %seed : !x, tensor<i64> -> !x
  %1 = gk.random_normal %x, %seed deviation 2.0 : !x, tensor<i64> -> !x
  %2 = gk.multinomial %1, %0 : !x, !x -> tensor<4x8xi32>
  %3 = gk.grouped_matmul %x, %experts, %2
      : !x, tensor<3x8x2xf32>, tensor<4x8xi32> -> tensor<4x8x2xf32>
  %4 = gk.dft %3 axis 0 length 6 inverse onesided : tensor<4x8x2xf32> -> tensor<6x8x1xf32>
  %5 = gk.cosine_window %row size 8 periodic : !row -> !row
  %6 = gk.mel_weights %s, %s bands 8 length 6 rate 100 : !s, !s -> !x
  %7 = gk.cumprod %x axis 1 exclusive : !x
  %8 = gk.log_cumsum_exp %7 axis -1 : !x
  %9 = gk.reverse_sequence %8, %n : !x, tensor<4xi64> -> !x
  %10 = gk.update_cache %x, %9, %n axis 1 circular : !x, !x, tensor<4xi64> -> !x
  return
}

// CHECK-LABEL: func.func @activations
// CHECK: gk.hard_sigmoid %{{.+}} slope 2.000000e-01 offset 2.500000e-01 : tensor<4x8xf32>
// CHECK: gk.gelu %{{.+}} approximate : tensor<4x8xf32>
// CHECK: gk.softmax %{{.+}} axes [-1] : tensor<4x8xf32>
func.func @activations(%x: !x, %s: !s) -> (!x, !x) {
  %0 = gk.relu %x : !x
  %1 = gk.sigmoid %0 : !x
  %2 = gk.silu %1 : !x
  %3 = gk.softplus %2 : !x
  %4 = gk.softsign %3 : !x
  %5 = gk.mish %4 : !x
  %6 = gk.hard_swish %5 : !x
  %7 = gk.hard_sigmoid %6 : !x
  %8 = gk.hard_sigmoid %7 slope 0.2 offset 0.25 : !x
  %9 = gk.gelu %8 : !x
  %10 = gk.gelu %9 approximate : !x
  %11 = gk.leaky_relu %10, %s : !x, !s -> !x
  %12 = gk.elu %11, %s : !x, !s -> !x
  %13 = gk.softmax %12 axes [-1] : !x
  %14 = gk.log_softmax %13 axes [0, 1] : !x
  %y, %mask = gk.dropout %14, %x keep 0.9 : !x, !x -> !x, !x
  return %y, %mask : !x, !x
}

// CHECK-LABEL: func.func @resampling
// CHECK: gk.resize %{{.+}}, %{{.+}} axes [2, 3] sizes [3, 5] mode "cubic" coordinates "tf_crop_and_resize" fill
!image = tensor<1x2x4x4xf32>
func.func @resampling(%x: !image, %w: tensor<2x2x1x1xf32>, %region: tensor<4xf32>, %map: tensor<1x2x3xf32>,
                  %boxes: tensor<1x4xf32>, %which: tensor<1xi64>)
    -> (tensor<1x2x3x5xf32>, !image, !image, !image, tensor<1x2x7x7xf32>, tensor<1x1x4xf32>, !image,
        tensor<1x2x4x3xf32>, tensor<1x2x4x3xf32>) {
  %0 = gk.resize %x, %region axes [2, 3] sizes [3, 5] mode "cubic" coordinates "tf_crop_and_resize"
      fill 1.0 : !image, tensor<4xf32> -> tensor<1x2x3x5xf32>
  %grid = gk.affine_grid %map sizes [4, 4] align_corners : tensor<1x2x3xf32> -> tensor<1x4x4x2xf32>
  %1 = gk.grid_sample %x, %grid mode "nearest" : !image, tensor<1x4x4x2xf32> -> !image
  %2 = gk.roi_align %x, %boxes, %which bins [4, 4] scale 0.5 samples 2 half_pixel
      : !image, tensor<1x4xf32>, tensor<1xi64> -> !image
  %3 = gk.roi_pool %x, %boxes, %which bins [4, 4] scale 0.5
      : !image, tensor<1x4xf32>, tensor<1xi64> -> !image
  %4 = gk.conv_transpose %x, %w strides [2, 2] dilations [1, 1] low [0, 0] high [0, 0]
      : !image, tensor<2x2x1x1xf32> -> tensor<1x2x7x7xf32>
  %5 = gk.col2im %map sizes [4] window [2] strides [1] dilations [1] low [0] high [0]
      : tensor<1x2x3xf32> -> tensor<1x1x4xf32>
  %6 = gk.deform_conv %x, %w, %x strides [1, 1] dilations [1, 1] low [0, 0] high [0, 0]
      : !image, tensor<2x2x1x1xf32>, !image -> !image
  %7 = gk.adaptive_average_pool %x sizes [3] : !image -> tensor<1x2x4x3xf32>
  %8 = gk.adaptive_max_pool %x sizes [3] : !image -> tensor<1x2x4x3xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : tensor<1x2x3x5xf32>, !image, !image, !image,
      tensor<1x2x7x7xf32>, tensor<1x1x4xf32>, !image, tensor<1x2x4x3xf32>, tensor<1x2x4x3xf32>
}

// CHECK-LABEL: func.func @arithmetic
// CHECK: gk.clip %{{.+}} high(%{{.+}} : tensor<f32>) : tensor<4x8xf32> -> tensor<4x8xf32>
func.func @arithmetic(%x: !x, %row: !row, %s: !s) -> (!x, !x, !x, tensor<4x8xi1>, tensor<4x8xi1>) {
  %0 = gk.square %x : !x
  %1 = gk.reciprocal %0 : !x
  %2 = gk.acos %1 : !x
  %3 = gk.add_n %2, %row, %s : !x, !row, !s -> !x
  %4 = gk.squared_difference %3, %row : !x, !row -> !x
  %5 = gk.mul_add %4, %s, %row : !x, !s, !row -> !x
  %6 = gk.clip_by_norm %5, %s, %s : !x, !s, !s -> !x
  %7 = gk.clip %6 high(%s : !s) : !x -> !x
  %8 = gk.clip %7 low(%s : !s) high(%row : !row) : !x -> !x
  %9 = gk.bias_add %8, %row axis -1 : !x, !row -> !x
  %nan = gk.is_nan %9 : !x -> tensor<4x8xi1>
  %inf = gk.is_inf %9 : !x -> tensor<4x8xi1>
  %z = gk.complex %9, %row : !x, !row -> tensor<4x8xcomplex<f32>>
  %real = gk.real %z : tensor<4x8xcomplex<f32>> -> !x
  %imag = gk.imag %z : tensor<4x8xcomplex<f32>> -> !x
  %abs = gk.complex_abs %z : tensor<4x8xcomplex<f32>> -> !x
  return %real, %imag, %abs, %nan, %inf : !x, !x, !x, tensor<4x8xi1>, tensor<4x8xi1>
}

// CHECK-LABEL: func.func @gradients
// CHECK: gk.extremum_grad max %{{.+}} -> tensor<4x8xf32>, tensor<8xf32>
func.func @gradients(%dy: !x, %x: !x, %row: !row, %column: !column, %s: !s) -> (!x, !row, !row) {
  %0 = gk.sigmoid_grad %dy, %x : !x, !x -> !x
  %1 = gk.tanh_grad %0, %x : !x, !x -> !x
  %2 = gk.sqrt_grad %1, %x : !x, !x -> !x
  %3 = gk.softplus_grad %2, %x : !x, !x -> !x
  %4 = gk.silu_grad %3, %x : !x, !x -> !x
  %5 = gk.relu_grad %4, %x : !x, !x -> !x
  %6 = gk.gelu_grad %5, %x : !x, !x -> !x
  %7 = gk.gelu_grad %6, %x approximate : !x, !x -> !x
  %8 = gk.dropout_grad %7, %x keep 0.5 : !x, !x -> !x
  %9:2 = gk.extremum_grad max %8, %x, %row : !x, !x, !row -> !x, !row
  %10 = gk.bias_add_grad %9#0 axis 1 : !x -> !row
  %11 = gk.softmax_grad %9#0, %x, %s axes [1] : !x, !x, !s -> !x
  %12 = gk.log_softmax_grad %11, %x axes [1] : !x, !x -> !x
  %13:3 = gk.layer_norm_grad %12, %x, %10, %column, %column axis 1 params_axis 1 epsilon 1.0e-5
      : !x, !x, !row, !column, !column -> !x, !row, !row
  %14:3 = gk.batch_norm_grad %13#0, %x, %13#1, %13#2, %9#1 axis 1 epsilon 1.0e-5 training
      : !x, !x, !row, !row, !row -> !x, !row, !row
  return %14#0, %14#1, %14#2 : !x, !row, !row
}

!q = tensor<2x8x5x16xf32>
!kv = tensor<2x2x7x16xf32>
!scores = tensor<2x8x5x7xf32>

// CHECK-LABEL: func.func @attention
// CHECK: gk.rotary_embedding %{{.+}} interleaved :
// CHECK: gk.attention {{.+}} mask(%{{.+}} : tensor<5x7xi1>) causal past %{{.+}} scale 5.000000e-01 softcap 3.000000e+01 stage 2 :
func.func @attention(%q: !q, %kv: !kv, %mask: tensor<5x7xi1>, %angles: tensor<5x8xf32>,
                     %table: tensor<99x4xf32>, %at: tensor<2x5xi64>) -> (!q, !scores) {
  %past = arith.constant 2 : index
  %0 = gk.rotary_embedding %q, %angles, %angles : !q, tensor<5x8xf32>, tensor<5x8xf32> -> !q
  %1 = gk.rotary_embedding %0, %table, %table, %at interleaved
      : !q, tensor<99x4xf32>, tensor<99x4xf32>, tensor<2x5xi64> -> !q
  %2:2 = gk.attention %1, %kv, %kv mask(%mask : tensor<5x7xi1>) causal past %past scale 0.5
      softcap 30.0 stage 2 : !q, !kv, !kv -> !q, !scores
  %3 = gk.attention %2#0, %kv, %kv : !q, !kv, !kv -> !q
  return %3, %2#1 : !q, !scores
}

// CHECK-LABEL: func.func @products
// CHECK: gk.dense %{{.+}} transpose_rhs :
// CHECK: gk.conv %{{.+}} strides [2, 1] dilations [1, 2] low [1, 0] high [0, 1] groups 2 :
func.func @products(%h: !h, %bias: tensor<4xf32>, %image: tensor<?x6x8x8xf32>,
                    %filter: tensor<4x3x3x3xf32>) -> (tensor<4x4xf16>, tensor<?x4x4x5xf32>) {
  %0 = gk.dense %h, %h, %bias transpose_rhs : !h, !h, tensor<4xf32> -> tensor<4x4xf16>
  %1 = gk.conv %image, %filter, %bias strides [2, 1] dilations [1, 2] low [1, 0] high [0, 1] groups 2
      : tensor<?x6x8x8xf32>, tensor<4x3x3x3xf32>, tensor<4xf32> -> tensor<?x4x4x5xf32>
  return %0, %1 : tensor<4x4xf16>, tensor<?x4x4x5xf32>
}

// CHECK-LABEL: func.func @layout
// CHECK: gk.strided_slice %{{.+}} begins [1, -1] ends [99, -99] steps [1, -2] :
func.func @layout(%x: !x, %ids: tensor<4xi32>, %s: !s) -> (tensor<3x4xf32>, !x, !x, !x) {
  %0 = gk.strided_slice %x begins [1, -1] ends [99, -99] steps [1, -2] : !x -> tensor<3x4xf32>
  %1:2 = gk.split %x axis -1 : !x -> tensor<4x4xf32>, tensor<4x4xf32>
  %2 = gk.stack %1#1, %1#0 axis 1 : tensor<4x4xf32>, tensor<4x4xf32> -> tensor<4x2x4xf32>
  %3 = gk.flatten %2 axis 1 : tensor<4x2x4xf32> -> !x
  %4 = gk.fill_like %x value 1.0 : !x
  %5 = gk.one_hot %ids, %s, %s depth 8 axis -1 : tensor<4xi32>, !s, !s -> !x
  return %0, %3, %4, %5 : tensor<3x4xf32>, !x, !x, !x
}

// CHECK-LABEL: func.func @norms
// CHECK: gk.layer_norm %{{.+}} axis -1 epsilon 1.000000e-05 :
func.func @norms(%h: !h, %row: !row) -> (!x, !row, !row) {
  %0:3 = gk.layer_norm %h, %row, %row axis -1 epsilon 1.0e-5 : !h, !row, !row -> !h, !column, !column
  %1:2 = gk.rms_norm %0#0, %row axis 1 epsilon 1.0e-6 : !h, !row -> !x, !column
  %2:3 = gk.group_norm %1#0, %row, %row groups 2 epsilon 1.0e-5
      : !x, !row, !row -> !x, tensor<4x2xf32>, tensor<4x2xf32>
  %3 = gk.batch_norm %2#0, %row, %row, %row, %row axis 1 epsilon 1.0e-5
      : !x, !row, !row, !row, !row -> !x
  %4:5 = gk.batch_norm_training %3, %row, %row, %row, %row axis 1 epsilon 1.0e-5 momentum 0.1
      : !x, !row, !row, !row, !row -> !x, !row, !row, !row, !row
  return %4#0, %4#1, %4#2 : !x, !row, !row
}

// CHECK-LABEL: func.func @reductions
// CHECK: gk.arg_reduce max %{{.+}} axis 1 keep_dims last :
func.func @reductions(%x: !x, %ids: tensor<4xi32>)
    -> (!column, !row, !s, tensor<4x1xi32>, tensor<1xf32>, tensor<1xf32>, tensor<3x8xf32>) {
  %0 = gk.mean %x axes [-1] keep_dims : !x -> !column
  %1 = gk.log_sum_exp %x axes [0] : !x -> !row
  %2 = gk.square_sum %x axes [0, 1] : !x -> !s
  %3:2 = gk.arg_reduce max %x axis 1 keep_dims last : !x -> tensor<4x1xi32>, !column
  %4 = gk.equal_count %x, %x : !x, !x -> tensor<1xf32>
  %5 = gk.float_status %x : !x -> tensor<1xf32>
  %6 = gk.segment_sum %x, %ids segments 3 : !x, tensor<4xi32> -> tensor<3x8xf32>
  return %0, %1, %2, %3#0, %4, %5, %6
      : !column, !row, !s, tensor<4x1xi32>, tensor<1xf32>, tensor<1xf32>, tensor<3x8xf32>
}

// CHECK-LABEL: func.func @training
// CHECK: gk.adam %{{.+}} nesterov :
func.func @training(%x: !x, %s: !s) -> (tensor<4xf32>, !x) {
  %0 = gk.sigmoid_cross_entropy %x, %x : !x, !x -> !x
  %1 = gk.sigmoid_cross_entropy_grad %0, %x, %x : !x, !x, !x -> !x
  %loss, %g = gk.softmax_cross_entropy %1, %x : !x, !x -> tensor<4xf32>, !x
  %2:3 = gk.adam %x, %x, %x, %s, %s, %s, %s, %s, %s, %g nesterov
      : !x, !x, !x, !s, !s, !s, !s, !s, !s, !x -> !x, !x, !x
  %3:3 = gk.adam_weight_decay %2#0, %2#1, %2#2, %s, %s, %s, %s, %s, %g
      : !x, !x, !x, !s, !s, !s, !s, !s, !x -> !x, !x, !x
  %4:3 = gk.lamb_update %g, %3#2, %3#1, %3#0, %s, %s, %s, %s, %s, %s, %s, %s
      : !x, !x, !x, !x, !s, !s, !s, !s, !s, !s, !s, !s -> !x, !x, !x
  %5 = gk.lamb_apply %s, %s, %s, %4#0, %x : !s, !s, !s, !x, !x -> !x
  return %loss, %5 : tensor<4xf32>, !x
}

// CHECK-LABEL: func.func @statistics_and_descent
// CHECK: gk.moments %{{.+}} axes [0] :
// CHECK: gk.momentum %{{.+}} nesterov :
func.func @statistics_and_descent(%x: !x, %row: !row, %counts: tensor<4xf32>, %s: !s) -> !x {
  %0:2 = gk.moments %x axes [0] : !x -> !row, !row
  %1:2 = gk.merge_moments %x, %x, %counts : !x, !x, tensor<4xf32> -> !row, !row
  %2 = gk.batch_norm_input_grad %x, %x, %row, %0#0, %0#1, %1#0, %1#1 axis 1
      : !x, !x, !row, !row, !row, !row, !row -> !x
  %3:2 = gk.rms_norm_grad %2, %x, %row, %s axis 1 : !x, !x, !row, !s -> !x, !row
  %4 = gk.binary_cross_entropy %3#0, %x : !x, !x -> !x
  %5 = gk.weighted_cross_entropy %4, %x, %row : !x, !x, !row -> !x
  %6:2 = gk.momentum %5, %x, %s, %x, %s nesterov : !x, !x, !s, !x, !s -> !x, !x
  %7:3 = gk.adam_apply %6#0, %x, %x, %x, %s, %s, %s, %s, %s, %s, %s
      : !x, !x, !x, !x, !s, !s, !s, !s, !s, !s, !s -> !x, !x, !x
  return %7#2 : !x
}

// CHECK-LABEL: func.func @functions
// CHECK: gk.shrink %{{.+}} threshold 5.000000e-01 bias 1.000000e+00 :
func.func @functions(%x: !x) -> !x {
  %0 = gk.asin %x : !x
  %1 = gk.tan %0 : !x
  %2 = gk.sinh %1 : !x
  %3 = gk.cosh %2 : !x
  %4 = gk.asinh %3 : !x
  %5 = gk.acosh %4 : !x
  %6 = gk.atanh %5 : !x
  %7 = gk.sign %6 : !x
  %8 = gk.floor_mod %7, %x : !x, !x -> !x
  %9 = gk.celu %8 alpha 2.0 : !x
  %10 = gk.selu %9 alpha 1.5 gamma 1.25 : !x
  %11 = gk.swish %10 alpha 1.5 : !x
  %12 = gk.thresholded_relu %11 threshold 1.0 : !x
  %13 = gk.shrink %12 threshold 0.5 bias 1.0 : !x
  return %13 : !x
}

// CHECK-LABEL: func.func @along_axes
// CHECK: gk.cumsum %{{.+}} axis 0 exclusive reverse :
// CHECK: gk.nll_loss %{{.+}} reduction "mean" ignore -100 :
func.func @along_axes(%x: !x, %row: !row, %targets: tensor<4xi64>) -> (!s, !column) {
  %0 = gk.hardmax %x axis -1 : !x
  %1 = gk.cumsum %0 axis 0 exclusive reverse : !x
  %2 = gk.standardize %1 axes [0] epsilon 1.0e-9 : !x
  %3 = gk.lp_normalize %2 axes [1] p 1.0 : !x
  %4 = gk.local_response_norm %3 size 3 alpha 1.0e-4 beta 0.75 bias 1.0 : !x
  %5 = gk.nll_loss %4, %targets, %row reduction "mean" ignore -100 : !x, tensor<4xi64>, !row -> !s
  %6 = gk.lp_norm %4 axes [1] keep_dims p 3.0 : !x -> !column
  return %5, %6 : !s, !column
}

// CHECK-LABEL: func.func @dynamic_counts
// CHECK: gk.dynamic_pad %{{.+}}, %{{.+}} mode "constant" low [0, %{{.+}}] high [-1, 2] :
// CHECK: gk.resize %{{.+}} axes [1] sizes [%{{.+}}] factors(%{{.+}} : tensor<f32>) :
// CHECK: gk.cosine_window %{{.+}} size %{{.+}} periodic :
// CHECK: gk.dft %{{.+}} axis 0 length %{{.+}} inverse :
func.func @dynamic_counts(%x: !x, %row: !row, %s: !s, %pairs: tensor<4x2xf32>, %n: index) {
  %0 = gk.dynamic_pad %x, %s mode "constant" low [0, %n] high [-1, 2] : !x, !s -> tensor<3x?xf32>
  %1 = gk.resize %x axes [1] sizes [%n] factors(%s : !s) : !x -> tensor<4x?xf32>
  %2 = gk.cosine_window %row size %n periodic : !row -> tensor<?xf32>
  %3 = gk.dft %pairs axis 0 length %n inverse : tensor<4x2xf32> -> tensor<?x2xf32>
  return
}

// CHECK-LABEL: func.func @matrices
// CHECK: gk.einsum "ij,kj" %
func.func @matrices(%x: !x, %k: tensor<i64>) -> tensor<4x11xf32> {
  %0 = gk.eye_like %x diagonal -1 : !x -> !x
  %1 = gk.triangle %x, %k upper : !x, tensor<i64> -> !x
  %2 = gk.einsum "ij,kj" %0, %1 : !x, !x -> tensor<4x4xf32>
  %3 = gk.extend %2 mode "reflect" low [0, 5] high [0, 2] : tensor<4x4xf32> -> tensor<4x11xf32>
  return %3 : tensor<4x11xf32>
}

!ids = tensor<4x1xi64>

// CHECK-LABEL: func.func @lookups
// CHECK: gk.scatter_elements max %{{.+}} axis 1 :
func.func @lookups(%x: !x, %ids: !ids) -> (!x, tensor<4xf32>) {
  %0 = gk.take %x, %ids axis 0 : !x, !ids -> tensor<4x1x8xf32>
  %1 = gk.gather_elements %x, %ids axis -1 : !x, !ids -> !column
  %2 = gk.gather_nd %x, %ids batch_axes 1 : !x, !ids -> tensor<4xf32>
  %3 = gk.scatter_elements max %x, %ids, %1 axis 1 : !x, !ids, !column
  %4 = gk.scatter_nd %3, %ids, %x : !x, !ids, !x
  return %4, %2 : !x, tensor<4xf32>
}

!wide = tensor<1x2x8x8xf32>
!deep = tensor<1x8x4x4xf32>
!line = tensor<1x2x4xf32>

// CHECK-LABEL: func.func @images
// CHECK: gk.max_pool %{{.+}} window [3] strides [2] dilations [1] low [0] high [0] ceil column_major :
func.func @images(%image: !wide, %x: tensor<1x2x8xf32>) -> (!wide, !line, tensor<1x2x4xi64>) {
  %0 = gk.space_to_depth %image block 2 : !wide -> !deep
  %1 = gk.depth_to_space %0 block 2 channels_first : !deep -> !wide
  %2:2 = gk.max_pool %x window [3] strides [2] dilations [1] low [0] high [0] ceil column_major
      : tensor<1x2x8xf32> -> !line, tensor<1x2x4xi64>
  %3 = gk.average_pool %2#0 window [3] strides [1] dilations [1] low [1] high [1] count_padding
      : !line -> !line
  %4 = gk.lp_pool %3 window [2] strides [1] dilations [2] low [1] high [1] p 2.0 : !line -> !line
  return %1, %4, %2#1 : !wide, !line, tensor<1x2x4xi64>
}

!steps = tensor<5x1x2xf32>
!state = tensor<1x1x2xf32>
!all = tensor<5x1x1x2xf32>

// CHECK-LABEL: func.func @recurrences
// CHECK: gk.rnn %{{.+}} direction "reverse" clip 2.0{{.*}} activations ["elu"] alphas [5.0{{.*}}] :
func.func @recurrences(%x: !steps, %w1: tensor<1x2x2xf32>, %w3: tensor<1x6x2xf32>,
                       %w4: tensor<1x8x2xf32>, %s: tensor<5x1x2x2xf32>) -> (!all, tensor<5x1xf32>) {
  %0:2 = gk.rnn %x, %w1, %w1 direction "reverse" clip 2.0 activations ["elu"] alphas [0.5]
      : !steps, tensor<1x2x2xf32>, tensor<1x2x2xf32> -> !all, !state
  %1:2 = gk.gru %x, %w3, %w3 initial_hidden(%0#1 : !state) linear_before_reset
      : !steps, tensor<1x6x2xf32>, tensor<1x6x2xf32> -> !all, !state
  %2:3 = gk.lstm %x, %w4, %w4 initial_cell(%1#1 : !state) input_forget
      : !steps, tensor<1x8x2xf32>, tensor<1x8x2xf32> -> !all, !state, !state
  %3:2 = gk.linear_attention %0#0, %1#0, %2#0, %s scale 0.5
      : !all, !all, !all, tensor<5x1x2x2xf32> -> !all, tensor<5x1x2x2xf32>
  %4 = gk.det %3#1 : tensor<5x1x2x2xf32> -> tensor<5x1xf32>
  return %3#0, %4 : !all, tensor<5x1xf32>
}

// CHECK-LABEL: func.func @selections
// CHECK: gk.top_k %{{.+}} count [%{{.+}}] axis -1 smallest :
func.func @selections(%x: !x, %k: index, %mask: tensor<8xi1>)
    -> (!x, tensor<4x?xf32>, tensor<2x?xi64>, tensor<?x8xf32>) {
  %0:2 = gk.sort %x axis 0 descending : !x -> !x, tensor<4x8xi64>
  %1:2 = gk.top_k %x count [%k] axis -1 smallest : !x -> tensor<4x?xf32>, tensor<4x?xi64>
  %2 = gk.compress %1#0, %mask axis 1 : tensor<4x?xf32>, tensor<8xi1> -> tensor<4x?xf32>
  %3 = gk.nonzero %x : !x -> tensor<2x?xi64>
  %4:4 = gk.unique %x axis 0 sorted
      : !x -> tensor<?x8xf32>, tensor<?xi64>, tensor<4xi64>, tensor<?xi64>
  return %0#0, %2, %3, %4#0 : !x, tensor<4x?xf32>, tensor<2x?xi64>, tensor<?x8xf32>
}

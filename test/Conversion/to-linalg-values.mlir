// Stock MLIR computes from the converted graph what gk-run does from the original.

// REQUIRES: numpy
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{name} =
// DEFINE: %{same} = %python %S/Inputs/same-values.py linalg.mlir %{name}.mlir
// DEFINE: %{expanded} = gk-opt %{name}.mlir --gk-expand --convert-gk-to-linalg -o linalg.mlir
// DEFINE: %{fused} = gk-opt %{name}.mlir --gk-expand --gk-fuse --convert-gk-to-linalg -o linalg.mlir

//--- floats.mlir
// REDEFINE: %{name} = floats
// RUN: %{expanded} && %{same}
!f = tensor<200xf32>
!b = tensor<200xi1>
func.func @f(%x: !f, %y: !f)
    -> (!f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f,
        !f, !f, !b, !b, !b, !b, !b, !b, !f) {
  %neg = gk.neg %x : !f
  %abs = gk.abs %x : !f
  %floor = gk.floor %x : !f
  %ceil = gk.ceil %x : !f
  %round = gk.round %x : !f
  %sqrt = gk.sqrt %x : !f
  %rsqrt = gk.rsqrt %x : !f
  %exp = gk.exp %x : !f
  %expm1 = gk.expm1 %x : !f
  %log = gk.log %x : !f
  %log1p = gk.log1p %x : !f
  %tanh = gk.tanh %x : !f
  %erf = gk.erf %x : !f
  %erfc = gk.erfc %x : !f
  %sin = gk.sin %x : !f
  %cos = gk.cos %x : !f
  %atan = gk.atan %x : !f
  %add = gk.add %x, %y : !f
  %sub = gk.sub %x, %y : !f
  %mul = gk.mul %x, %y : !f
  %div = gk.div %x, %y : !f
  %rem = gk.rem %x, %y : !f
  %pow = gk.pow %x, %y : !f
  %max = gk.max %x, %y : !f
  %min = gk.min %x, %y : !f
  %eq = gk.compare eq %x, %y : !f
  %ne = gk.compare ne %x, %y : !f
  %lt = gk.compare lt %x, %y : !f
  %le = gk.compare le %x, %y : !f
  %gt = gk.compare gt %x, %y : !f
  %ge = gk.compare ge %x, %y : !f
  %select = gk.select %lt, %x, %y : !f
  return %neg, %abs, %floor, %ceil, %round, %sqrt, %rsqrt, %exp, %expm1, %log, %log1p, %tanh, %erf,
         %erfc, %sin, %cos, %atan, %add, %sub, %mul, %div, %rem, %pow, %max, %min, %eq, %ne, %lt,
         %le, %gt, %ge, %select
      : !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f, !f,
        !f, !f, !b, !b, !b, !b, !b, !b, !f
}

//--- integers.mlir
// REDEFINE: %{name} = integers
// RUN: %{expanded} && %{same}
!i = tensor<400xi32>
!u = tensor<400xui8>
!b = tensor<400xi1>
func.func @f(%x: !i, %y: !i, %u: !u, %v: !u, %p: !b, %q: !b)
    -> (!i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !u, !u, !u, !u, !u, !u, !u,
        !u, !b, !b, !b, !b, !b, !b) {
  %neg = gk.neg %x : !i
  %abs = gk.abs %x : !i
  %not = gk.not %x : !i
  %add = gk.add %x, %y : !i
  %sub = gk.sub %x, %y : !i
  %mul = gk.mul %x, %y : !i
  %div = gk.div %x, %y : !i
  %rem = gk.rem %x, %y : !i
  %pow = gk.pow %x, %y : !i
  %max = gk.max %x, %y : !i
  %min = gk.min %x, %y : !i
  %and = gk.and %x, %y : !i
  %or = gk.or %x, %y : !i
  %xor = gk.xor %x, %y : !i
  %shift_left = gk.shift_left %x, %y : !i
  %shift_right = gk.shift_right %x, %y : !i
  %u_abs = gk.abs %u : !u
  %u_not = gk.not %u : !u
  %u_div = gk.div %u, %v : !u
  %u_rem = gk.rem %u, %v : !u
  %u_pow = gk.pow %u, %v : !u
  %u_max = gk.max %u, %v : !u
  %u_min = gk.min %u, %v : !u
  %u_shift_right = gk.shift_right %u, %v : !u
  %b_not = gk.not %p : !b
  %b_max = gk.max %p, %q : !b
  %b_xor = gk.xor %p, %q : !b
  %lt = gk.compare lt %x, %y : !i
  %u_lt = gk.compare lt %u, %v : !u
  %b_lt = gk.compare lt %p, %q : !b
  return %neg, %abs, %not, %add, %sub, %mul, %div, %rem, %pow, %max, %min, %and, %or, %xor,
         %shift_left, %shift_right, %u_abs, %u_not, %u_div, %u_rem, %u_pow, %u_max, %u_min,
         %u_shift_right, %b_not, %b_max, %b_xor, %lt, %u_lt, %b_lt
      : !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !i, !u, !u, !u, !u, !u, !u, !u,
        !u, !b, !b, !b, !b, !b, !b
}

//--- casts.mlir
// REDEFINE: %{name} = casts
// RUN: %{expanded} && %{same}
!f16 = tensor<100xf16>
!bf16 = tensor<100xbf16>
!f32 = tensor<100xf32>
!f64 = tensor<100xf64>
!i1 = tensor<100xi1>
!i8 = tensor<100xi8>
!ui8 = tensor<100xui8>
!i32 = tensor<100xi32>
!ui32 = tensor<100xui32>
!i64 = tensor<100xi64>
func.func @f(%f16: !f16, %f32: !f32, %i32: !i32, %ui8: !ui8, %i1: !i1)
    -> (!i8, !i32, !f64, !f16, !ui8, !i64, !ui32, !i1, !i8, !i1, !f16, !i64, !ui32, !i32, !f32, !i8,
        !f32, !f32) {
  %f16_i8 = gk.cast %f16 : !f16 -> !i8
  %f16_i32 = gk.cast %f16 : !f16 -> !i32
  %f16_f64 = gk.cast %f16 : !f16 -> !f64
  %f32_f16 = gk.cast %f32 : !f32 -> !f16
  %f32_ui8 = gk.cast %f32 : !f32 -> !ui8
  %f32_i64 = gk.cast %f32 : !f32 -> !i64
  %f32_ui32 = gk.cast %f32 : !f32 -> !ui32
  %f32_i1 = gk.cast %f32 : !f32 -> !i1
  %i32_i8 = gk.cast %i32 : !i32 -> !i8
  %i32_i1 = gk.cast %i32 : !i32 -> !i1
  %i32_f16 = gk.cast %i32 : !i32 -> !f16
  %i32_i64 = gk.cast %i32 : !i32 -> !i64
  %i32_ui32 = gk.cast %i32 : !i32 -> !ui32
  %ui8_i32 = gk.cast %ui8 : !ui8 -> !i32
  %ui8_f32 = gk.cast %ui8 : !ui8 -> !f32
  %i1_i8 = gk.cast %i1 : !i1 -> !i8
  %i1_f32 = gk.cast %i1 : !i1 -> !f32
  %brain = gk.cast %f16 : !f16 -> !bf16
  %rounded = gk.cast %brain : !bf16 -> !f32
  return %f16_i8, %f16_i32, %f16_f64, %f32_f16, %f32_ui8, %f32_i64, %f32_ui32, %f32_i1, %i32_i8,
         %i32_i1, %i32_f16, %i32_i64, %i32_ui32, %ui8_i32, %ui8_f32, %i1_i8, %i1_f32, %rounded
      : !i8, !i32, !f64, !f16, !ui8, !i64, !ui32, !i1, !i8, !i1, !f16, !i64, !ui32, !i32, !f32, !i8,
        !f32, !f32
}

//--- views.mlir
// REDEFINE: %{name} = views
// RUN: %{expanded} && %{same}
// RUN: %{fused} && %{same}
!x = tensor<2x3x4xf32>
func.func @f(%x: !x, %one: tensor<f32>, %u: tensor<3x1xui8>)
    -> (tensor<6x4xf32>, tensor<4x1x6xf32>, tensor<1x1xf32>, tensor<2x3x4xui8>, tensor<0x2xf32>,
        tensor<4x2x3xf32>, tensor<1x2x2xf32>, tensor<2x3x2xf32>, tensor<2x6x12xf32>,
        tensor<2x6x4x3xf32>, tensor<2x3x6xf32>, tensor<3x4x6xf32>, tensor<2x3xf16>, tensor<2x2xui8>,
        tensor<2xui8>, tensor<2x3x2xf32>) {
  %merged = gk.reshape %x : !x -> tensor<6x4xf32>
  %regrouped = gk.reshape %x : !x -> tensor<4x1x6xf32>
  %raised = gk.reshape %one : tensor<f32> -> tensor<1x1xf32>
  %repeated = gk.broadcast_to %u : tensor<3x1xui8> -> tensor<2x3x4xui8>
  %nothing = gk.broadcast_to %one : tensor<f32> -> tensor<0x2xf32>
  %turned = gk.transpose %x permutation [2, 0, 1] : !x -> tensor<4x2x3xf32>
  %part = gk.slice %x starts [1, 0, 1] steps [1, 2, 2] : !x -> tensor<1x2x2xf32>
  %back = gk.slice %x starts [0, 2, 3] steps [1, -1, -2] : !x -> tensor<2x3x2xf32>
  %tiled = gk.tile %x repeats [1, 2, 3] : !x -> tensor<2x6x12xf32>
  %windows = gk.windows %tiled axis 2 size 3 stride 2 dilation 2
      : tensor<2x6x12xf32> -> tensor<2x6x4x3xf32>
  %joined = gk.concat %x, %back axis 2 : !x, tensor<2x3x2xf32> -> tensor<2x3x6xf32>
  %padded = gk.pad %x with %one low [0, 1, 0] high [1, 0, 2] : !x, tensor<f32> -> tensor<3x4x6xf32>
  %iota = gk.iota axis 1 : tensor<2x3xf16>
  %splat = gk.constant dense<200> : tensor<2x2xui8>
  %data = gk.constant dense<[1, 255]> : tensor<2xui8>
  %z = gk.as_complex %back : tensor<2x3x2xf32> -> tensor<2x3xcomplex<f32>>
  %square = gk.mul %z, %z : tensor<2x3xcomplex<f32>>
  %parts = gk.as_real %square : tensor<2x3xcomplex<f32>> -> tensor<2x3x2xf32>
  return %merged, %regrouped, %raised, %repeated, %nothing, %turned, %part, %back, %tiled, %windows,
         %joined, %padded, %iota, %splat, %data, %parts
      : tensor<6x4xf32>, tensor<4x1x6xf32>, tensor<1x1xf32>, tensor<2x3x4xui8>, tensor<0x2xf32>,
        tensor<4x2x3xf32>, tensor<1x2x2xf32>, tensor<2x3x2xf32>, tensor<2x6x12xf32>,
        tensor<2x6x4x3xf32>, tensor<2x3x6xf32>, tensor<3x4x6xf32>, tensor<2x3xf16>, tensor<2x2xui8>,
        tensor<2xui8>, tensor<2x3x2xf32>
}

//--- combining.mlir
// REDEFINE: %{name} = combining
// RUN: %{expanded} && %{same}
// RUN: %{fused} && %{same}
!x = tensor<2x3x4xf32>
!h = tensor<4x4xf16>
!u = tensor<4x4xui8>
func.func @f(%x: !x, %h: !h, %u: !u, %p: tensor<6x2xi1>, %at: tensor<4xi32>, %none: tensor<0x2xf32>)
    -> (tensor<1x3x1xf32>, tensor<1x1xf16>, tensor<4x1xui8>, tensor<6x1xi1>, tensor<1x2xf32>, !h,
        !u, tensor<2x3x3xf32>, !h, tensor<4x4xf32>, !u, tensor<2x3x2x2xf32>, tensor<2x4x4x4xf32>,
        !h, !u) {
  %sum = gk.reduce sum %x axes [0, 2] : !x -> tensor<1x3x1xf32>
  %all = gk.reduce product %h axes [0, 1] : !h -> tensor<1x1xf16>
  %least = gk.reduce min %u axes [1] : !u -> tensor<4x1xui8>
  %any = gk.reduce sum %p axes [1] : tensor<6x2xi1> -> tensor<6x1xi1>
  %lowest = gk.reduce max %none axes [0] : tensor<0x2xf32> -> tensor<1x2xf32>
  %running = gk.scan sum %h axis 1 : !h
  %highest = gk.scan max %u axis 0 : !u
  %t = gk.transpose %x permutation [0, 2, 1] : !x -> tensor<2x4x3xf32>
  %batched = gk.matmul %x, %t : !x, tensor<2x4x3xf32> -> tensor<2x3x3xf32>
  %half = gk.matmul %h, %h : !h, !h -> !h
  %wide = gk.matmul %h, %h : !h, !h -> tensor<4x4xf32>
  %wrapped = gk.matmul %u, %u : !u, !u -> !u
  %deep = gk.reshape %x : !x -> tensor<2x3x2x2xf32>
  %rank4 = gk.matmul %deep, %deep : tensor<2x3x2x2xf32>, tensor<2x3x2x2xf32> -> tensor<2x3x2x2xf32>
  %taken = gk.gather %x, %u axis 1 : !x, !u -> tensor<2x4x4x4xf32>
  %added = gk.scatter sum %h, %at, %h : !h, tensor<4xi32>, !h
  %put = gk.scatter %u, %at, %highest : !u, tensor<4xi32>, !u
  return %sum, %all, %least, %any, %lowest, %running, %highest, %batched, %half, %wide, %wrapped,
         %rank4, %taken, %added, %put
      : tensor<1x3x1xf32>, tensor<1x1xf16>, tensor<4x1xui8>, tensor<6x1xi1>, tensor<1x2xf32>, !h,
        !u, tensor<2x3x3xf32>, !h, tensor<4x4xf32>, !u, tensor<2x3x2x2xf32>, tensor<2x4x4x4xf32>,
        !h, !u
}

//--- convolutions.mlir
// REDEFINE: %{name} = convolutions
// RUN: %{expanded} && %{same} 2 9 3
// RUN: %{fused} && %{same} 1 4 2 && %{same} 1 2 2
!bytes = tensor<2x4x7x5xui8>
func.func @f(%x: tensor<?x3x?xf16>, %w: tensor<?x3x2xf16>, %u: !bytes, %v: tensor<6x2x3x2xui8>,
             %image: tensor<?x4x7x5xf32>, %pairs: tensor<6x2x3x2xf32>, %own: tensor<4x1x3x2xf32>)
    -> (tensor<?x?x?xf32>, tensor<2x6x3x4xui8>, tensor<?x6x3x4xf32>, tensor<?x4x3x3xf32>) {
  %dilated = gk.convolve %x, %w strides [2] dilations [3]
      : tensor<?x3x?xf16>, tensor<?x3x2xf16> -> tensor<?x?x?xf32>
  %grouped = gk.convolve %u, %v strides [2, 1] dilations [1, 1] groups 2
      : !bytes, tensor<6x2x3x2xui8> -> tensor<2x6x3x4xui8>
  %named = gk.convolve %image, %pairs strides [2, 1] dilations [1, 1] groups 2
      : tensor<?x4x7x5xf32>, tensor<6x2x3x2xf32> -> tensor<?x6x3x4xf32>
  %depthwise = gk.convolve %image, %own strides [2, 1] dilations [1, 2] groups 4
      : tensor<?x4x7x5xf32>, tensor<4x1x3x2xf32> -> tensor<?x4x3x3xf32>
  return %dilated, %grouped, %named, %depthwise
      : tensor<?x?x?xf32>, tensor<2x6x3x4xui8>, tensor<?x6x3x4xf32>, tensor<?x4x3x3xf32>
}

//--- dynamic.mlir
// REDEFINE: %{name} = dynamic
// RUN: %{expanded} && %{same} 3 5 5 && %{same} 3 5 1
// RUN: %{fused} && %{same} 3 5 5 && %{same} 0 1 1
!x = tensor<?x?xf32>
func.func @f(%x: !x, %row: tensor<?xf32>)
    -> (!x, !x, !x, tensor<?x1x?xf32>, !x, !x, !x, tensor<?x?x2xf32>, !x, tensor<i64>) {
  %rows = gk.dim %x axis 0 : !x
  %wide = gk.expand_as %row, %x : tensor<?xf32>, !x -> !x
  %sum = gk.add %x, %wide : !x
  %soft = gk.softmax %sum axes [1] : !x
  %deeper = gk.expand_dims %x axis 1 : !x -> tensor<?x1x?xf32>
  %turned = gk.transpose %x permutation [1, 0] : !x -> !x
  %gram = gk.matmul %x, %turned : !x, !x -> !x
  %tiled = gk.tile %x repeats [%rows, 2] : !x -> !x
  %windows = gk.windows %x axis 1 size 2 stride 2 dilation 1 : !x -> tensor<?x?x2xf32>
  %joined = gk.concat %x, %sum axis 0 : !x, !x -> !x
  %count = gk.from_size %rows : tensor<i64>
  return %wide, %sum, %soft, %deeper, %turned, %gram, %tiled, %windows, %joined, %count
      : !x, !x, !x, tensor<?x1x?xf32>, !x, !x, !x, tensor<?x?x2xf32>, !x, tensor<i64>
}

//--- block.mlir
// REDEFINE: %{name} = block
// RUN: %{expanded} && %{same}
// RUN: %{fused} && %{same}
!x = tensor<5x16xf32>
func.func @f(%x: !x, %gamma: tensor<16xf32>, %w: tensor<16x16xf32>)
    -> (!x) {
  %a, %rstd = gk.rms_norm %x, %gamma axis -1 epsilon 1.0e-6
      : !x, tensor<16xf32> -> !x, tensor<5x1xf32>
  %b = gk.matmul %a, %w : !x, tensor<16x16xf32> -> !x
  %c = gk.silu %b : !x
  %y = gk.softmax %c axes [-1] : !x
  return %y
      : !x
}

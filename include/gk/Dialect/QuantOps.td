#ifndef GK_DIALECT_QUANTOPS_TD
#define GK_DIALECT_QUANTOPS_TD

include "gk/Dialect/Composite.td"

defvar Gk_Granularity = [{
    The optional `zero` has the shape of `scale`, which says how many elements share each:

    | `scale` | Is for |
    |---|---|
    | Rank 0 | The whole tensor |
    | Rank 1, without `block` | Each index along `axis` |
    | With `block`, the input's shape but ceil(size / `block`) along `axis` | Each run of `block` elements along `axis` |
}];
defvar Gk_GranularitySyntax = "(`axis` $axis^)? (`block` $block^)?";

def Gk_ByteTensor : Gk_TensorOf<[I8, UI8], "i8 or ui8">;
def Gk_QuantizedTensor : Gk_TensorOf<[I8, UI8, I16, UI16, F32], "i8, ui8, i16, ui16 or f32">;

def Gk_QuantizeOp : Gk_StructuredOp<"quantize", Gk_GranularitySyntax # " (`bits` $bits^)?",
                                    [AllElementTypesMatch<["input", "scale"]>]> {
  let summary = "round(input / scale) + zero, saturated to an integer type";
  let description = [{
    The quotient is rounded to the input's type, and then to an integer with ties to even. NaN gives
    0. With `bits`, the result saturates to a type of that width and of its own signedness. `zero`
    has the result's element type. A result of f32 is not rounded to an integer: it is for
    `gk.round_float`.
}] # Gk_Granularity # [{
    ```mlir
    %q = gk.quantize %x, %scale, %zero axis 1
        : tensor<4x8xf32>, tensor<8xf32>, tensor<8xi8> -> tensor<4x8xi8>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$scale,
                       Optional<Gk_QuantizedTensor>:$zero,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$axis,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$block,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$bits);
  let results = (outs Gk_QuantizedTensor:$result);
  let hasVerifier = 1;
}

def Gk_DequantizeOp : Gk_StructuredOp<"dequantize", Gk_GranularitySyntax> {
  let summary = "(input - zero) * scale";
  let description = [{
    `zero` has the input's element type, and the difference does not wrap.
}] # Gk_Granularity # [{
    ```mlir
    %x = gk.dequantize %q, %scale axis 1 block 32
        : tensor<4x64xi8>, tensor<4x2xf32> -> tensor<4x64xf32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_FloatTensor:$scale,
                       Optional<Gk_NumberTensor>:$zero, DefaultValuedAttr<Gk_IntAttr, "0">:$axis,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$block);
}

def Gk_DynamicQuantizeOp : Gk_StructuredOp<"dynamic_quantize", "",
                                           [AllElementTypesMatch<["input", "scale"]>]> {
  let summary = "gk.quantize, with the scale and zero that map the input's range to [0, 255]";
  let description = [{
    With low = min(0, min(input)) and high = max(0, max(input)), `scale` is (high - low) / 255, or 1
    if the two are equal. `zero` is -low, quantised with that scale. Both have rank 0.
  }];
  let arguments = (ins Gk_TensorOf<[F32], "f32">:$input);
  let results = (outs Gk_TensorOf<[UI8], "ui8">:$result, Gk_TensorOf<[F32], "f32">:$scale,
                      Gk_TensorOf<[UI8], "ui8">:$zero);
}

def Gk_IntegerMatMulOp : Gk_StructuredOp<"integer_matmul", "",
    [AllElementTypesMatch<["lhs", "lhs_zero"]>, AllElementTypesMatch<["rhs", "rhs_zero"]>]> {
  let summary = "The matrix product of lhs - lhs_zero and rhs - rhs_zero, in i32";
  let description = [{
    `lhs` is (batch..., M, K) and `rhs` (batch..., K, N), where the batch axes broadcast. Each zero
    broadcasts to its factor, and does not vary along K. The sums are exact, modulo 2^32.
  }];
  let arguments = (ins Gk_ByteTensor:$lhs, Gk_ByteTensor:$rhs, Gk_ByteTensor:$lhs_zero,
                       Gk_ByteTensor:$rhs_zero);
  let results = (outs Gk_TensorOf<[I32], "i32">:$result);
}

def Gk_IntegerConvOp : Gk_StructuredOp<"integer_conv",
    "`strides` $strides `dilations` $dilations `low` $low `high` $high (`groups` $groups^)?",
    [AllElementTypesMatch<["input", "input_zero"]>,
     AllElementTypesMatch<["filter", "filter_zero"]>]> {
  let summary = "The gk.conv of input - input_zero and filter - filter_zero, in i32";
  let description = [{
    The filter's shape is static. `input_zero` has rank 0, and `filter_zero` has rank 0 or a number
    for each output channel, as the optional `bias` has. The sums are exact, modulo 2^32.
  }];
  let arguments = (ins Gk_ByteTensor:$input, Gk_ByteTensor:$filter, Gk_ByteTensor:$input_zero,
                       Gk_ByteTensor:$filter_zero, Optional<Gk_TensorOf<[I32], "i32">>:$bias,
                       DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations, DenseI64ArrayAttr:$low,
                       DenseI64ArrayAttr:$high, DefaultValuedAttr<Gk_IntAttr, "1">:$groups);
  let results = (outs Gk_TensorOf<[I32], "i32">:$result);
}

def Gk_FixedPointTensor : Gk_TensorOf<[I8, I32], "i8 or i32">;

def Gk_RescaleOp : Gk_StructuredOp<"rescale", "`multipliers` $multipliers `shifts` $shifts "
    # "(`axis` $axis^)? (`input_zero` $input_zero^)? (`result_zero` $result_zero^)?"> {
  let summary = "round((input - input_zero) * multiplier / 2^shift) + result_zero, saturated";
  let description = [{
    It is exact, and a tie rounds up. There is one multiplier and one shift, or one of each for every
    index along `axis`. A multiplier lies in [0, 2^31), and a shift in [2, 62]. A zero lies in
    [-128, 127], and is 0 for an i32.

    ```mlir
    %q = gk.rescale %sums multipliers [1073741824] shifts [38] result_zero -128
        : tensor<4x8xi32> -> tensor<4x8xi8>
    ```
  }];
  let arguments = (ins Gk_FixedPointTensor:$input, DenseI64ArrayAttr:$multipliers,
                       DenseI64ArrayAttr:$shifts, DefaultValuedAttr<Gk_IntAttr, "0">:$axis,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$input_zero,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$result_zero);
  let results = (outs Gk_FixedPointTensor:$result);
}

#endif // GK_DIALECT_QUANTOPS_TD

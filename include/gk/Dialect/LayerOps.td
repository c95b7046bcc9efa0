#ifndef GK_DIALECT_LAYEROPS_TD
#define GK_DIALECT_LAYEROPS_TD

include "gk/Dialect/Composite.td"

def Gk_DenseOp : Gk_StructuredOp<"dense",
    "(`transpose_lhs` $transpose_lhs^)? (`transpose_rhs` $transpose_rhs^)?",
    [AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Matrix products, plus an optional bias";
  let description = [{
    (batch..., M, K) by (batch..., K, N), once each flag has swapped its operand's last two axes.
    The batch axes broadcast as in NumPy, and `bias` broadcasts to the result's shape. If any of
    the tensors holds integers, all have one element type.

    ```mlir
    %y = gk.dense %x, %w, %b transpose_rhs
        : tensor<2x4x8xf16>, tensor<3x8xf16>, tensor<3xf32> -> tensor<2x4x3xf16>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$lhs, Gk_NumberTensor:$rhs, Optional<Gk_NumberTensor>:$bias,
                       UnitAttr:$transpose_lhs, UnitAttr:$transpose_rhs);
  let results = (outs Gk_NumberTensor:$result);
  let hasVerifier = 1;
}

def Gk_EinsumOp : Gk_StructuredOp<"einsum", "", Gk_OneElementType> {
  let summary = "A sum of products, in NumPy's notation for it";
  let description = [{
    The equation names each operand's axes by letters, and after `->` the result's. Every other
    letter is summed over. `...` stands for any number of axes, aligned at the right, and the result
    must keep those. Without `->`, the result has `...` and then the letters that occur once, in
    ASCII order. A letter repeated in one operand takes a diagonal. Between operands, a size of 1
    broadcasts.

    ```mlir
    %y = gk.einsum "bij,bkj->bik" %a, %b : tensor<2x4x8xf32>, tensor<2x3x8xf32> -> tensor<2x4x3xf32>
    ```
  }];
  let arguments = (ins StrAttr:$equation, Variadic<Gk_NumberTensor>:$inputs);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = !strconcat("$equation $inputs", Gk_AllTypes);
  let extraClassDeclaration = [{
    /// For each operand and then the result, a label for each axis: the code of its letter, or
    /// under `...` a negative number that counts from the last such axis.
    ::llvm::Expected<::gk::Shapes> parseEquation();
  }];
}

def Gk_ConvOp : Gk_StructuredOp<"conv",
    "`strides` $strides `dilations` $dilations `low` $low `high` $high (`groups` $groups^)?",
    [AllElementTypesMatch<["input", "filter"]>]> {
  let summary = "Convolution over any number of spatial axes, plus an optional bias";
  let description = [{
    The input is (N, C, space...), the filter (O, C / groups, window...) with a static window, the
    bias (O), and the result (N, O, positions...). Each list has an entry for each spatial axis.
    With x the input between `low` and `high` zeros, and g = o / (O / groups):

    ```
    result[n, o, p] = bias[o] + sum over c and k of
                      x[n, g * C / groups + c, p * stride + k * dilation] * filter[o, c, k]
    ```

    The positions are those whose whole window lies in x, and may be none.

    ```mlir
    %y = gk.conv %x, %w strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
        : tensor<1x3x8x8xf32>, tensor<16x3x3x3xf32> -> tensor<1x16x4x4xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$filter,
                       Optional<Gk_FloatTensor>:$bias, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations, DenseI64ArrayAttr:$low,
                       DenseI64ArrayAttr:$high, DefaultValuedAttr<Gk_IntAttr, "1">:$groups);
}

def Gk_AttentionOp : Gk_StructuredOp<"attention", "", [AttrSizedOperandSegments]> {
  let summary = "Scaled dot-product attention, with grouped queries";
  let description = [{
    The query is (B, H, L, D), the key (B, G, S, D), the value (B, G, S, E) and the result
    (B, H, L, E). G divides H, and query head h uses head h / (H / G) of the key and the value.
    The scores, of shape (B, H, L, S), are `query . key * scale`, where `scale` is 1 / sqrt(D) by
    default. Then:

    - With a positive `softcap`, they are capped: `softcap * tanh(scores / softcap)`.
    - They are masked. `mask` broadcasts to them, and one of floats is added. A key is hidden from a
      query where `mask` is false or -inf, and with `causal` where `s > l + past`; `past`, by
      default 0, is the number of cached keys. The score of a hidden key is -inf.
    - `gk.softmax` along S gives the weights, and a hidden key has weight 0.

    The result is the weighted sum of the values that are not hidden, so 0 if all are. The optional
    second result depends on `stage`: 0 gives the plain scores, 1 masks them, 2 caps and masks them,
    3 gives the weights, and 4 only caps the scores. The results' types take B, H and L from the
    query, S from the key and E from the value.

    ```mlir
    %y = gk.attention %q, %k, %v causal
        : tensor<1x8x5x16xf32>, tensor<1x2x5x16xf32>, tensor<1x2x5x16xf32> -> tensor<1x8x5x16xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$query, Gk_FloatTensor:$key, Gk_FloatTensor:$value,
                       Optional<Gk_TensorOf<[Gk_Float, I1], "float or i1">>:$mask,
                       Optional<Index>:$past, UnitAttr:$causal, OptionalAttr<Gk_RealAttr>:$scale,
                       DefaultValuedAttr<Gk_RealAttr, "0.0">:$softcap,
                       DefaultValuedAttr<Gk_IntAttr, "0">:$stage);
  let results = (outs Gk_FloatTensor:$result, Optional<Gk_FloatTensor>:$scores);
  let assemblyFormat = [{
    $query `,` $key `,` $value (`mask` `(` $mask^ `:` type($mask) `)`)? (`causal` $causal^)?
    (`past` $past^)? (`scale` $scale^)? (`softcap` $softcap^)? (`stage` $stage^)? attr-dict
    `:` type($query) `,` type($key) `,` type($value) `->` type($result) (`,` type($scores)^)?
  }];
}

def Gk_RotaryEmbeddingOp : Gk_StructuredOp<"rotary_embedding",
    "(`head_axis` $head_axis^)? (`interleaved` $interleaved^)?"> {
  let summary = "Rotates pairs of features by an angle that depends on the position";
  let description = [{
    The input is (B, H, S, D), or (B, S, H, D) if `head_axis` is 2. `cos` and `sin` end in a static
    size R, with 2 * R <= D, and broadcast to (B, S, R). With `positions`, which broadcasts to
    (B, S), they are instead matrices whose rows it picks, as `gk.gather` does.

    Pair r is the features r and R + r, or with `interleaved` 2 * r and 2 * r + 1. In every head,
    the pair (a, b) becomes (a * cos - b * sin, a * sin + b * cos). Later features are unchanged.

    ```mlir
    %y = gk.rotary_embedding %x, %cos, %sin
        : tensor<1x8x5x16xf32>, tensor<5x8xf32>, tensor<5x8xf32> -> tensor<1x8x5x16xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$cos, Gk_FloatTensor:$sin,
                       Optional<Gk_IntegerTensor>:$positions,
                       DefaultValuedAttr<Gk_IntAttr, "1">:$head_axis, UnitAttr:$interleaved);
}

#endif // GK_DIALECT_LAYEROPS_TD

#ifndef GK_DIALECT_PATCHOPS_TD
#define GK_DIALECT_PATCHOPS_TD

include "gk/Dialect/Composite.td"

defvar Gk_PatchSyntax = "`strides` $strides `dilations` $dilations `low` $low `high` $high";
defvar Gk_PatchLists = (ins DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations,
                            DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high);

def Gk_ConvTransposeOp : Gk_StructuredOp<"conv_transpose", Gk_PatchSyntax # " (`groups` $groups^)?",
    [AllElementTypesMatch<["input", "filter"]>]> {
  let summary = "The transpose of gk.conv, plus an optional bias";
  let description = [{
    The input is (N, C, positions...), the filter (C, O / groups, window...) with a static window,
    the bias (O), and the result (N, O, space...). Each list has an entry for each spatial axis.
    The result starts as the bias, and with g = c / (C / groups):

    ```
    result[n, g * O / groups + o, p * stride + k * dilation - low] += input[n, c, p] * filter[c, o, k]
    ```

    Its size is `(positions - 1) * stride + (window - 1) * dilation + 1 - low - high`. So `low` and
    `high` cut elements off its ends, and negative ones add some.

    ```mlir
    %y = gk.conv_transpose %x, %w strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
        : tensor<1x16x4x4xf32>, tensor<16x3x4x4xf32> -> tensor<1x3x8x8xf32>
    ```
  }];
  let arguments = !con((ins Gk_FloatTensor:$input, Gk_FloatTensor:$filter,
                            Optional<Gk_FloatTensor>:$bias), Gk_PatchLists,
                       (ins DefaultValuedAttr<Gk_IntAttr, "1">:$groups));
}

def Gk_ConvFilterGradOp : Gk_StructuredOp<"conv_filter_grad",
    !strconcat("`window` $window ", Gk_PatchSyntax, " (`groups` $groups^)?")> {
  let summary = "The gradient of gk.conv by its filter";
  let description = [{
    `dy` has the shape (N, O, positions...) that `gk.conv` gives for `input`, and the result is
    (O, C / groups, window...). With x the input between `low` and `high` zeros, and
    g = o / (O / groups):

    ```
    result[o, c, k] = sum over n and p of
                      dy[n, o, p] * x[n, g * C / groups + c, p * stride + k * dilation]
    ```

    The gradient by the input is a `gk.conv_transpose`.
  }];
  let arguments = !con((ins Gk_FloatTensor:$dy, Gk_FloatTensor:$input, DenseI64ArrayAttr:$window),
                       Gk_PatchLists, (ins DefaultValuedAttr<Gk_IntAttr, "1">:$groups));
}

def Gk_Col2ImOp : Gk_StructuredOp<"col2im", "", [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Adds overlapping patches into an image";
  let description = [{
    The input is (N, C * window..., positions...) with each group of axes joined into one, and the
    result (N, C, sizes...). The positions are those that `gk.conv` would have on that image. The
    result starts as 0, and a term that falls outside it is dropped:

    ```
    result[n, c, p * stride + k * dilation - low] += input[n, (c, k), p]
    ```

    ```mlir
    %y = gk.col2im %x sizes [4, 4] window [2, 2] strides [1, 1] dilations [1, 1] low [0, 0]
        high [0, 0] : tensor<1x12x9xf32> -> tensor<1x3x4x4xf32>
    ```
  }];
  let arguments = !con((ins Gk_NumberTensor:$input, Variadic<Index>:$dynamic_sizes,
                            DenseI64ArrayAttr:$sizes, DenseI64ArrayAttr:$window), Gk_PatchLists);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = !strconcat(
      "$input `sizes` custom<DynamicIndexList>($dynamic_sizes, $sizes) `window` $window ",
      Gk_PatchSyntax, " attr-dict `:` type($input) `->` type($result)");
}

def Gk_DeformConvOp : Gk_StructuredOp<"deform_conv", "", [AttrSizedOperandSegments]> {
  let summary = "gk.conv, where each element of each window is read at an offset";
  let description = [{
    For R spatial axes and windows of K elements, `offsets` is
    (N, offset_groups * K * R, positions...), and the optional `mask`
    (N, offset_groups * K, positions...). The input's channels form `offset_groups` equal groups.
    Each element of a window moves by its R offsets, the first axis first, is interpolated linearly
    with zeros outside the input, and is multiplied by its mask.
  }];
  let arguments = !con((ins Gk_FloatTensor:$input, Gk_FloatTensor:$filter, Gk_FloatTensor:$offsets,
                            Optional<Gk_FloatTensor>:$bias, Optional<Gk_FloatTensor>:$mask),
                       Gk_PatchLists, (ins DefaultValuedAttr<Gk_IntAttr, "1">:$groups,
                                           DefaultValuedAttr<Gk_IntAttr, "1">:$offset_groups));
  let assemblyFormat = !strconcat(
      "$input `,` $filter `,` $offsets (`bias` $bias^)? (`mask` $mask^)? ", Gk_PatchSyntax,
      " (`groups` $groups^)? (`offset_groups` $offset_groups^)? attr-dict `:` type($input) `,` ",
      "type($filter) `,` type($offsets) (`bias` type($bias)^)? (`mask` type($mask)^)? ",
      "`->` type($result)");
}

#endif // GK_DIALECT_PATCHOPS_TD

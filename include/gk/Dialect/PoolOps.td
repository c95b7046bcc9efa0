#ifndef GK_DIALECT_POOLOPS_TD
#define GK_DIALECT_POOLOPS_TD

include "gk/Dialect/Composite.td"

defvar Gk_PoolWindows = (ins DenseI64ArrayAttr:$window, DenseI64ArrayAttr:$strides,
                             DenseI64ArrayAttr:$dilations, DenseI64ArrayAttr:$low,
                             DenseI64ArrayAttr:$high, UnitAttr:$ceil);

class Gk_PoolOp<string mnemonic, string formula, Type type, dag options, string syntax,
                string details>
    : Gk_StructuredOp<mnemonic,
        !strconcat("`window` $window `strides` $strides `dilations` $dilations `low` $low ",
                   "`high` $high (`ceil` $ceil^)? ", syntax),
        [AllElementTypesMatch<["input", "result"]>]> {
  let summary = formula;
  let description = !strconcat([{
    The input is (N, C, space...) and the result (N, C, positions...). Each list has an entry for
    each spatial axis. Window p covers the indices `p * stride + k * dilation - low`, for k below
    `window`. The positions are those whose window ends before `size + high`. With `ceil` it may
    end up to `stride - 1` later, but must start before `size`.
  }], details);
  let arguments = !con((ins type:$input), Gk_PoolWindows, options);
}

def Gk_MaxPoolOp : Gk_PoolOp<"max_pool", "The largest element in each sliding window",
    Gk_NumberTensor, (ins UnitAttr:$column_major), "(`column_major` $column_major^)?", [{
    The optional `indices` give the place in the whole input, in row-major order, of the first
    element that holds the result. `column_major` counts the spatial axes in reverse order instead.
    A window with no element gives the type's lowest value, at index -1.

    ```mlir
    %y = gk.max_pool %x window [3, 3] strides [2, 2] dilations [1, 1] low [1, 1] high [1, 1]
        : tensor<1x3x8x8xf32> -> tensor<1x3x4x4xf32>
    ```
  }]> {
  let results = (outs Gk_NumberTensor:$result, Optional<Gk_TensorOf<[I64], "i64">>:$indices);
}

def Gk_AveragePoolOp : Gk_PoolOp<"average_pool", "The mean of the elements in each sliding window",
    Gk_FloatTensor, (ins UnitAttr:$count_padding), "(`count_padding` $count_padding^)?", [{
    With `count_padding`, the indices in [-low, size + high) that lie outside the input count as 0s.
  }]>;

def Gk_AveragePoolGradOp : Gk_PoolOp<"average_pool_grad",
    "The gradient of gk.average_pool by its input", Gk_FloatTensor, (ins UnitAttr:$count_padding),
    "(`count_padding` $count_padding^)?", ""> {
  let description = [{
    `dy` has the shape that `gk.average_pool` gives with these attributes. The result has that of
    `input`, whose elements are not read.
  }];
  let arguments = !con((ins Gk_FloatTensor:$dy, Gk_FloatTensor:$input), Gk_PoolWindows,
                       (ins UnitAttr:$count_padding));
}

def Gk_LpPoolOp : Gk_PoolOp<"lp_pool", "The gk.lp_norm of the elements in each sliding window",
    Gk_FloatTensor, (ins Gk_RealAttr:$p), "`p` $p", "">;

#endif // GK_DIALECT_POOLOPS_TD

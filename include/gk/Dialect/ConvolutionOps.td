#ifndef GK_DIALECT_CONVOLUTIONOPS_TD
#define GK_DIALECT_CONVOLUTIONOPS_TD

include "gk/Dialect/Base.td"

def Gk_ConvolveOp : Gk_SizedOp<"convolve", [Gk_Combining, AllElementTypesMatch<["input", "filter"]>]> {
  let summary = "Convolution with no padding and no bias";
  let description = [{
    The input is (N, C, space...), the filter (O, C / groups, window...), and the result
    (N, O, positions...). The window is static, and with several groups the whole filter is. Each
    list has an entry for each spatial axis. With g = o / (O / groups):

    ```
    result[n, o, p] = sum over c and k of
                      input[n, g * C / groups + c, p * stride + k * dilation] * filter[o, c, k]
    ```

    The positions are those whose whole window lies in the input, and may be none. Element types are
    as for `gk.matmul`. `gk.conv` expands to this op, between a pad and an add. A target gets it
    only if its profile names it.

    ```mlir
    %y = gk.convolve %x, %w strides [2, 2] dilations [1, 1]
        : tensor<1x3x9x9xf32>, tensor<16x3x3x3xf32> -> tensor<1x16x4x4xf32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_NumberTensor:$filter, DenseI64ArrayAttr:$strides,
                       DenseI64ArrayAttr:$dilations, DefaultValuedAttr<Gk_IntAttr, "1">:$groups);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = [{
    $input `,` $filter `strides` $strides `dilations` $dilations (`groups` $groups^)? attr-dict
    `:` type(operands) `->` type($result)
  }];
  let hasVerifier = 1;
}

#endif // GK_DIALECT_CONVOLUTIONOPS_TD

#ifndef GK_DIALECT_SEQUENCEOPS_TD
#define GK_DIALECT_SEQUENCEOPS_TD

include "gk/Dialect/Composite.td"

def Gk_CumProdOp : Gk_StructuredOp<"cumprod", "", [AllTypesMatch<["input", "result"]>]> {
  let summary = "The product of each element and those before it along an axis";
  let description = [{
    `exclusive` leaves the element itself out, and `reverse` takes those after it instead.
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_IntAttr:$axis, UnitAttr:$exclusive,
                       UnitAttr:$reverse);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = !strconcat(
      "$input `axis` $axis (`exclusive` $exclusive^)? (`reverse` $reverse^)?", Gk_OneType);
}

def Gk_LogCumSumExpOp
    : Gk_StructuredOp<"log_cumsum_exp", "", [AllTypesMatch<["input", "result"]>]> {
  let summary = "The gk.log_sum_exp of each element and those before it along an axis";
  let arguments = (ins Gk_FloatTensor:$input, Gk_IntAttr:$axis);
  let assemblyFormat = !strconcat("$input `axis` $axis", Gk_OneType);
}

def Gk_ReverseSequenceOp : Gk_StructuredOp<"reverse_sequence", "(`time_first` $time_first^)?",
                                           [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Reverses the first `lengths[b]` steps of each sequence b";
  let description = [{
    The input is (B, T, rest...), or with `time_first` (T, B, rest...), and `lengths` is (B). A
    length is clamped to [0, T].
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntegerTensor:$lengths, UnitAttr:$time_first);
  let results = (outs Gk_Tensor:$result);
}

def Gk_UpdateCacheOp : Gk_StructuredOp<"update_cache", "`axis` $axis (`circular` $circular^)?",
                                       [AllElementTypesMatch<["cache", "updates", "result"]>]> {
  let summary = "The cache, with `updates` written along an axis from `starts[b]` on";
  let description = [{
    Axis 0 is the batch, and `starts` is (B). `updates` has the cache's shape but along `axis`,
    which is not 0. A place outside the cache is skipped, or with `circular` wraps around.

    ```mlir
    %y = gk.update_cache %keys, %new, %starts axis -2
        : tensor<2x4x64x8xf32>, tensor<2x4x1x8xf32>, tensor<2xi64> -> tensor<2x4x64x8xf32>
    ```
  }];
  let arguments = (ins Gk_RealTensor:$cache, Gk_RealTensor:$updates, Gk_IntegerTensor:$starts,
                       Gk_IntAttr:$axis, UnitAttr:$circular);
  let results = (outs Gk_RealTensor:$result);
}

def Gk_GroupedMatMulOp : Gk_StructuredOp<"grouped_matmul", "(`transposed` $transposed^)?"> {
  let summary = "result[m, s] = input[m] times weights[groups[m, s]], plus bias[groups[m, s]]";
  let description = [{
    This is the product of a mixture of experts. The input is (M, K), `weights` (G, K, N) or with
    `transposed` (G, N, K), `groups` (M, S), the optional bias (G, N), and the result (M, S, N). A
    group outside [0, G) gives 0.
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$weights, Gk_IntegerTensor:$groups,
                       Optional<Gk_FloatTensor>:$bias, UnitAttr:$transposed);
}

#endif // GK_DIALECT_SEQUENCEOPS_TD

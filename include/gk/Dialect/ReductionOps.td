#ifndef GK_DIALECT_REDUCTIONOPS_TD
#define GK_DIALECT_REDUCTIONOPS_TD

include "gk/Dialect/Composite.td"

class Gk_ReductionOp<string mnemonic, string formula, Type type>
    : Gk_StructuredOp<mnemonic, "`axes` $axes (`keep_dims` $keep_dims^)?", Gk_OneElementType> {
  let summary = formula;
  let description = !strconcat([{
    The axes are dropped, or with `keep_dims` stay with size 1.

    ```mlir
    %y = gk.}], mnemonic, [{ %x axes [-1] keep_dims : tensor<4x8xf32> -> tensor<4x1xf32>
    ```
  }]);
  let arguments = (ins type:$input, DenseI64ArrayAttr:$axes, UnitAttr:$keep_dims);
  let results = (outs type:$result);
}

def Gk_MeanOp : Gk_ReductionOp<"mean",
    "sum(x) / count over some axes; integers add in 64 bits, and divide as gk.div does",
    Gk_NumberTensor>;
def Gk_LogSumExpOp : Gk_ReductionOp<"log_sum_exp", "log(sum(exp(x))) over some axes",
                                    Gk_FloatTensor>;
def Gk_SquareSumOp : Gk_ReductionOp<"square_sum", "sum(x * x) over some axes", Gk_NumberTensor>;

def Gk_LpNormOp : Gk_ReductionOp<"lp_norm",
    "sum(abs(x)^p)^(1 / p) over some axes, for a positive p that is 2 by default", Gk_FloatTensor> {
  let arguments = (ins Gk_FloatTensor:$input, DenseI64ArrayAttr:$axes, UnitAttr:$keep_dims,
                       DefaultValuedAttr<Gk_RealAttr, "2.0">:$p);
  let assemblyFormat = !strconcat(
      "$input `axes` $axes (`keep_dims` $keep_dims^)? (`p` $p^)?", Gk_AllTypes);
}

def Gk_CumSumOp : Gk_StructuredOp<"cumsum", "", [AllTypesMatch<["input", "result"]>]> {
  let summary = "The sum of each element and those before it along an axis";
  let description = [{
    `exclusive` leaves the element itself out, and `reverse` adds those after it instead.
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_IntAttr:$axis, UnitAttr:$exclusive,
                       UnitAttr:$reverse);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = !strconcat(
      "$input `axis` $axis (`exclusive` $exclusive^)? (`reverse` $reverse^)?", Gk_OneType);
}

def Gk_ArgReduceOp : Gk_StructuredOp<"arg_reduce", "", [AllElementTypesMatch<["input", "value"]>]> {
  let summary = "The place and the value of the largest or smallest element along an axis";
  let description = [{
    `combiner` is `max` or `min`, and `value` is what `gk.reduce` gives with it. `index` is the
    first place that holds the value, or with `last` the last; a NaN beats every number. An empty
    axis gives index 0. The axis is dropped, or with `keep_dims` stays with size 1.

    ```mlir
    %index, %value = gk.arg_reduce max %x axis 1 : tensor<4x8xf32> -> tensor<4xi32>, tensor<4xf32>
    ```
  }];
  let arguments = (ins Gk_Combiner:$combiner, Gk_RealTensor:$input, Gk_IntAttr:$axis,
                       UnitAttr:$keep_dims, UnitAttr:$last);
  let results = (outs Gk_IntegerTensor:$index, Gk_RealTensor:$value);
  let assemblyFormat = !strconcat(
      "$combiner $input `axis` $axis (`keep_dims` $keep_dims^)? (`last` $last^)?", Gk_AllTypes);
}

def Gk_EqualCountOp : Gk_StructuredOp<"equal_count", "", Gk_OneElementType> {
  let summary = "At how many places two tensors of one shape are equal, in shape (1)";
  let description = [{
    The count converts to the element type as `gk.cast` converts an `i64`.
  }];
  let arguments = (ins Gk_NumberTensor:$lhs, Gk_NumberTensor:$rhs);
  let results = (outs Gk_NumberTensor:$result);
}

def Gk_FloatStatusOp : Gk_StructuredOp<"float_status"> {
  let summary = "1 if any element is NaN or infinite, else 0, in shape (1)";
  let arguments = (ins Gk_FloatTensor:$input);
}

def Gk_SegmentSumOp : Gk_StructuredOp<"segment_sum", "`segments` $segments",
                                      [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "result[s] is the sum of every input[i...] whose ids[i...] is s";
  let description = [{
    The shape of `ids` is that of the input's leading axes, which the result replaces by one of
    size `segments`. An id outside [0, segments) is skipped.

    ```mlir
    %y = gk.segment_sum %x, %ids segments 3 : tensor<6x8xf32>, tensor<6xi32> -> tensor<3x8xf32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_IntegerTensor:$ids, Gk_IntAttr:$segments);
  let results = (outs Gk_NumberTensor:$result);
}

#endif // GK_DIALECT_REDUCTIONOPS_TD

#ifndef GK_DIALECT_SORTINGOPS_TD
#define GK_DIALECT_SORTINGOPS_TD

include "gk/Dialect/Base.td"

def Gk_ArgsortOp : Gk_SizedOp<"argsort"> {
  let summary = "The first indices of those that would sort each row along an axis";
  let description = [{
    `count` has one entry, which is the result's size along `axis`, and at most the input's. The
    order rises, or with `descending` falls. Either way, equal elements keep their order. -0 equals
    0, and NaN is above every number and equals any other NaN. A row has at most 2^32 elements.

    A target gets this op only if its profile names it. For any other it expands into a comparison
    of each element with all the others of its row, which suits only short rows.

    ```mlir
    %best = gk.argsort %x count [5] axis 1 descending : tensor<4x1000xf32> -> tensor<4x5xi64>
    ```
  }];
  let arguments = (ins Gk_RealTensor:$input, Variadic<Index>:$dynamic_count,
                       DenseI64ArrayAttr:$count, Gk_IntAttr:$axis, UnitAttr:$descending);
  let results = (outs Gk_TensorOf<[I64], "i64">:$result);
  let assemblyFormat = [{
    $input `count` custom<DynamicIndexList>($dynamic_count, $count) `axis` $axis
    (`descending` $descending^)? attr-dict `:` type($input) `->` type($result)
  }];
}

#endif // GK_DIALECT_SORTINGOPS_TD

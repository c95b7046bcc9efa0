#ifndef GK_DIALECT_INDEXINGOPS_TD
#define GK_DIALECT_INDEXINGOPS_TD

include "gk/Dialect/Base.td"

def Gk_ConcatOp : Gk_SizedOp<"concat", [Gk_ReadsInOrder, SameOperandsAndResultElementType]> {
  let summary = "Joins tensors along an axis";
  let description = [{
    ```mlir
    %y = gk.concat %a, %b axis 1 : tensor<4x2xf32>, tensor<4x6xf32> -> tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Variadic<Gk_Tensor>:$inputs, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = "$inputs `axis` $axis attr-dict `:` type($inputs) `->` type($result)";
  let hasFolder = 1;
}

def Gk_PadOp : Gk_SizedOp<"pad", [SameOperandsAndResultElementType]> {
  let summary = "Surrounds a tensor with a value of rank 0";
  let description = [{
    ```mlir
    %y = gk.pad %x with %zero low [0, 1] high [0, 2]
        : tensor<4x8xf32>, tensor<f32> -> tensor<4x11xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_Tensor:$padding, DenseI64ArrayAttr:$low,
                       DenseI64ArrayAttr:$high);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = [{
    $input `with` $padding `low` $low `high` $high attr-dict `:` type(operands) `->` type($result)
  }];
  let hasFolder = 1;
}

def Gk_GatherOp : Gk_SizedOp<"gather", [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Takes the slices along an axis that indices name";
  let description = [{
    The axes of `indices` replace `axis` in the result. An index outside [0, size) gives 0.

    ```mlir
    %y = gk.gather %table, %ids axis 0 : tensor<100x8xf32>, tensor<2x3xi64> -> tensor<2x3x8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntegerTensor:$indices, Gk_IntAttr:$axis);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = [{
    $input `,` $indices `axis` $axis attr-dict `:` type(operands) `->` type($result)
  }];
  let hasFolder = 1;
}

def Gk_ScatterOp : Gk_SizedOp<"scatter", [AllTypesMatch<["input", "result"]>,
                                          AllElementTypesMatch<["input", "updates"]>]> {
  let summary = "The input, with updates combined into the rows that indices name";
  let description = [{
    For each i in order, row `indices[i]` (along axis 0) combines with row i of `updates`, or
    without a combiner is replaced by it. Sums and products of floats accumulate in at least f32,
    and round once to the element type. An index outside [0, size) is skipped.

    ```mlir
    %y = gk.scatter sum %zeros, %ids, %rows : tensor<100x8xf32>, tensor<6xi32>, tensor<6x8xf32>
    ```
  }];
  let arguments = (ins Gk_RealTensor:$input, Gk_IntegerTensor:$indices, Gk_RealTensor:$updates,
                       OptionalAttr<Gk_Combiner>:$combiner);
  let results = (outs Gk_RealTensor:$result);
  let assemblyFormat = [{
    ($combiner^)? $input `,` $indices `,` $updates attr-dict
    `:` type($input) `,` type($indices) `,` type($updates)
  }];
}

def Gk_CheckIndexOp : Gk_SizedOp<"check_index",
    [Gk_Check, Gk_SharesMemory, AllTypesMatch<["indices", "result"]>]> {
  let summary = "The indices, which must be in range";
  let description = [{
    Each index must lie in [0, size), or with `from_end` in [-size, size), or else equal `ignore`.
    With several sizes, the last axis of `indices` is static, and holds an index for each. The first
    index that breaks the rule fails the call, before any argument is overwritten, with an error
    that names `origin`, the index and the size.

    With `nonzero` and no size, it checks divisors instead: none may be 0. The attribute
    `gk.because` gives the error other words.

    Readers put it before a gather or a scatter whose source calls such an index an error. It is in
    no group of a target profile: a target that does not name it gets the indices unchecked. Like any
    op, it may be dropped if no result of the function depends on it.

    ```mlir
    %checked = gk.check_index %ids within %rows from_end of "Gather" : tensor<2x3xi64>
    ```
  }];
  let arguments = (ins Gk_IntegerTensor:$indices, Variadic<Index>:$sizes, UnitAttr:$from_end,
                       UnitAttr:$nonzero, OptionalAttr<Gk_IntAttr>:$ignore,
                       OptionalAttr<StrAttr>:$origin);
  let results = (outs Gk_IntegerTensor:$result);
  let assemblyFormat = [{
    $indices (`within` $sizes^)? (`from_end` $from_end^)? (`nonzero` $nonzero^)?
    (`ignore` $ignore^)? (`of` $origin^)? attr-dict `:` type($indices)
  }];
  let hasVerifier = 1;
  let hasFolder = 1;
  let extraClassDeclaration = [{
    /// What a failure says, before its numbers if it has any.
    ::llvm::StringRef getComplaint();
  }];
}

#endif // GK_DIALECT_INDEXINGOPS_TD

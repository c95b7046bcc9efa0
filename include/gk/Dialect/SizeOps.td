#ifndef GK_DIALECT_SIZEOPS_TD
#define GK_DIALECT_SIZEOPS_TD

include "gk/Dialect/Base.td"

def Gk_DimOp : Gk_Op<"dim", [Gk_NoWork]> {
  let summary = "The size of one axis of a tensor";
  let description = [{
    Sizes are `index` values, which the `arith` dialect combines.

    ```mlir
    %rows = gk.dim %x axis 0 : tensor<?x8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input, Gk_IntAttr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `axis` $axis attr-dict `:` type($input)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

class Gk_SizeCheckOp<string mnemonic> : Gk_Op<mnemonic, [Gk_Check, Gk_NoWork]> {
  let arguments = (ins Index:$lhs, Index:$rhs, OptionalAttr<StrAttr>:$origin);
  let results = (outs Index:$result);
  let assemblyFormat = "$lhs `,` $rhs (`of` $origin^)? attr-dict";
  let hasFolder = 1;
}

def Gk_SameSizeOp : Gk_SizeCheckOp<"same_size"> {
  let summary = "The value of two sizes that must be equal";
  let description = [{
    If they differ, the call fails with an error that names `origin`.

    ```mlir
    %n = gk.same_size %a, %b of "gk.dense"
    ```
  }];
}

def Gk_BroadcastSizeOp : Gk_SizeCheckOp<"broadcast_size"> {
  let summary = "The size that two sizes broadcast to";
  let description = [{
    They must be equal, or one of them 1. Otherwise the call fails with an error that names
    `origin`.
  }];
}

def Gk_ReadSizeOp : Gk_Op<"read_size", [Gk_NoWork]> {
  let summary = "One element of an integer tensor, as a size";
  let description = [{
    `position` counts elements in row-major order. If a kernel must compute the tensor, the size is
    [late](c.md#late-sizes), and a call allocates the tensors that have it.

    ```mlir
    %columns = gk.read_size %shape at 1 : tensor<2xi64>
    ```
  }];
  let arguments = (ins Gk_IntegerTensor:$input, Gk_IntAttr:$position);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `at` $position attr-dict `:` type($input)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Gk_FromSizeOp : Gk_Op<"from_size", [Gk_Source, Gk_NoWork]> {
  let summary = "A size, as a tensor of rank 0";
  let arguments = (ins Index:$size);
  let results = (outs 0DTensorOf<[I64]>:$result);
  let assemblyFormat = "$size attr-dict `:` type($result)";
  let hasFolder = 1;
}

#endif // GK_DIALECT_SIZEOPS_TD

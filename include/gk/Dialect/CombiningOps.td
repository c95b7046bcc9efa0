#ifndef GK_DIALECT_COMBININGOPS_TD
#define GK_DIALECT_COMBININGOPS_TD

include "gk/Dialect/Base.td"

def Gk_ReduceOp : Gk_SizedOp<"reduce",
    [Gk_Combining, Gk_ReadsInOrder, SameOperandsAndResultElementType]> {
  let summary = "Combines the elements along some axes, which stay with size 1";
  let description = [{
    `axes` ascend. With no elements the result is the combiner's identity: 0, 1, or the type's
    lowest or highest value (an infinity for floats). Floats accumulate in at least f32. On `i1`,
    `max` and `sum` are "any", and `min` and `product` are "all".

    ```mlir
    %y = gk.reduce sum %x axes [1] : tensor<4x8xf32> -> tensor<4x1xf32>
    ```
  }];
  let arguments = (ins Gk_Combiner:$combiner, Gk_RealTensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Gk_RealTensor:$result);
  let assemblyFormat = [{
    $combiner $input `axes` $axes attr-dict `:` type($input) `->` type($result)
  }];
  let hasFolder = 1;
}

def Gk_ScanOp : Gk_SizedOp<"scan",
    [Gk_Combining, Gk_ReadsInOrder, AllTypesMatch<["input", "result"]>]> {
  let summary = "Combines each element with all those before it along an axis";
  let description = [{
    Floats accumulate in at least f32.

    ```mlir
    %y = gk.scan sum %x axis 1 : tensor<4x8xf32>
    ```
  }];
  let arguments = (ins Gk_Combiner:$combiner, Gk_NumberTensor:$input, Gk_IntAttr:$axis);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = "$combiner $input `axis` $axis attr-dict `:` type($result)";
}

def Gk_MatMulOp : Gk_SizedOp<"matmul", [Gk_Combining, AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Matrix products: (batch..., M, K) by (batch..., K, N)";
  let description = [{
    Both operands have the same batch axes. Floats accumulate in at least f32. The result has the
    operands' element type, or f32 if that is f16 or bf16. Transposed, broadcast or windowed
    operands cost no copy.

    ```mlir
    %y = gk.matmul %a, %b : tensor<2x4x8xf32>, tensor<2x8x3xf32> -> tensor<2x4x3xf32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$lhs, Gk_NumberTensor:$rhs);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type(operands) `->` type($result)";
  let hasVerifier = 1;
}

#endif // GK_DIALECT_COMBININGOPS_TD

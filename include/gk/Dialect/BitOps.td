#ifndef GK_DIALECT_BITOPS_TD
#define GK_DIALECT_BITOPS_TD

include "gk/Dialect/Base.td"

def Gk_BitcastOp : Gk_Op<"bitcast", [Gk_Elementwise, Gk_HasCost]> {
  let summary = "Reads the bits of each element as another type of the same width";
  let description = [{
    A signalling NaN may become a quiet one. A target gets this op only if its profile names it.

    ```mlir
    %bits = gk.bitcast %x : tensor<8xf32> -> tensor<8xi32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$input);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
  let extraClassDeclaration = "static double getVectorCycles() { return 0; }";
}

#endif // GK_DIALECT_BITOPS_TD

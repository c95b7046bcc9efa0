#ifndef GK_DIALECT_PACKINGOPS_TD
#define GK_DIALECT_PACKINGOPS_TD

include "gk/Dialect/ContractionAttrs.td"

def Gk_UnpackOp : Gk_Op<"unpack", [Gk_SharesMemory, SameOperandsAndResultElementType]> {
  let summary = "The tensor that a packed constant stands for";
  let description = [{
    `--gk-pack-constants` puts it between a packed `gk.constant` and the kernels that read it. They
    keep their meaning, and their code reads the packed constant itself: this op never runs. So only
    kernels may use it, and their schedules must read that layout.

    An element that the layout leaves out is 0. One that it holds twice must be the same both times.

    ```mlir
    %w = gk.unpack %packed
        layout(#gk.packing<offset = 0, sizes = [40, 64], strides = [1, 40], tiles = [16, 1]>)
        : tensor<3x64x16xf32> -> tensor<64x40xf32>
    ```
  }];
  let arguments = (ins Gk_NumberTensor:$input, Gk_PackingAttr:$packing);
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = [{
    $input `layout` `(` qualified($packing) `)` attr-dict `:` type($input) `->` type($result)
  }];
  let hasVerifier = 1;
}

#endif // GK_DIALECT_PACKINGOPS_TD

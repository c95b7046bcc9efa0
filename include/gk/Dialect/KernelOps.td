#ifndef GK_DIALECT_KERNELOPS_TD
#define GK_DIALECT_KERNELOPS_TD

include "gk/Dialect/Base.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"

def Gk_KernelOp : Gk_Op<"kernel", [Gk_NoWork, IsolatedFromAbove, SingleBlock]> {
  let summary = "Primitives that run as one launch";
  let description = [{
    Only a kernel's operands and results are in memory. The operands are tensors and sizes.

    ```mlir
    %y = gk.kernel(%x) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%a: tensor<8xf32>):
      %e = gk.exp %a : tensor<8xf32>
      %s = gk.add %e, %a : tensor<8xf32>
      gk.yield %s : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Gk_Tensor, Index]>>:$inputs);
  let results = (outs Variadic<Gk_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `(` $inputs `)` attr-dict `:` functional-type($inputs, $results) $region
  }];
  let hasRegionVerifier = 1;
}

def Gk_YieldOp : Gk_Op<"yield", [Gk_NoWork, Terminator, ReturnLike, HasParent<"KernelOp">]> {
  let summary = "A kernel's results";
  let arguments = (ins Variadic<Gk_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // GK_DIALECT_KERNELOPS_TD

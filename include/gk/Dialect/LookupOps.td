#ifndef GK_DIALECT_LOOKUPOPS_TD
#define GK_DIALECT_LOOKUPOPS_TD

include "gk/Dialect/Composite.td"

// In these ops a negative index counts from the end. Reading at one that is still out of range
// gives 0, and an update there is skipped.

class Gk_ReadOp<string mnemonic, string formula, dag place, string syntax>
    : Gk_StructuredOp<mnemonic, syntax, [AllElementTypesMatch<["input", "result"]>]> {
  let summary = formula;
  let arguments = !con((ins Gk_Tensor:$input, Gk_IntegerTensor:$indices), place);
  let results = (outs Gk_Tensor:$result);
}

def Gk_TakeOp : Gk_ReadOp<"take", "gk.gather, where a negative index or axis counts from the end",
                          (ins Gk_IntAttr:$axis), "`axis` $axis">;

def Gk_GatherElementsOp : Gk_ReadOp<"gather_elements",
    "result[i..., j, k...] = input[i..., indices[i..., j, k...], k...], where j is along `axis`",
    (ins Gk_IntAttr:$axis), "`axis` $axis"> {
  let description = [{
    `indices` has the input's rank, and the result has its shape. A negative index counts from the
    end, and a place outside the input gives 0.
  }];
}

def Gk_GatherNdOp : Gk_ReadOp<"gather_nd",
    "result[b..., i..., r...] = input[b..., indices[b..., i..., :], r...]",
    (ins DefaultValuedAttr<Gk_IntAttr, "0">:$batch_axes), "(`batch_axes` $batch_axes^)?"> {
  let description = [{
    The operands share their first `batch_axes` axes. The last axis of `indices` is static, and
    holds an index for each of the input's next axes. A negative index counts from the end, and a
    place outside the input gives 0.
  }];
}

class Gk_UpdateOp<string mnemonic, string formula, dag place, string syntax>
    : Gk_StructuredOp<mnemonic, "", [AllTypesMatch<["input", "result"]>,
                                     AllElementTypesMatch<["input", "updates"]>]> {
  let summary = formula;
  let description = [{
    `updates` has the shape of what that op would read. In row-major order, each of its elements
    combines with the one at its place, or without a combiner replaces it, as in `gk.scatter`.
  }];
  let arguments = !con((ins Gk_RealTensor:$input, Gk_IntegerTensor:$indices,
                            Gk_RealTensor:$updates), place,
                       (ins OptionalAttr<Gk_Combiner>:$combiner));
  let results = (outs Gk_RealTensor:$result);
  let assemblyFormat = !strconcat("($combiner^)? $input `,` $indices `,` $updates ", syntax,
      " attr-dict `:` type($input) `,` type($indices) `,` type($updates)");
}

def Gk_ScatterElementsOp : Gk_UpdateOp<"scatter_elements",
    "The input, updated at the places that gk.gather_elements reads", (ins Gk_IntAttr:$axis),
    "`axis` $axis">;
def Gk_ScatterNdOp : Gk_UpdateOp<"scatter_nd",
    "The input, updated at the places that gk.gather_nd reads", (ins), "">;

#endif // GK_DIALECT_LOOKUPOPS_TD

#ifndef GK_DIALECT_LOSSOPS_TD
#define GK_DIALECT_LOSSOPS_TD

include "gk/Dialect/Composite.td"

def Gk_BinaryCrossEntropyOp : Gk_FormulaOp<"binary_cross_entropy",
    "-labels * log(input) - (1 - labels) * log(1 - input), where 0 times a logarithm is 0",
    (ins Gk_FloatTensor:$input, Gk_FloatTensor:$labels)>;

def Gk_WeightedCrossEntropyOp : Gk_FormulaOp<"weighted_cross_entropy",
    "gk.sigmoid_cross_entropy, with a weight on the positive labels",
    (ins Gk_FloatTensor:$logits, Gk_FloatTensor:$labels, Gk_FloatTensor:$weight)> {
  let description = [{
    `weight * labels * softplus(-logits) + (1 - labels) * softplus(logits)`, where 0 times a
    softplus is 0.
  }];
}

#endif // GK_DIALECT_LOSSOPS_TD

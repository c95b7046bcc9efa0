#ifndef GK_DIALECT_OPTIMIZEROPS_TD
#define GK_DIALECT_OPTIMIZEROPS_TD

include "gk/Dialect/Composite.td"

// An optimiser's operands all broadcast, and each of its results has their common shape.

def Gk_MomentumOp : Gk_FormulaOp<"momentum", "One step of gradient descent with momentum",
    (ins Gk_FloatTensor:$weight, Gk_FloatTensor:$velocity, Gk_FloatTensor:$rate,
         Gk_FloatTensor:$gradient, Gk_FloatTensor:$momentum, UnitAttr:$nesterov), [],
    "(`nesterov` $nesterov^)?"> {
  let description = [{
    ```
    new_velocity = momentum * velocity + gradient
    new_weight = weight - rate * (nesterov ? gradient + momentum * new_velocity : new_velocity)
    ```
  }];
  let results = (outs Gk_FloatTensor:$new_weight, Gk_FloatTensor:$new_velocity);
}

def Gk_AdamApplyOp : Gk_FormulaOp<"adam_apply",
    "gk.adam_weight_decay, with the gradient's shares as operands of their own",
    (ins Gk_FloatTensor:$gradient, Gk_FloatTensor:$v, Gk_FloatTensor:$m, Gk_FloatTensor:$weight,
         Gk_FloatTensor:$rate, Gk_FloatTensor:$beta1, Gk_FloatTensor:$rest1, Gk_FloatTensor:$beta2,
         Gk_FloatTensor:$rest2, Gk_FloatTensor:$decay, Gk_FloatTensor:$epsilon)> {
  let description = [{
    ```
    new_v = beta2 * v + rest2 * gradient^2
    new_m = beta1 * m + rest1 * gradient
    new_weight = weight - rate * (new_m / (sqrt(new_v) + epsilon) + decay * weight)
    ```
  }];
  let results = (outs Gk_FloatTensor:$new_v, Gk_FloatTensor:$new_m, Gk_FloatTensor:$new_weight);
}

#endif // GK_DIALECT_OPTIMIZEROPS_TD

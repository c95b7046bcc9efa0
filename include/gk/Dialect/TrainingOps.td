#ifndef GK_DIALECT_TRAININGOPS_TD
#define GK_DIALECT_TRAININGOPS_TD

include "gk/Dialect/Composite.td"

def Gk_SigmoidCrossEntropyOp : Gk_FormulaOp<"sigmoid_cross_entropy",
    "log(1 + exp(logits)) - logits * labels", (ins Gk_FloatTensor:$logits, Gk_FloatTensor:$labels)>;

def Gk_SigmoidCrossEntropyGradOp : Gk_FormulaOp<"sigmoid_cross_entropy_grad",
    "dy * (sigmoid(logits) - labels)",
    (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$logits, Gk_FloatTensor:$labels)>;

def Gk_SoftmaxCrossEntropyOp : Gk_StructuredOp<"softmax_cross_entropy"> {
  let summary = "The loss -sum(labels * log_softmax(logits)) along the last axis, and its gradient";
  let description = [{
    `labels` broadcasts to the shape of `logits`. `loss` lacks the last axis, and a label of 0 adds
    0 to it even for a logit of -inf. `gradient = softmax(logits) - labels`.
  }];
  let arguments = (ins Gk_FloatTensor:$logits, Gk_FloatTensor:$labels);
  let results = (outs Gk_FloatTensor:$loss, Gk_FloatTensor:$gradient);
}

def Gk_NllLossOp : Gk_StructuredOp<"nll_loss", "`reduction` $reduction (`ignore` $ignore^)?"> {
  let summary = "The negative log-likelihood: -input[n, c, d...] * weight[c], at the target class c";
  let description = [{
    The input is (N, C, D...), `targets` (N, D...), and `weight`, by default all 1, is (C). A target
    that equals `ignore`, or lies outside [0, C), has loss 0 and weight 0. With `reduction` "none"
    the result has the shape of `targets`. "sum" adds the losses up to rank 0, and "mean" divides
    that by the sum of the targets' weights.

    ```mlir
    %y = gk.nll_loss %x, %targets reduction "mean" ignore -100
        : tensor<4x10xf32>, tensor<4xi64> -> tensor<f32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_IntegerTensor:$targets,
                       Optional<Gk_FloatTensor>:$weight,
                       Gk_OneOfAttr<["none", "sum", "mean"]>:$reduction,
                       OptionalAttr<Gk_IntAttr>:$ignore);
}

// An optimiser's operands all broadcast, and each of its results has their common shape.

def Gk_AdamOp : Gk_FormulaOp<"adam", "One step of Adam",
    (ins Gk_FloatTensor:$weight, Gk_FloatTensor:$m, Gk_FloatTensor:$v, Gk_FloatTensor:$beta1_power,
         Gk_FloatTensor:$beta2_power, Gk_FloatTensor:$rate, Gk_FloatTensor:$beta1,
         Gk_FloatTensor:$beta2, Gk_FloatTensor:$epsilon, Gk_FloatTensor:$gradient,
         UnitAttr:$nesterov), [], "(`nesterov` $nesterov^)?"> {
  let description = [{
    ```
    new_m = beta1 * m + (1 - beta1) * gradient
    new_v = beta2 * v + (1 - beta2) * gradient^2
    q = nesterov ? beta1 * new_m + (1 - beta1) * gradient : new_m
    step = rate * sqrt(1 - beta2_power) / (1 - beta1_power)
    new_weight = weight - step * q / (sqrt(new_v) + epsilon)
    ```
  }];
  let results = (outs Gk_FloatTensor:$new_weight, Gk_FloatTensor:$new_m, Gk_FloatTensor:$new_v);
}

def Gk_AdamWeightDecayOp : Gk_FormulaOp<"adam_weight_decay",
    "One step of Adam with weight decay and no bias correction",
    (ins Gk_FloatTensor:$weight, Gk_FloatTensor:$m, Gk_FloatTensor:$v, Gk_FloatTensor:$rate,
         Gk_FloatTensor:$beta1, Gk_FloatTensor:$beta2, Gk_FloatTensor:$epsilon,
         Gk_FloatTensor:$decay, Gk_FloatTensor:$gradient)> {
  let description = [{
    ```
    new_m = beta1 * m + (1 - beta1) * gradient
    new_v = beta2 * v + (1 - beta2) * gradient^2
    new_weight = weight - rate * (new_m / (sqrt(new_v) + epsilon) + decay * weight)
    ```
  }];
  let results = (outs Gk_FloatTensor:$new_weight, Gk_FloatTensor:$new_m, Gk_FloatTensor:$new_v);
}

def Gk_LambUpdateOp : Gk_FormulaOp<"lamb_update", "The first half of a step of LAMB: its direction",
    (ins Gk_FloatTensor:$gradient, Gk_FloatTensor:$v, Gk_FloatTensor:$m, Gk_FloatTensor:$weight,
         Gk_FloatTensor:$beta1, Gk_FloatTensor:$rest1, Gk_FloatTensor:$beta2, Gk_FloatTensor:$rest2,
         Gk_FloatTensor:$epsilon, Gk_FloatTensor:$step, Gk_FloatTensor:$use_decay,
         Gk_FloatTensor:$decay)> {
  let description = [{
    ```
    new_m = beta1 * m + rest1 * gradient
    new_v = beta2 * v + rest2 * gradient^2
    update = new_m / (1 - beta1^step) / (sqrt(new_v / (1 - beta2^step)) + epsilon)
             + use_decay * decay * weight
    ```
  }];
  let results = (outs Gk_FloatTensor:$update, Gk_FloatTensor:$new_v, Gk_FloatTensor:$new_m);
}

def Gk_LambApplyOp : Gk_FormulaOp<"lamb_apply", "The second half of a step of LAMB: the new weight",
    (ins Gk_FloatTensor:$weight_norm, Gk_FloatTensor:$update_norm, Gk_FloatTensor:$rate,
         Gk_FloatTensor:$update, Gk_FloatTensor:$weight)> {
  let description = [{
    ```
    trust = weight_norm > 0 and update_norm > 0 ? weight_norm / update_norm : 1
    result = weight - trust * rate * update
    ```
  }];
}

#endif // GK_DIALECT_TRAININGOPS_TD

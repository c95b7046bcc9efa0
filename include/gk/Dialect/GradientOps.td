#ifndef GK_DIALECT_GRADIENTOPS_TD
#define GK_DIALECT_GRADIENTOPS_TD

include "gk/Dialect/Composite.td"

// Every gradient takes dy first, and then the forward op's input x or its result y.

class Gk_InputGradOp<string mnemonic, string formula>
    : Gk_FormulaOp<mnemonic, formula, (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x)>;
class Gk_ResultGradOp<string mnemonic, string formula>
    : Gk_FormulaOp<mnemonic, formula, (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$y)>;

def Gk_SigmoidGradOp : Gk_ResultGradOp<"sigmoid_grad", "dy * y * (1 - y)">;
def Gk_TanhGradOp : Gk_ResultGradOp<"tanh_grad", "dy * (1 - y^2)">;
def Gk_SqrtGradOp : Gk_ResultGradOp<"sqrt_grad", "dy / (2 * y)">;
def Gk_SoftplusGradOp : Gk_InputGradOp<"softplus_grad", "dy * sigmoid(x)">;
def Gk_SiluGradOp : Gk_InputGradOp<"silu_grad", "dy * sigmoid(x) * (1 + x * (1 - sigmoid(x)))">;

def Gk_ReluGradOp : Gk_FormulaOp<"relu_grad", "y > 0 ? dy : 0",
    (ins Gk_NumberTensor:$dy, Gk_NumberTensor:$y), [AllElementTypesMatch<["dy", "result"]>]> {
  let results = (outs Gk_NumberTensor:$result);
}

def Gk_GeluGradOp : Gk_FormulaOp<"gelu_grad", "dy times the derivative of gk.gelu at x",
    (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x, UnitAttr:$approximate), [],
    "(`approximate` $approximate^)?"> {
  let description = [{
    The derivative is `erfc(-x / sqrt(2)) / 2 + x * exp(-x^2 / 2) / sqrt(2 * pi)`. With
    `approximate` it is `(1 + t + c * x * (1 - t^2) * (1 + 3 * k * x^2)) / 2`, where
    `c = sqrt(2 / pi)`, `k = 0.044715` and `t = tanh(c * (x + k * x^3))`. At infinite x it is its
    limit, 0 or 1.
  }];
}

def Gk_DropoutGradOp : Gk_StructuredOp<"dropout_grad", "`keep` $keep"> {
  let summary = "dy * mask / keep, where the operands broadcast and keep lies in (0, 1]";
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$mask, Gk_RealAttr:$keep);
}

def Gk_ExtremumGradOp : Gk_StructuredOp<"extremum_grad", "", Gk_OneElementType> {
  let summary = "The gradients of the elementwise `max` or `min` of two tensors";
  let description = [{
    The three operands broadcast. `dy` goes to `lhs` where `lhs >= rhs` for `max`, or `lhs <= rhs`
    for `min`, and elsewhere to `rhs`; the other gets 0. Each result has its operand's shape, and is
    summed over the axes that this operand was broadcast along.

    ```mlir
    %da, %db = gk.extremum_grad max %dy, %a, %b
        : tensor<4x8xf32>, tensor<4x8xf32>, tensor<8xf32> -> tensor<4x8xf32>, tensor<8xf32>
    ```
  }];
  let arguments = (ins Gk_Combiner:$combiner, Gk_NumberTensor:$dy, Gk_NumberTensor:$lhs,
                       Gk_NumberTensor:$rhs);
  let results = (outs Gk_NumberTensor:$dlhs, Gk_NumberTensor:$drhs);
  let assemblyFormat = !strconcat("$combiner operands", Gk_AllTypes);
}

def Gk_BiasAddGradOp : Gk_StructuredOp<"bias_add_grad", "`axis` $axis", Gk_OneElementType> {
  let summary = "The sum of dy over all axes but one, as a vector";
  let arguments = (ins Gk_NumberTensor:$dy, Gk_IntAttr:$axis);
  let results = (outs Gk_NumberTensor:$result);
}

def Gk_SoftmaxGradOp : Gk_StructuredOp<"softmax_grad", "`axes` $axes"> {
  let summary = "scale * y * (dy - sum(dy * y)), summed over some axes";
  let description = [{
    `y` and the optional `scale` broadcast to the shape of `dy`.
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$y, Optional<Gk_FloatTensor>:$scale,
                       DenseI64ArrayAttr:$axes);
}

def Gk_LogSoftmaxGradOp : Gk_StructuredOp<"log_softmax_grad", "`axes` $axes"> {
  let summary = "dy - exp(y) * sum(dy), summed over some axes";
  let description = [{
    `y` broadcasts to the shape of `dy`.
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$y, DenseI64ArrayAttr:$axes);
}

def Gk_LayerNormGradOp : Gk_StructuredOp<"layer_norm_grad",
    "`axis` $axis `params_axis` $params_axis `epsilon` $epsilon"> {
  let summary = "The gradients of gk.layer_norm, given the mean and variance that it gave";
  let description = [{
    All operands broadcast to the shape of `x`, and both axes lie in [-rank, rank].

    ```
    r = 1 / sqrt(variance + epsilon),  u = (x - mean) * r,  h = dy * gamma
    dx = r * (h - mean(h) - u * mean(h * u))    over `axis` and those after it
    dgamma = sum(dy * u),  dbeta = sum(dy)      over the axes before `params_axis`, which they lack
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x, Gk_FloatTensor:$gamma,
                       Gk_FloatTensor:$mean, Gk_FloatTensor:$variance, Gk_IntAttr:$axis,
                       Gk_IntAttr:$params_axis, Gk_RealAttr:$epsilon);
  let results = (outs Gk_FloatTensor:$dx, Gk_FloatTensor:$dgamma, Gk_FloatTensor:$dbeta);
}

def Gk_BatchNormGradOp : Gk_StructuredOp<"batch_norm_grad",
    "`axis` $axis `epsilon` $epsilon (`training` $training^)?"> {
  let summary = "The gradients of gk.batch_norm, or with `training` of gk.batch_norm_training";
  let description = [{
    `axis` is the channel axis of `x`, of size C, and `dy` broadcasts to the shape of `x`. The other
    operands, `dgamma` and `dbeta` have shape (C). `spread` is the forward op's `rstd` in training,
    and otherwise its `variance`. Over the elements of each channel:

    ```
    r = training ? spread : 1 / sqrt(spread + epsilon),  u = (x - mean) * r
    dx = gamma * r * (training ? dy - mean(dy) - u * mean(dy * u) : dy)
    dgamma = sum(dy * u),  dbeta = sum(dy)
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x, Gk_FloatTensor:$gamma,
                       Gk_FloatTensor:$mean, Gk_FloatTensor:$spread, Gk_IntAttr:$axis,
                       Gk_RealAttr:$epsilon, UnitAttr:$training);
  let results = (outs Gk_FloatTensor:$dx, Gk_FloatTensor:$dgamma, Gk_FloatTensor:$dbeta);
}

#endif // GK_DIALECT_GRADIENTOPS_TD

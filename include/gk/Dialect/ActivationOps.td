#ifndef GK_DIALECT_ACTIVATIONOPS_TD
#define GK_DIALECT_ACTIVATIONOPS_TD

include "gk/Dialect/Composite.td"

def Gk_ReluOp : Gk_FunctionOp<"relu", "max(x, 0)", Gk_NumberTensor>;
def Gk_SigmoidOp : Gk_FunctionOp<"sigmoid", "1 / (1 + exp(-x))">;
def Gk_SiluOp : Gk_FunctionOp<"silu", "x * sigmoid(x)">;
def Gk_SoftplusOp : Gk_FunctionOp<"softplus", "log(1 + exp(x))">;
def Gk_SoftsignOp : Gk_FunctionOp<"softsign", "x / (1 + abs(x))">;
def Gk_MishOp : Gk_FunctionOp<"mish", "x * tanh(softplus(x))">;
def Gk_HardSwishOp : Gk_FunctionOp<"hard_swish", "x * min(max(x / 6 + 1 / 2, 0), 1)">;

def Gk_HardSigmoidOp : Gk_FunctionOp<"hard_sigmoid",
    "min(max(x * slope + offset, 0), 1), by default with slope 1 / 6 and offset 1 / 2"> {
  let arguments = (ins Gk_FloatTensor:$input, DefaultValuedAttr<Gk_RealAttr, "1.0 / 6">:$slope,
                       DefaultValuedAttr<Gk_RealAttr, "0.5">:$offset);
  let assemblyFormat = !strconcat("$input (`slope` $slope^)? (`offset` $offset^)?", Gk_OneType);
}

def Gk_GeluOp : Gk_FunctionOp<"gelu", "x / 2 * erfc(-x / sqrt(2)), or its approximation by tanh"> {
  let description = [{
    With `approximate` it is `x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))`.

    ```mlir
    %y = gk.gelu %x approximate : tensor<8xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, UnitAttr:$approximate);
  let assemblyFormat = !strconcat("$input (`approximate` $approximate^)?", Gk_OneType);
}

def Gk_LeakyReluOp : Gk_FormulaOp<"leaky_relu", "input < 0 ? alpha * input : input",
    (ins Gk_FloatTensor:$input, Gk_FloatTensor:$alpha)>;
def Gk_EluOp : Gk_FormulaOp<"elu", "input > 0 ? input : alpha * (exp(input) - 1)",
    (ins Gk_FloatTensor:$input, Gk_FloatTensor:$alpha)>;

// A function of x and some numbers, which `syntax` names.
class Gk_TunedFunctionOp<string mnemonic, string formula, dag numbers, string syntax>
    : Gk_FunctionOp<mnemonic, formula> {
  let arguments = !con((ins Gk_FloatTensor:$input), numbers);
  let assemblyFormat = !strconcat("$input ", syntax, Gk_OneType);
}

def Gk_CeluOp : Gk_TunedFunctionOp<"celu", "x > 0 ? x : alpha * (exp(x / alpha) - 1)",
    (ins Gk_RealAttr:$alpha), "`alpha` $alpha">;
def Gk_SeluOp : Gk_TunedFunctionOp<"selu", "gamma * (x > 0 ? x : alpha * (exp(x) - 1))",
    (ins Gk_RealAttr:$alpha, Gk_RealAttr:$gamma), "`alpha` $alpha `gamma` $gamma">;
def Gk_SwishOp : Gk_TunedFunctionOp<"swish", "x * sigmoid(alpha * x)",
    (ins Gk_RealAttr:$alpha), "`alpha` $alpha">;
def Gk_ThresholdedReluOp : Gk_TunedFunctionOp<"thresholded_relu", "x > threshold ? x : 0",
    (ins Gk_RealAttr:$threshold), "`threshold` $threshold">;
def Gk_ShrinkOp : Gk_TunedFunctionOp<"shrink",
    "x < -threshold ? x + bias : x > threshold ? x - bias : 0",
    (ins Gk_RealAttr:$threshold, Gk_RealAttr:$bias), "`threshold` $threshold `bias` $bias">;

class Gk_SoftmaxLikeOp<string mnemonic, string formula>
    : Gk_StructuredOp<mnemonic, "", [AllTypesMatch<["input", "result"]>]> {
  let summary = formula;
  let description = !strconcat([{
    `s = x - max(x)`, where the maximum and the sum run over `axes`.

    ```mlir
    %y = gk.}], mnemonic, [{ %x axes [-1] : tensor<4x8xf32>
    ```
  }]);
  let arguments = (ins Gk_FloatTensor:$input, DenseI64ArrayAttr:$axes);
  let assemblyFormat = !strconcat("$input `axes` $axes", Gk_OneType);
}

def Gk_SoftmaxOp : Gk_SoftmaxLikeOp<"softmax", "exp(s) / sum(exp(s))">;
def Gk_LogSoftmaxOp : Gk_SoftmaxLikeOp<"log_softmax", "s - log(sum(exp(s)))">;

def Gk_HardmaxOp : Gk_StructuredOp<"hardmax", "", [AllTypesMatch<["input", "result"]>]> {
  let summary = "1 at the first largest element along an axis, or the first NaN, and elsewhere 0";
  let arguments = (ins Gk_FloatTensor:$input, Gk_IntAttr:$axis);
  let assemblyFormat = !strconcat("$input `axis` $axis", Gk_OneType);
}

def Gk_DropoutOp : Gk_StructuredOp<"dropout", "`keep` $keep"> {
  let summary = "Keeps each element with probability `keep`, given uniform random numbers";
  let description = [{
    `mask` is 1 where `random <= keep` and else 0, with `keep`, in (0, 1], rounded to the type of
    `random` for that test. `result = input * mask / keep`. The operands broadcast, and both
    results have their common shape.
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$random, Gk_RealAttr:$keep);
  let results = (outs Gk_FloatTensor:$result, Gk_FloatTensor:$mask);
}

#endif // GK_DIALECT_ACTIVATIONOPS_TD

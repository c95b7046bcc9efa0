#ifndef GK_DIALECT_ARITHMETICOPS_TD
#define GK_DIALECT_ARITHMETICOPS_TD

include "gk/Dialect/Composite.td"

def Gk_SquareOp : Gk_FunctionOp<"square", "x * x", Gk_FieldTensor>;
def Gk_ReciprocalOp : Gk_FunctionOp<"reciprocal", "1 / x, as gk.div divides", Gk_FieldTensor>;
def Gk_AcosOp : Gk_FunctionOp<"acos", "The arc cosine of x, or NaN outside [-1, 1]">;
def Gk_AsinOp : Gk_FunctionOp<"asin", "The arc sine of x, or NaN outside [-1, 1]">;
def Gk_TanOp : Gk_FunctionOp<"tan", "The tangent of x">;
def Gk_SinhOp : Gk_FunctionOp<"sinh", "The hyperbolic sine of x">;
def Gk_CoshOp : Gk_FunctionOp<"cosh", "The hyperbolic cosine of x">;
def Gk_AsinhOp : Gk_FunctionOp<"asinh", "The inverse hyperbolic sine of x">;
def Gk_AcoshOp : Gk_FunctionOp<"acosh", "The inverse hyperbolic cosine of x, or NaN below 1">;
def Gk_AtanhOp : Gk_FunctionOp<"atanh",
    "The inverse hyperbolic tangent of x, or NaN outside [-1, 1]">;
def Gk_Log2Op : Gk_FunctionOp<"log2", "The logarithm of x to the base 2, exact for its powers">;
def Gk_Log10Op : Gk_FunctionOp<"log10", "The logarithm of x to the base 10, exact for its powers">;
def Gk_Atan2Op : Gk_FormulaOp<"atan2", "The angle of the point (x, y) in [-pi, pi], as C's atan2",
    (ins Gk_FloatTensor:$y, Gk_FloatTensor:$x)>;
def Gk_SignOp : Gk_FunctionOp<"sign", "x > 0 ? 1 : x < 0 ? -1 : x", Gk_NumberTensor>;

class Gk_ArithmeticOp<string mnemonic, string formula, dag operands>
    : Gk_FormulaOp<mnemonic, formula, operands, Gk_OneElementType> {
  let results = (outs Gk_FieldTensor:$result);
}

def Gk_AddNOp : Gk_StructuredOp<"add_n", "", Gk_OneElementType> {
  let summary = "The sum of one or more tensors that broadcast";
  let description = [{
    Adds from left to right. f16 and bf16 terms are added in f32.
  }];
  let arguments = (ins Variadic<Gk_FieldTensor>:$inputs);
  let results = (outs Gk_FieldTensor:$result);
}

def Gk_SquaredDifferenceOp : Gk_ArithmeticOp<"squared_difference", "(lhs - rhs)^2",
    (ins Gk_NumberTensor:$lhs, Gk_NumberTensor:$rhs)>;

def Gk_FloorModOp : Gk_ArithmeticOp<"floor_mod",
    "What gk.rem gives, plus rhs if one of the two is below 0 and the other above",
    (ins Gk_NumberTensor:$lhs, Gk_NumberTensor:$rhs)>;

def Gk_MulAddOp : Gk_ArithmeticOp<"mul_add",
    "lhs * rhs + addend, where the product too rounds to the element type",
    (ins Gk_FieldTensor:$lhs, Gk_FieldTensor:$rhs, Gk_FieldTensor:$addend)>;

def Gk_ClipByNormOp : Gk_FormulaOp<"clip_by_norm",
    "max(input > threshold ? sqrt(input) : input, floor)",
    (ins Gk_FloatTensor:$input, Gk_FloatTensor:$threshold, Gk_FloatTensor:$floor)>;

def Gk_ClipOp : Gk_FormulaOp<"clip", "min(max(input, low), high), without an absent bound",
    (ins Gk_NumberTensor:$input, Optional<Gk_NumberTensor>:$low, Optional<Gk_NumberTensor>:$high),
    [AttrSizedOperandSegments, SameOperandsAndResultElementType]> {
  let description = [{
    ```mlir
    %y = gk.clip %x low(%zero : tensor<f32>) high(%six : tensor<f32>)
        : tensor<8xf32> -> tensor<8xf32>
    ```
  }];
  let results = (outs Gk_NumberTensor:$result);
  let assemblyFormat = [{
    $input (`low` `(` $low^ `:` type($low) `)`)? (`high` `(` $high^ `:` type($high) `)`)? attr-dict
    `:` type($input) `->` type($result)
  }];
}

def Gk_BiasAddOp : Gk_StructuredOp<"bias_add", "`axis` $axis", Gk_OneElementType> {
  let summary = "Adds bias[c] to the elements whose index along an axis is c";
  let description = [{
    ```mlir
    %y = gk.bias_add %x, %b axis 1 : tensor<2x3x8xf32>, tensor<3xf32> -> tensor<2x3x8xf32>
    ```
  }];
  let arguments = (ins Gk_FieldTensor:$input, Gk_FieldTensor:$bias, Gk_IntAttr:$axis);
  let results = (outs Gk_FieldTensor:$result);
}

class Gk_FloatTestOp<string mnemonic, string formula>
    : Gk_FormulaOp<mnemonic, formula, (ins Gk_FloatTensor:$input)> {
  let results = (outs Gk_BoolTensor:$result);
}

def Gk_IsNanOp : Gk_FloatTestOp<"is_nan", "Whether x is NaN">;
def Gk_IsInfOp : Gk_FloatTestOp<"is_inf", "Whether x is an infinity, of either sign">;

class Gk_IsPartOf<string part, string whole> : PredOpTrait<
    part # " has the type of the parts of " # whole,
    CPred<"::llvm::cast<::mlir::ComplexType>(" # ElementType<whole>.result #
          ").getElementType() == " # ElementType<part>.result>>;

def Gk_ComplexOp : Gk_FormulaOp<"complex", "real + imag * i",
    (ins Gk_FloatTensor:$real, Gk_FloatTensor:$imag),
    [Gk_IsPartOf<"real", "result">, Gk_IsPartOf<"imag", "result">]> {
  let results = (outs Gk_ComplexTensor:$result);
}

class Gk_ComplexPartOp<string mnemonic, string formula>
    : Gk_FormulaOp<mnemonic, formula, (ins Gk_ComplexTensor:$input),
                   [Gk_IsPartOf<"result", "input">]>;

def Gk_RealOp : Gk_ComplexPartOp<"real", "The real part of x">;
def Gk_ImagOp : Gk_ComplexPartOp<"imag", "The imaginary part of x">;
def Gk_ComplexAbsOp : Gk_ComplexPartOp<"complex_abs", "The magnitude of x, as C's hypot gives it">;

#endif // GK_DIALECT_ARITHMETICOPS_TD

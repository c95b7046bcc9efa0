#ifndef GK_DIALECT_ELEMENTWISEOPS_TD
#define GK_DIALECT_ELEMENTWISEOPS_TD

include "gk/Dialect/Base.td"

// The cycles that a vector takes: one instruction, a division or a short polynomial, or much more.
defvar Gk_Cheap = "0.5";
defvar Gk_Dear = "12";
defvar Gk_VeryDear = "30";

class Gk_ElementwiseOp<string mnemonic, list<Trait> traits = [], string cycles = Gk_Cheap>
    : Gk_Op<mnemonic, [Gk_Elementwise, Gk_HasCost] # traits> {
  let extraClassDeclaration = "static double getVectorCycles() { return " # cycles # "; }";
}

// The builder has an operator for each op of these two classes.
class Gk_PrefixOp<string mnemonic, Type type, string formula, string cycles = Gk_Cheap,
                  list<Trait> traits = []>
    : Gk_ElementwiseOp<mnemonic, [AllTypesMatch<["input", "result"]>] # traits, cycles> {
  let summary = formula;
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

class Gk_InfixOp<string mnemonic, Type type, string formula, string cycles = Gk_Cheap,
                 list<Trait> traits = []>
    : Gk_ElementwiseOp<mnemonic, [AllTypesMatch<["lhs", "rhs", "result"]>] # traits, cycles> {
  let summary = formula;
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

// An op of these two gets a function of its name in the builder, which CMakeLists.txt sees to.
class Gk_UnaryOp<string mnemonic, Type type, string formula, string cycles = Gk_Cheap,
                 list<Trait> traits = []>
    : Gk_PrefixOp<mnemonic, type, formula, cycles, traits>;
class Gk_BinaryOp<string mnemonic, Type type, string formula, string cycles = Gk_Cheap,
                  list<Trait> traits = []>
    : Gk_InfixOp<mnemonic, type, formula, cycles, traits>;

def Gk_AddOp : Gk_InfixOp<"add", Gk_FieldTensor, "lhs + rhs; integers wrap", Gk_Cheap,
    [Gk_Commutative, Gk_Relaxable]>;
def Gk_SubOp : Gk_InfixOp<"sub", Gk_FieldTensor, "lhs - rhs; integers wrap", Gk_Cheap,
    [Gk_Relaxable]>;
def Gk_MulOp : Gk_InfixOp<"mul", Gk_FieldTensor, "lhs * rhs; integers wrap", Gk_Cheap,
    [Gk_Commutative, Gk_Relaxable]>;
def Gk_DivOp : Gk_InfixOp<"div", Gk_FieldTensor,
    "lhs / rhs; an integer quotient rounds toward zero, wraps, and is 0 when rhs is", Gk_Dear,
    [Gk_Relaxable]>;
def Gk_RemOp : Gk_InfixOp<"rem", Gk_NumberTensor,
    "The remainder of lhs / rhs, with the sign of lhs; an integer one is 0 when rhs is",
    Gk_VeryDear>;
def Gk_PowOp : Gk_BinaryOp<"pow", Gk_NumberTensor,
    "lhs to the power rhs, as C's pow; an integer power wraps, or rounds toward zero", Gk_VeryDear>;
def Gk_MaxOp : Gk_BinaryOp<"max", Gk_RealTensor,
    "The larger operand, or NaN if either is; of two zeros, either", Gk_Cheap, [Gk_Commutative]>;
def Gk_MinOp : Gk_BinaryOp<"min", Gk_RealTensor,
    "The smaller operand, or NaN if either is; of two zeros, either", Gk_Cheap, [Gk_Commutative]>;
def Gk_NegOp : Gk_PrefixOp<"neg", Gk_FieldTensor, "-x; integers wrap", Gk_Cheap, [Gk_SelfInverse]>;
def Gk_AbsOp : Gk_UnaryOp<"abs", Gk_NumberTensor, "The magnitude of x; integers wrap">;

def Gk_FloorOp : Gk_UnaryOp<"floor", Gk_FloatTensor, "x rounded down">;
def Gk_CeilOp : Gk_UnaryOp<"ceil", Gk_FloatTensor, "x rounded up">;
def Gk_RoundOp : Gk_UnaryOp<"round", Gk_FloatTensor, "x rounded to nearest, ties to even">;
def Gk_SqrtOp : Gk_UnaryOp<"sqrt", Gk_FloatTensor, "The square root of x", Gk_Dear>;
def Gk_RsqrtOp : Gk_UnaryOp<"rsqrt", Gk_FloatTensor, "1 / sqrt(x)", Gk_Dear>;
def Gk_ExpOp : Gk_UnaryOp<"exp", Gk_FloatTensor, "e to the power x", Gk_Dear>;
def Gk_Expm1Op : Gk_UnaryOp<"expm1", Gk_FloatTensor, "exp(x) - 1, accurate near 0", Gk_Dear>;
def Gk_LogOp : Gk_UnaryOp<"log", Gk_FloatTensor, "The natural logarithm of x", Gk_Dear>;
def Gk_Log1pOp : Gk_UnaryOp<"log1p", Gk_FloatTensor, "log(1 + x), accurate near 0", Gk_Dear>;
def Gk_TanhOp : Gk_UnaryOp<"tanh", Gk_FloatTensor, "The hyperbolic tangent of x", Gk_Dear>;
def Gk_ErfOp : Gk_UnaryOp<"erf", Gk_FloatTensor, "The error function of x", Gk_Dear>;
def Gk_ErfcOp : Gk_UnaryOp<"erfc", Gk_FloatTensor, "1 - erf(x), accurate for large x", Gk_VeryDear>;
def Gk_SinOp : Gk_UnaryOp<"sin", Gk_FloatTensor, "The sine of x", Gk_VeryDear>;
def Gk_CosOp : Gk_UnaryOp<"cos", Gk_FloatTensor, "The cosine of x", Gk_VeryDear>;
def Gk_AtanOp : Gk_UnaryOp<"atan", Gk_FloatTensor, "The arc tangent of x", Gk_VeryDear>;

def Gk_AndOp : Gk_InfixOp<"and", Gk_BitsTensor, "Logical or bitwise and", Gk_Cheap,
    [Gk_Commutative]>;
def Gk_OrOp : Gk_InfixOp<"or", Gk_BitsTensor, "Logical or bitwise or", Gk_Cheap, [Gk_Commutative]>;
def Gk_XorOp : Gk_InfixOp<"xor", Gk_BitsTensor, "Logical or bitwise exclusive or", Gk_Cheap,
    [Gk_Commutative]>;
def Gk_NotOp : Gk_PrefixOp<"not", Gk_BitsTensor, "Logical or bitwise complement", Gk_Cheap,
    [Gk_SelfInverse]>;
def Gk_ShiftLeftOp : Gk_InfixOp<"shift_left", Gk_IntegerTensor,
    "lhs << rhs; a count outside [0, width) shifts every bit out">;
def Gk_ShiftRightOp : Gk_InfixOp<"shift_right", Gk_IntegerTensor,
    "lhs >> rhs, keeping a signed type's sign; a count outside [0, width) shifts every bit out">;

class Gk_IsMaskOf<string mask, string values>
    : TypesMatchWith<mask # " is i1, in the shape of " # values, values, mask,
                     "::gk::getMaskType($_self)">;

def Gk_CompareOp : Gk_ElementwiseOp<"compare",
    [AllTypesMatch<["lhs", "rhs"]>, Gk_IsMaskOf<"result", "lhs">]> {
  let summary = "Compares elements; only `ne` holds of NaN";
  let description = [{
    ```mlir
    %positive = gk.compare gt %x, %zero : tensor<8xf32>
    ```
  }];
  let arguments = (ins Gk_Comparison:$predicate, Gk_RealTensor:$lhs, Gk_RealTensor:$rhs);
  let results = (outs Gk_BoolTensor:$result);
  let assemblyFormat = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)";
}

def Gk_SelectOp : Gk_ElementwiseOp<"select",
    [AllTypesMatch<["on_true", "on_false", "result"]>, Gk_IsMaskOf<"condition", "result">]> {
  let summary = "on_true where the condition holds, else on_false";
  let arguments = (ins Gk_BoolTensor:$condition, Gk_Tensor:$on_true, Gk_Tensor:$on_false);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = "$condition `,` $on_true `,` $on_false attr-dict `:` type($result)";
}

def Gk_CastOp : Gk_ElementwiseOp<"cast"> {
  let summary = "Converts each element to the result's type";
  let description = [{
    To a float, it rounds once, to nearest with ties to even. From a float to an integer, it rounds
    toward zero and saturates, NaN giving 0. Between integers it wraps. To `i1` it gives `x != 0`,
    and true is 1. From complex to a real number it drops the imaginary part.

    ```mlir
    %y = gk.cast %x : tensor<8xf16> -> tensor<8xf32>
    ```
  }];
  let arguments = (ins Gk_Tensor:$input);
  let results = (outs Gk_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

#endif // GK_DIALECT_ELEMENTWISEOPS_TD

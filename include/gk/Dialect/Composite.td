#ifndef GK_DIALECT_COMPOSITE_TD
#define GK_DIALECT_COMPOSITE_TD

include "gk/Dialect/Base.td"

// What holds for every op built on these classes:
// - Float operands may differ in type, unless a trait says otherwise. The op computes in the widest
//   of their types, f32 at least, and rounds once, to the type of each result.
// - A real attribute is rounded to the type that the op computes in.
// - A negative axis counts from the end. An empty list of axes names none.
// - max and min in a formula propagate NaN.

def Gk_InfersShapes : OpInterface<"InfersShapes"> {
  let cppNamespace = "::gk";
  let description = [{
    A composite op whose results' shapes follow from its operands' shapes and its attributes.
  }];
  let methods = [
    InterfaceMethod<[{
      The shape of each result, or what is wrong with the op. It needs only that the operands are
      ranked. By default, every result has the shape that all operands broadcast to.
    }], "::llvm::Expected<::gk::Shapes>", "inferShapes", (ins), "", [{
      return ::gk::detail::inferCommonShapes($_op);
    }]>
  ];
  let verify = [{ return ::gk::detail::verifyInferredShapes($_op); }];
}

def Gk_RealAttr : FloatAttrBase<F64, "64-bit float"> {
  let returnType = "double";
  let convertFromStorage = "$_self.getValueAsDouble()";
}

class Gk_OneOfAttr<list<string> words> : StringBasedAttr<
    And<[StrAttr.predicate, Or<!foreach(word, words,
        CPred<"::llvm::cast<::mlir::StringAttr>($_self).getValue() == \"" # word # "\"">)>]>,
    "one of " # !interleave(words, ", ")>;

defvar Gk_AllTypes = " attr-dict `:` type(operands) `->` type(results)";
defvar Gk_OneType = " attr-dict `:` type($result)";
defvar Gk_OneElementType = [SameOperandsAndResultElementType];

// An elementwise formula of operands that broadcast as in NumPy.
class Gk_FormulaOp<string mnemonic, string formula, dag operands, list<Trait> traits = [],
                   string syntax = "">
    : Gk_CompositeOp<mnemonic, traits # [Gk_InfersShapes]> {
  let summary = formula;
  let arguments = operands;
  let results = (outs Gk_FloatTensor:$result);
  let assemblyFormat = !strconcat("operands ", syntax, Gk_AllTypes);
}

// An elementwise formula of one operand x, whose type the result has.
class Gk_FunctionOp<string mnemonic, string formula, Type type = Gk_FloatTensor>
    : Gk_CompositeOp<mnemonic, [AllTypesMatch<["input", "result"]>, Gk_InfersShapes]> {
  let summary = formula;
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = !strconcat("$input", Gk_OneType);
}

// An op with a shape rule of its own. `syntax` stands between its operands and their types.
class Gk_StructuredOp<string mnemonic, string syntax = "", list<Trait> traits = []>
    : Gk_CompositeOp<mnemonic,
                     traits # [DeclareOpInterfaceMethods<Gk_InfersShapes, ["inferShapes"]>]> {
  let results = (outs Gk_FloatTensor:$result);
  let assemblyFormat = !strconcat("operands ", syntax, Gk_AllTypes);
}

#endif // GK_DIALECT_COMPOSITE_TD

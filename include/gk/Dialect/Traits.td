#ifndef GK_DIALECT_TRAITS_TD
#define GK_DIALECT_TRAITS_TD

// The facts about an op that the stages ask for. Dialect.h has the questions.

include "mlir/IR/OpBase.td"

class Gk_Trait<string name, string space = "::gk::trait"> : NativeOpTrait<name> {
  let cppNamespace = space;
}

// An expander rewrites it into primitives.
def Gk_Composite : Gk_Trait<"Composite", "::gk">;
// Its operands and result have one shape, and it works element by element.
def Gk_Elementwise : Gk_Trait<"Elementwise", "::gk">;
// It only changes the index at which its first operand is read.
def Gk_View : Gk_Trait<"View">;
// It makes its elements without reading a tensor.
def Gk_Source : Gk_Trait<"Source">;
// It combines elements along some axes, and so brings loops of its own to a kernel.
def Gk_Combining : Gk_Trait<"Combining">;
// It can fail a call, with an error that names its attribute `origin`.
def Gk_Check : Gk_Trait<"Check">;
// It only names data, sizes or other ops, so every target has it.
def Gk_NoWork : Gk_Trait<"NoWork">;

// Its result is the very memory of its first operand.
def Gk_SharesMemory : Gk_Trait<"SharesMemory">;
// Its result lists the elements of its first operand, in the same row-major order.
def Gk_Reshaping : Gk_Trait<"Reshaping">;
// It reads each element of its operands once, in order. Elementwise ops need not say so.
def Gk_ReadsInOrder : Gk_Trait<"ReadsInOrder">;

// Its two operands may swap. Unlike MLIR's trait of that name, this never makes them.
def Gk_Commutative : Gk_Trait<"Commutative">;
// Applied twice, it changes nothing.
def Gk_SelfInverse : Gk_Trait<"SelfInverse">;
// Fast math may contract it with another op, or replace it with a reciprocal.
def Gk_Relaxable : Gk_Trait<"Relaxable">;

def Gk_InfersSizes : OpInterface<"InfersSizes"> {
  let cppNamespace = "::gk";
  let description = [{
    A primitive with one rule for the sizes of its result, and for what it requires of those of its
    operands. The verifier, the builder, the folders and the checks at run time all follow from it.
  }];
  let methods = [
    InterfaceMethod<"States the rule. It needs only that the operands are ranked.",
                    "void", "inferSizes", (ins "::gk::SizeRule &":$rule)>
  ];
  let verify = [{ return ::gk::detail::verifySizeRule($_op); }];
}

def Gk_HasCost : OpInterface<"HasCost"> {
  let cppNamespace = "::gk";
  let description = "An op whose cost fusion weighs against that of storing its result.";
  let methods = [
    StaticInterfaceMethod<"Roughly the cycles that one vector of f32 takes.",
                          "double", "getVectorCycles">
  ];
}

#endif // GK_DIALECT_TRAITS_TD

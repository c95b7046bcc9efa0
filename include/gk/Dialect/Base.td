#ifndef GK_DIALECT_BASE_TD
#define GK_DIALECT_BASE_TD

include "gk/Dialect/Traits.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Gk_Dialect : Dialect {
  let name = "gk";
  let cppNamespace = "::gk";
  let summary = "Tensor graphs: composite ops, the primitives they expand to, and fused kernels";
  let description = [{
    Ops work on ranked tensors of `f16`, `bf16`, `f32`, `f64`, `i1`, signed `iN`, unsigned `uiN`
    (8 to 64 bits) and `complex<f32>` or `complex<f64>`. Every op is pure, but for the checks
    that can fail a call.

    Primitives are strict: elementwise operands have one shape, and every broadcast is an explicit
    `gk.broadcast_to`. An op that makes a shape takes one `index` operand for each `?` of its
    result. Sizes that must agree and are not known to are checked before the kernels that use them.

    | Attribute | On | Meaning |
    |---|---|---|
    | `gk.name` | a function's argument or result | Its name in `gk-run` and in the C interface |
    | `gk.overwrites` | a function's result | The index of the argument that it is written into |
    | `gk.fallback` | an op | The target cannot run it, so it gets a kernel of its own |
    | `gk.fallback_part` | an op | It is one of several that a `gk.fallback` op became, and fuses only with their like |
    | `gk.boundary` | an op | Its results go to memory: nothing fuses across them |
    | `gk.unroll` | a `gk.concat` of slices of size 1 | It may fuse with its neighbours, which then compute all its slices in one loop body |
    | `gk.because` | a `gk.check_index` | What its error says, in place of the rule that was broken |
    | `gk.chain` | a `gk.kernel` | How it is cut into tiles that pass through all its loop nests. `--gk-chain` writes it |
    | `gk.schedule` | a `gk.kernel` | How its loops run. `--gk-schedule` writes it, and one that is there already is obeyed |
    | `gk.buffers` | a `gk.kernel` | Where its results and temporaries lie. `--gk-plan-buffers` writes it |
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral nameAttr = "gk.name";
    static constexpr ::llvm::StringLiteral overwritesAttr = "gk.overwrites";
    static constexpr ::llvm::StringLiteral fallbackAttr = "gk.fallback";
    static constexpr ::llvm::StringLiteral fallbackPartAttr = "gk.fallback_part";
    static constexpr ::llvm::StringLiteral boundaryAttr = "gk.boundary";
    static constexpr ::llvm::StringLiteral unrollAttr = "gk.unroll";
    static constexpr ::llvm::StringLiteral chainAttr = "gk.chain";
    static constexpr ::llvm::StringLiteral scheduleAttr = "gk.schedule";
    static constexpr ::llvm::StringLiteral becauseAttr = "gk.because";

  private:
    /// Each family registers its ops in its own file, which keeps compile times short.
    template <typename Family>
    void addFamily();
  }];
}

def Gk_Float : AnyTypeOf<[F16, BF16, F32, F64], "float">;
def Gk_Integer : AnyTypeOf<[I8, I16, I32, I64, UI8, UI16, UI32, UI64], "integer">;
def Gk_Complex : AnyTypeOf<[Complex<F32>, Complex<F64>], "complex">;

class Gk_TensorOf<list<Type> elements, string kinds> : RankedTensorOf<elements> {
  let summary = "ranked tensor of " # kinds # " values";
}

def Gk_Tensor : Gk_TensorOf<[Gk_Float, Gk_Integer, I1, Gk_Complex], "float, integer, i1 or complex">;
def Gk_RealTensor : Gk_TensorOf<[Gk_Float, Gk_Integer, I1], "float, integer or i1">;
def Gk_NumberTensor : Gk_TensorOf<[Gk_Float, Gk_Integer], "float or integer">;
def Gk_FieldTensor : Gk_TensorOf<[Gk_Float, Gk_Integer, Gk_Complex], "float, integer or complex">;
def Gk_FloatTensor : Gk_TensorOf<[Gk_Float], "float">;
def Gk_IntegerTensor : Gk_TensorOf<[Gk_Integer], "integer">;
def Gk_BitsTensor : Gk_TensorOf<[Gk_Integer, I1], "integer or i1">;
def Gk_BoolTensor : Gk_TensorOf<[I1], "i1">;
def Gk_ComplexTensor : Gk_TensorOf<[Gk_Complex], "complex">;

def Gk_Combiner : I32EnumAttr<"Combiner", "how two elements combine into one", [
    I32EnumAttrCase<"Sum", 0, "sum">, I32EnumAttrCase<"Product", 1, "product">,
    I32EnumAttrCase<"Max", 2, "max">, I32EnumAttrCase<"Min", 3, "min">]> {
  let cppNamespace = "::gk";
}

def Gk_Comparison : I32EnumAttr<"Comparison", "a relation between two elements", [
    I32EnumAttrCase<"Eq", 0, "eq">, I32EnumAttrCase<"Ne", 1, "ne">,
    I32EnumAttrCase<"Lt", 2, "lt">, I32EnumAttrCase<"Le", 3, "le">,
    I32EnumAttrCase<"Gt", 4, "gt">, I32EnumAttrCase<"Ge", 5, "ge">]> {
  let cppNamespace = "::gk";
}

// A signed attribute whose accessor is signed too, unlike I64Attr's.
def Gk_IntAttr : SignlessIntegerAttrBase<I64, "64-bit integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}

// A decision, written as `#gk.keyword<name = value, ...>`.
class Gk_Attr<string name, string keyword, list<Trait> traits = []>
    : AttrDef<Gk_Dialect, name, traits> {
  let mnemonic = keyword;
  let assemblyFormat = "`<` struct(params) `>`";
}

// Pure in all but speculation: an op may fail a size check.
class Gk_Op<string mnemonic, list<Trait> traits = []>
    : Op<Gk_Dialect, mnemonic, traits # [NoMemoryEffect]>;

// A primitive whose `inferSizes` is its one shape rule.
class Gk_SizedOp<string mnemonic, list<Trait> traits = []>
    : Gk_Op<mnemonic, traits # [DeclareOpInterfaceMethods<Gk_InfersSizes>]>;

// An op that an expander rewrites into primitives.
class Gk_CompositeOp<string mnemonic, list<Trait> traits = []>
    : Gk_Op<mnemonic, traits # [Gk_Composite]>;

#endif // GK_DIALECT_BASE_TD

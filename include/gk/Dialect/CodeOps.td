#ifndef GK_DIALECT_CODEOPS_TD
#define GK_DIALECT_CODEOPS_TD

include "gk/Dialect/Composite.td"

def Gk_WordTensor : Gk_TensorOf<[UI8, UI32], "ui8 or ui32">;
def Gk_CodeTensor : Gk_TensorOf<[UI8], "ui8">;

class Gk_CodesOp<string mnemonic, string formula, Type from, Type to, string details>
    : Gk_StructuredOp<mnemonic, "`axis` $axis `radix` $radix (`group` $group^)?"> {
  let summary = formula;
  let description = [{
    Along `axis`, each `group` codes are the digits of a number in the base `radix`, which lies in
    [2, 256]. That number takes ceil(log2(radix^group)) bits, at most 63, and the numbers follow
    each other in the words with no gaps. The lowest digit and the lowest bit come first.
}] # details;
  let arguments = (ins from:$input, Gk_IntAttr:$axis, Gk_IntAttr:$radix,
                       DefaultValuedAttr<Gk_IntAttr, "1">:$group);
  let results = (outs to:$result);
  let extraClassDeclaration = [{
    /// The bits that a group takes.
    int64_t countGroupBits();
  }];
}

def Gk_PackCodesOp : Gk_CodesOp<"pack_codes", "Packs small numbers into words",
                                Gk_CodeTensor, Gk_WordTensor, [{
    A code counts modulo the radix. Zeros fill the last group and the last word.
  }]>;

def Gk_UnpackCodesOp : Gk_CodesOp<"unpack_codes", "The small numbers that words hold",
                                  Gk_WordTensor, Gk_CodeTensor, [{
    The result has every group that lies wholly within the words.

    ```mlir
    %nibbles = gk.unpack_codes %bytes axis -1 radix 16 : tensor<4x8xui8> -> tensor<4x16xui8>
    ```
  }]>;

def Gk_DequantizeBlocksOp : Gk_StructuredOp<"dequantize_blocks", "`format` $format"> {
  let summary = "The numbers in blocks of one of GGUF's formats, which hold their own scales";
  let description = [{
    Each row of the input is a block, and becomes a row of the result. The arithmetic is in f32. The
    formats are q1_0, q2_0, q4_0, q4_1, q5_0, q5_1, q8_0, q8_1, q2_k to q6_k, q8_k, iq4_nl, iq4_xs,
    tq1_0, tq2_0, mxfp4 and nvfp4.

    ```mlir
    %y = gk.dequantize_blocks %blocks format "q4_0" : tensor<8x18xui8> -> tensor<8x32xf32>
    ```
  }];
  let arguments = (ins Gk_CodeTensor:$input, StrAttr:$format);
  let extraClassDeclaration = [{
    struct Layout {
      int64_t elements, bytes;
    };
    static ::std::optional<Layout> findLayout(::llvm::StringRef format);
  }];
}

def Gk_RoundFloatOp
    : Gk_FunctionOp<"round_float", "x rounded to a float format of 8 bits or fewer"> {
  let description = [{
    Ties go to even. What overflows becomes the largest number with `saturate`, and otherwise an
    infinity, or NaN if the format has none. f4E2M1FN has neither: it always saturates, and NaN
    gives 0.
  }];
  let arguments = (ins Gk_FloatTensor:$input,
      Gk_OneOfAttr<["f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f4E2M1FN"]>:$format,
      UnitAttr:$saturate);
  let assemblyFormat = !strconcat("$input `format` $format (`saturate` $saturate^)?", Gk_OneType);
  let extraClassDeclaration = [{
    /// Null if `format` is none of the op's.
    static const ::llvm::fltSemantics *findSemantics(::llvm::StringRef format);
  }];
}

#endif // GK_DIALECT_CODEOPS_TD

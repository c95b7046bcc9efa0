#ifndef GK_DIALECT_BLOCKOPS_TD
#define GK_DIALECT_BLOCKOPS_TD

include "gk/Dialect/Base.td"

def Gk_BlockMatMulOp : Gk_SizedOp<"block_matmul", [Gk_Combining]> {
  let summary = "A matrix product with weights of 4 or 8 bits, which have a scale for each block";
  let description = [{
    The weights are in P panels of 32 columns, and their K terms in B blocks. `words` is
    (P, K * `bits` / 32, 32), with two words or more for each block. `scales` and `zeros` are
    (P, B, 32), `lhs` is (M, K), and the result (M, P, 32). Only M may be dynamic.

    ```
    result[m, p, n] = sum over b of scales[p, b, n] * sum over k in block b of
                      lhs[m, k] * (code[p, k, n] - zeros[p, b, n])
    ```

    Codes have no sign. Byte i of a word has code i of that word. With 4 bits that is in its low
    half, and code i + 4 in its high half.

    With 4 bits, `lhs` may be i8. Then two more operands follow, both (M, B): a scale by which each
    block's sum is multiplied too, and the sum of the block's elements of `lhs`, which is what
    `zeros` is multiplied by. `--gk-quantize` makes this op. A target gets it only if its profile
    names it.

    ```mlir
    %y = gk.block_matmul %x, %words, %scales, %zeros bits 4
        : tensor<5x64xf32>, tensor<3x8x32xi32>, tensor<3x2x32xf32>, tensor<3x2x32xui8>
        -> tensor<5x3x32xf32>
    ```
  }];
  let arguments = (ins Gk_TensorOf<[F32, I8], "f32 or i8">:$lhs, Gk_TensorOf<[I32], "i32">:$words,
                       Gk_TensorOf<[F16, BF16, F32], "f16, bf16 or f32">:$scales,
                       Gk_TensorOf<[UI8], "ui8">:$zeros,
                       Variadic<Gk_TensorOf<[F32], "f32">>:$lhs_blocks, Gk_IntAttr:$bits);
  let results = (outs Gk_TensorOf<[F32], "f32">:$result);
  let assemblyFormat = "operands `bits` $bits attr-dict `:` type(operands) `->` type($result)";
  let extraClassDeclaration = [{
    static constexpr int64_t panelColumns = 32;
    /// The lowest bit of a word's code of this number.
    static int64_t findShift(int64_t code) { return code % 4 * 8 + code / 4 * 4; }
    int64_t countCodesInWord() { return 32 / getBits(); }
  }];
}

#endif // GK_DIALECT_BLOCKOPS_TD

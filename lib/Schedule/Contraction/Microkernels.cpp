// An instruction set adds rows here, and its dot products to Codegen/Contraction/DotProducts.cpp.

#include "Microkernels.h"

using namespace mlir;
using namespace gk;

ArrayRef<Microkernel> gk::getMicrokernels() {
  using enum Instructions;
  using enum Microkernel::Number;
  using enum Microkernel::Product;
  // clang-format off
  static constexpr auto table = std::to_array<Microkernel>({
    // Name                Needs      Scalars Panel  Sums Bits Tile  Terms Product
    {"avx512_vnni",        Avx512Vnni,  U8,   I8,    I32, 512, {6, 64}, 4, X86Bytes},
    {"avx512_bf16",        Avx512Bf16,  BF16, BF16,  F32, 512, {6, 64}, 2, X86Bf16},
    {"avx512_pairs",       Avx512,      I16,  I16,   I32, 512, {6, 64}, 2, X86Pairs},
    {"avx_vnni",           AvxVnni,     U8,   I8,    I32, 256, {6, 16}, 4, X86Bytes},
    {"avx2_pairs",         Avx2,        I16,  I16,   I32, 256, {6, 16}, 2, X86Pairs},
    {"neon_usdot",         NeonI8mm,    U8,   I8,    I32, 128, {6, 16}, 4, NeonMixed},
    {"neon_sdot",          NeonDotProd, U8,   I8,    I32, 128, {5, 16}, 4, NeonSigned},

    {"avx512_vnni_blocks", Avx512Vnni,  I8,   Codes, F32, 512, {8, 32}, 1, X86Bytes},
    {"avx_vnni_blocks",    AvxVnni,     I8,   Codes, F32, 256, {5, 16}, 1, X86Bytes},
    {"avx2_i8_blocks",     Avx2,        I8,   Codes, F32, 256, {4, 16}, 1, X86Nibbles},
    {"neon_sdot_blocks",   NeonDotProd, I8,   Codes, F32, 128, {5, 16}, 1, NeonSigned},
    {"basic_i8_blocks",    Baseline,    I8,   Codes, F32, 128, {4, 8}},
    {"avx512_blocks",      Avx512,      F32,  Codes, F32, 512, {8, 32}},
    {"avx2_blocks",        Avx2,        F32,  Codes, F32, 256, {5, 16}},
    {"neon_blocks",        Neon,        F32,  Codes, F32, 128, {5, 16}},
    {"basic_blocks",       Baseline,    F32,  Codes, F32, 128, {4, 8}},

    {"avx512_f32", Avx512,   F32,    F32,  F32,  512,  {6, 64}},
    {"avx512_f64", Avx512,   F64,    F64,  F64,  512,  {6, 32}},
    {"avx512_i8",  Avx512,   I8,     I8,   I8,   512,  {8, 128}},
    {"avx512_i16", Avx512,   I16,    I16,  I16,  512,  {6, 128}},
    {"avx512_i32", Avx512,   I32,    I32,  I32,  512,  {6, 64}},
    {"avx512_i64", Avx512,   I64,    I64,  I64,  512,  {6, 32}},

    {"avx2_f32",   Avx2,     F32,    F32,  F32,  256,  {6, 16}},
    {"avx2_f64",   Avx2,     F64,    F64,  F64,  256,  {6, 8}},
    {"avx2_i8",    Avx2,     I8,     I8,   I8,   256,  {6, 64}},
    {"avx2_i16",   Avx2,     I16,    I16,  I16,  256,  {6, 32}},
    {"avx2_i32",   Avx2,     I32,    I32,  I32,  256,  {6, 16}},
    {"avx2_i64",   Avx2,     I64,    I64,  I64,  256,  {6, 8}},

    {"neon_f32",   Neon,     F32,    F32,  F32,  128,  {6, 16}},
    {"neon_f64",   Neon,     F64,    F64,  F64,  128,  {6, 8}},
    {"neon_i8",    Neon,     I8,     I8,   I8,   128,  {6, 64}},
    {"neon_i16",   Neon,     I16,    I16,  I16,  128,  {6, 32}},
    {"neon_i16_i32", Neon,   I16,    I16,  I32,  128,  {6, 16}},
    {"neon_i32",   Neon,     I32,    I32,  I32,  128,  {6, 16}},
    {"neon_i64",   Neon,     I64,    I64,  I64,  128,  {6, 8}},

    {"basic_f32",  Baseline, F32,    F32,  F32,  128,  {6, 8}},
    {"basic_f64",  Baseline, F64,    F64,  F64,  128,  {6, 4}},
    {"basic_i8",   Baseline, I8,     I8,   I8,   128,  {6, 32}},
    {"basic_i16",  Baseline, I16,    I16,  I16,  128,  {6, 16}},
    {"basic_i16_i32", Baseline, I16, I16,  I32,  128,  {6, 8}},
    {"basic_i32",  Baseline, I32,    I32,  I32,  128,  {6, 8}},
    {"basic_i64",  Baseline, I64,    I64,  I64,  128,  {6, 4}},
  });
  // clang-format on
  return table;
}

static Type toType(Microkernel::Number number, MLIRContext *context) {
  mlir::Builder types(context);
  auto all = std::to_array<Type>({types.getF16Type(), types.getBF16Type(), types.getF32Type(),
                                  types.getF64Type(), types.getI8Type(),
                                  types.getIntegerType(8, /*isSigned=*/false), types.getI16Type(),
                                  types.getI32Type(), types.getI64Type(), types.getI32Type()});
  return all[llvm::to_underlying(number)];
}

/// Integers wrap, so one as wide as the accumulator gives the same sums with either sign.
static Type findOperandType(Microkernel::Number number, const Contraction &contraction) {
  Type sums = contraction.accumulator, type = toType(number, sums.getContext());
  return type.isInteger() && sums.isInteger(type.getIntOrFloatBitWidth()) ? sums : type;
}

/// Whether every value of `narrow` is one of `wide`.
static bool holdsAll(Type wide, Type narrow) {
  return wide == narrow ||
         (wide.isFloat() == narrow.isFloat() && getElementBytes(wide) > getElementBytes(narrow) &&
          (isUnsigned(narrow) || !isUnsigned(wide)));
}

Type Microkernel::getScalarType(const Contraction &contraction) const {
  return findOperandType(scalars, contraction);
}

Type Microkernel::getPanelType(const Contraction &contraction) const {
  return findOperandType(panel, contraction);
}

bool Microkernel::multiplies(const Contraction &contraction) const {
  if (contraction.hasBlocks || panel == Number::Codes)
    return contraction.hasBlocks && panel == Number::Codes &&
           getScalarType(contraction) == contraction.lhs.type;
  auto takes = [&](Type operand, const Factor &factor) {
    return operand == contraction.accumulator || holdsAll(operand, factor.type);
  };
  return findOperandType(accumulator, contraction) == contraction.accumulator &&
         takes(getScalarType(contraction), contraction.lhs) &&
         takes(getPanelType(contraction), contraction.rhs);
}

int64_t Microkernel::countLanes() const {
  constexpr std::array bits{16, 16, 32, 64, 8, 8, 16, 32, 64};
  return registerBits / bits[llvm::to_underlying(accumulator)];
}

SmallVector<const Microkernel *> gk::listMicrokernels(const Contraction &contraction,
                                                      const Machine &machine) {
  SmallVector<const Microkernel *> rows;
  for (const Microkernel &row : getMicrokernels())
    if (machine.has(row.needs) && row.multiplies(contraction))
      rows.push_back(&row);
  return rows;
}

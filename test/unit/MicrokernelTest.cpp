// The choice of a microkernel follows the machine and the types.

#include "Schedule/Contraction/Microkernels.h"

#include <gtest/gtest.h>

using namespace gk;

namespace {

struct Microkernels : testing::Test {
  static Machine get(llvm::StringRef cpu) {
    return cantFail(Machine::get(cpu, cpu.starts_with("neo") ? "aarch64-linux" : "x86_64-linux"));
  }
  static Contraction describe(mlir::Type lhs, mlir::Type rhs, mlir::Type accumulator) {
    return {.lhs = {0, lhs}, .rhs = {1, rhs}, .accumulator = accumulator};
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::Builder types{&context};
  mlir::Type i8 = types.getI8Type(), u8 = types.getIntegerType(8, false), i32 = types.getI32Type();
  mlir::Type bf16 = types.getBF16Type(), f32 = types.getF32Type();
};

} // namespace

TEST_F(Microkernels, EveryMachineMultipliesEveryType) {
  llvm::SmallVector<mlir::Type> accumulators{f32, types.getF64Type()};
  for (unsigned width : {8, 16, 32, 64})
    accumulators.append({types.getIntegerType(width), types.getIntegerType(width, false)});
  for (const char *cpu : {"x86-64-v2", "haswell", "znver4", "neoverse-n1"})
    for (mlir::Type type : accumulators) {
      auto rows = listMicrokernels(describe(type, type, type), get(cpu));
      ASSERT_FALSE(rows.empty());
      EXPECT_EQ(rows.front()->registerBits, get(cpu).vectorBits);
    }
}

TEST_F(Microkernels, RowsOfDotProductsAreChosenWhereTheyRun) {
  auto choose = [&](const char *cpu, mlir::Type lhs, mlir::Type rhs, mlir::Type sums) {
    return listMicrokernels(describe(lhs, rhs, sums), get(cpu)).front()->name.str();
  };
  EXPECT_EQ(choose("cascadelake", u8, i8, i32), "avx512_vnni");
  EXPECT_EQ(choose("alderlake", u8, i8, i32), "avx_vnni");
  EXPECT_EQ(choose("skylake-avx512", u8, i8, i32), "avx512_pairs");
  EXPECT_EQ(choose("cascadelake", i8, i8, i32), "avx512_pairs");
  EXPECT_EQ(choose("haswell", u8, u8, i32), "avx2_pairs");
  EXPECT_EQ(choose("neoverse-n1", u8, i8, i32), "neon_sdot");
  EXPECT_EQ(choose("neoverse-v1", u8, i8, i32), "neon_usdot");
  EXPECT_EQ(choose("neoverse-n1", i8, i8, i32), "neon_i16_i32");
  EXPECT_EQ(choose("znver4", bf16, bf16, f32), "avx512_bf16");
  EXPECT_EQ(choose("znver4", bf16, types.getF16Type(), f32), "avx512_f32");
  EXPECT_EQ(choose("cascadelake", bf16, bf16, f32), "avx512_f32");
}

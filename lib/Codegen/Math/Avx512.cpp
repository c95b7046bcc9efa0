// Calls to LLVM's AVX-512 intrinsics.

#include "Avx512.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gk::vec::avx512 {

static Value integer(const Vec &x, int64_t value, unsigned width) {
  return arith::ConstantIntOp::create(*x.builder, x.loc, value, width);
}

/// Calls an intrinsic whose result has the type of `x`.
static Vec call(StringRef name, const Vec &x, ValueRange arguments) {
  StringAttr intrinsic = x.builder->getStringAttr("llvm.x86.avx512." + name);
  return x.with(LLVM::CallIntrinsicOp::create(*x.builder, x.loc, x.type(), intrinsic, arguments)
                    .getResult(0));
}

/// Calls one that ends in a pass-through value, a mask and a rounding mode, using none of them.
static Vec callUnmasked(StringRef name, const Vec &x, SmallVector<Value> arguments) {
  constexpr int currentRounding = 4;
  arguments.append({x.value, integer(x, -1, 16), integer(x, currentRounding, 32)});
  return call(name, x, arguments);
}

Vec scale(const Vec &x, const Vec &exponent) {
  return perRegister({x, exponent}, [](const Vecs &in) {
    return callUnmasked("mask.scalef.ps.512", in[0], {in[0].value, in[1].value});
  });
}

Vec exponent(const Vec &x) {
  return perRegister(
      {x}, [](const Vecs &in) { return callUnmasked("mask.getexp.ps.512", in[0], {in[0].value}); });
}

Vec mantissa(const Vec &x) {
  constexpr int aroundOne = 0b0011, dropSign = 0b0100, nanIfNegative = 0b1000;
  Value mode = integer(x, aroundOne | dropSign | nanIfNegative, 32);
  return perRegister({x}, [&](const Vecs &in) {
    return callUnmasked("mask.getmant.ps.512", in[0], {in[0].value, mode});
  });
}

Vec estimateRsqrt(const Vec &x) {
  Value allLanes = integer(x, -1, 16);
  return perRegister({x}, [&](const Vecs &in) {
    return call("rsqrt14.ps.512", in[0], {in[0].value, in[0].value, allLanes});
  });
}

Vec lookUp(ArrayRef<double> table, const Vec &index) {
  auto half = [&](ArrayRef<double> entries) {
    SmallVector<float, tableSize / 2> floats(entries.begin(), entries.end());
    return index.emit<arith::ConstantOp>(TypedAttr(index.builder->getF32VectorAttr(floats)));
  };
  Vec low = half(table.take_front(tableSize / 2)), high = half(table.drop_front(tableSize / 2));
  return perRegister({index}, [&](const Vecs &in) {
    return call("vpermi2var.ps.512", low, {low.value, in[0].value, high.value});
  });
}

} // namespace gk::vec::avx512

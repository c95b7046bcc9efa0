// Calls to LLVM's intrinsics. No integer step saturates.

#include "DotProducts.h"

#include "Codegen/Emit/Vectors.h"

using namespace mlir;
using namespace gk;

Value gk::broadcastWord(Code &code, Value address, int64_t lanes) {
  return splat(code, code.load(code.builder.getI32Type(), address), lanes);
}

Value gk::getWords(Code &code, uint32_t word, int64_t lanes) {
  return code.math.constant(code.builder.getI32IntegerAttr(static_cast<int32_t>(word)), lanes);
}

/// Calls an intrinsic on two registers as `element`s, after `sums` unless that is null.
static Value callDot(Code &code, const Twine &name, Type result, Value sums, Type element,
                     std::array<Value, 2> factors) {
  auto whole = cast<VectorType>(result);
  int64_t bits = whole.getNumElements() * whole.getElementTypeBitWidth();
  auto type = VectorType::get(bits / element.getIntOrFloatBitWidth(), element);
  SmallVector<Value, 3> arguments(sums ? 1 : 0, sums);
  for (Value factor : factors)
    arguments.push_back(code.emit<LLVM::BitcastOp>(type, factor));
  return code
      .emit<LLVM::CallIntrinsicOp>(result, code.builder.getStringAttr("llvm." + name), arguments)
      .getResult(0);
}

/// With shifts and whole multiplications, for a processor that has nothing better.
static Value addSignedBytes(Code &code, std::array<Value, 2> factors, Value sums) {
  int64_t lanes = countLanes(sums);
  for (uint32_t above : {0, 8, 16, 24}) {
    auto bytes = llvm::map_to_vector<2>(factors, [&](Value words) -> Value {
      Value raised = code.emit<LLVM::ShlOp>(words, getWords(code, above, lanes));
      return code.emit<LLVM::AShrOp>(raised, getWords(code, 24, lanes));
    });
    sums = code.emit<LLVM::AddOp>(sums, code.emit<LLVM::MulOp>(bytes[0], bytes[1]));
  }
  return sums;
}

Value gk::addDotProducts(Code &code, Microkernel::Product product, Value first, Value second,
                         Value sums) {
  using enum Microkernel::Product;
  Type type = sums.getType(), i8 = code.builder.getI8Type(), i16 = code.builder.getI16Type();
  int64_t lanes = countLanes(sums);
  std::array factors{first, second};
  switch (product) {
  case X86Bytes:
    return callDot(code, "x86.avx512.vpdpbusd." + Twine(32 * lanes), type, sums, i8, factors);
  case X86Nibbles:
    factors = {callDot(code, "x86.avx2.pmadd.ub.sw", VectorType::get(2 * lanes, i16), nullptr, i8,
                       factors),
               getWords(code, 0x00010001, lanes)};
    [[fallthrough]];
  case X86Pairs:
    return code.emit<LLVM::AddOp>(
        sums, callDot(code, lanes == 16 ? "x86.avx512.pmaddw.d.512" : "x86.avx2.pmadd.wd", type,
                      nullptr, i16, factors));
  case X86Bf16:
    return callDot(code, "x86.avx512bf16.dpbf16ps.512", type, sums, code.builder.getBF16Type(),
                   factors);
  case NeonMixed:
    return callDot(code, "aarch64.neon.usdot", type, sums, i8, factors);
  case NeonSigned:
    return callDot(code, "aarch64.neon.sdot", type, sums, i8, factors);
  case Plain:
    return addSignedBytes(code, factors, sums);
  }
  llvm_unreachable("every product has its code");
}

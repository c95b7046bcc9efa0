// What the emitters of all steps share.

#include "StepEmitter.h"

using namespace mlir;
using namespace gk;

void StepEmitter::emitUnits(Code &code, const Int &begin, const Int &end) const {
  Tiling units = divide(code);
  if (units.countBlocks().is(1))
    return emitUnit(code, units.getBlock(0));
  code.loop(end - begin, 1, [&](const Int &unit) { emitUnit(code, units.getBlock(begin + unit)); });
}

VectorLoop gk::protectInputs(VectorLoop loop, const KernelPlan &plan) {
  loop.mayRepeat &=
      llvm::none_of(plan.buffers, [](const Buffer &buffer) { return buffer.isInPlace; });
  return loop;
}

Value gk::multiplyAdd(Code &code, Value a, Value b, Value c) {
  if (isa<FloatType>(getElementTypeOrSelf(a)))
    return code.math.multiplyAdd(a, b, c);
  return code.emit<LLVM::AddOp>(code.emit<LLVM::MulOp>(a, b), c);
}

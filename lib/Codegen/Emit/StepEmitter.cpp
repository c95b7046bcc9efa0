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

void gk::runVersions(Code &code, ArrayRef<std::unique_ptr<KernelStep>> steps,
                     function_ref<void(const KernelStep &)> run, size_t depth) {
  auto takeSide = [&](const Branch &branch) {
    auto side = steps.take_while([&](const std::unique_ptr<KernelStep> &step) {
      return step->path.size() > depth && step->path[depth] == branch;
    });
    steps = steps.drop_front(side.size());
    return [&code, side, run, depth] { runVersions(code, side, run, depth + 1); };
  };
  code.inBranch([&] {
    while (!steps.empty()) {
      if (steps.front()->path.size() == depth) {
        run(*steps.consume_front());
        continue;
      }
      const Extent &condition = steps.front()->path[depth].condition;
      auto otherwise = takeSide({condition, false});
      auto then = takeSide({condition, true});
      code.unlessZero(code.evaluate(condition), then, otherwise);
    }
  });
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

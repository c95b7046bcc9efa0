// A tile runs all the units of each step in turn, with its links in scratch.

#include "ChainEmitter.h"

using namespace mlir;
using namespace gk;

Tiling ChainEmitter::divide(Code &code) const {
  return Tiling(getWholeBox(code, nest))
      .fill(nest.getKeptAxes(), 1)
      .cut(nest.axes.size() - 1, step.rows);
}

void ChainEmitter::emitUnit(Code &code, const Box &unit) const {
  auto define = [&](const Extent &size, const Int &value) {
    if (std::optional<SymbolId> symbol = size.asSymbol())
      code.localSymbols[*symbol] = value;
  };
  for (auto [start, range] : llvm::zip_equal(step.starts, unit))
    define(start, range.begin);
  define(step.length, unit.back().count);
  for (const auto &[link, count] : step.links)
    code.localBuffers[link] = code.allocateExtent(plan.buffers[link].element, count);
  runVersions(code, step.steps, [&](const KernelStep &inner) {
    std::unique_ptr<StepEmitter> emitter = createInner(inner, plan);
    emitter->emitUnits(code, 0, emitter->divide(code).countBlocks());
  });
}

// Expands each composite once, into a draft beside the graph.

#include "Unfolder.h"

#include "Expand/Tidy.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-recognize"

using namespace mlir;

namespace gk::recognition {

Unfolder::~Unfolder() {
  // Drafts use each other's values.
  for (std::unique_ptr<Draft> &draft : drafts)
    draft->getBlock().dropAllReferences();
}

Draft *Unfolder::apply(Operation *op, const Expander::Function &function) {
  auto draft = std::make_unique<Draft>();
  if (std::optional<Refusal> refusal = draft->build(op, {.function = function})) {
    LDBG(2) << "no draft for " << getRegistryName(op) << ": " << refusal->reason;
    return nullptr;
  }
  return drafts.emplace_back(std::move(draft)).get();
}

Unfolder::Unfolded Unfolder::lookup(Operation *op) {
  // Expanders may undo each other.
  constexpr int maxDepth = 8;
  int depth = depths.lookup(op->getBlock());
  bool isPrimitive = isa_and_present<GkDialect>(op->getDialect()) && !op->hasTrait<Composite>();
  if (isPrimitive || isSizeArithmetic(op) || op->getNumRegions() > 0 || depth == maxDepth)
    return {};
  if (auto known = unfolded.find(op); known != unfolded.end())
    return known->second;
  for (const Expander &expander : registry.lookup(getRegistryName(op))) {
    if (Draft *draft = apply(op, expander.function)) {
      depths[&draft->getBlock()] = depth + 1;
      return unfolded[op] = {&expander, draft};
    }
  }
  return unfolded[op];
}

Value Unfolder::unfold(Value value) {
  auto result = dyn_cast<OpResult>(value);
  Draft *draft = result ? lookup(result.getOwner()).draft : nullptr;
  return draft ? draft->getResultHolder()->getOperand(result.getResultNumber()) : nullptr;
}

} // namespace gk::recognition

#undef DEBUG_TYPE

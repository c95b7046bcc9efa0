// Asks the planner, as legalising will.

#include "Fitness.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/NormOps.h"

using namespace mlir;

namespace gk::recognition {

/// Legalising will narrow f32 for a target that computes in f16 or bf16, so f32 counts as those.
static ExpandOptions admitWideFloats(ExpandOptions options) {
  Profile profile = options.target.getProfile();
  if (profile.version == 1 || !profile.computesNarrow())
    return options;
  // The first three of `elementTypeNames` are f16, bf16 and f32.
  for (OpRule &rule : llvm::make_second_range(profile.rules))
    rule.types[2] = rule.types[0] || rule.types[1] || rule.types[2];
  options.target = options.target.withProfile(std::move(profile));
  return options;
}

Fitness::Fitness(const ExpanderRegistry &registry, const ExpandOptions &given)
    : options(admitWideFloats(given)), judge(options), planner(registry, options) {}

bool Fitness::canBeLegal(Operation *op) {
  auto readsItself = [&](Operation *user) {
    Verdict verdict = judge.judge(user);
    return !verdict.isLegal() || llvm::is_contained(verdict.absorbed, op->getResult(0));
  };
  return isa<UnrealizedConversionCastOp>(op) || judge.judge(op).isLegal() ||
         (isa<BroadcastToOp>(op) && llvm::all_of(op->getUsers(), readsItself)) ||
         planner.choose(op);
}

/// Whether the op of that name is legal, if need be in another shape or type.
bool Fitness::staysWhole(Block &block, StringRef opName, int depth) {
  constexpr int maxDepth = 4;
  return llvm::any_of(block, [&](Operation &op) {
    if (getRegistryName(&op) != opName)
      return false;
    if (judge.judgeAsWritten(&op).isLegal())
      return true;
    const Expander *expander =
        depth < maxDepth && !judge.willBeFolded(&op) ? planner.choose(&op) : nullptr;
    Draft draft;
    return expander && !planner.build(draft, &op, *expander) &&
           staysWhole(draft.getBlock(), opName, depth + 1);
  });
}

bool Fitness::suits(const Match &match) {
  if (options.target.isCpu())
    return true;
  Block &block = match.draft->getBlock();
  auto canBe = [&](Operation *op) { return canBeLegal(op); };
  // Spelt out, their squares and sums overflow f16.
  bool isSafer = options.target.getProfile().computesNarrow() &&
                 isa_and_present<LayerNormOp, RmsNormOp, SoftmaxOp>(match.op);
  return (isSafer || staysWhole(block, match.pattern->opName) ||
          !llvm::all_of(match.covered, canBe)) &&
         llvm::all_of(llvm::make_pointer_range(block), canBe);
}

} // namespace gk::recognition

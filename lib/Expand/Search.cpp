// Tries an op's expanders in order, depth first, and splices in the first that ends legal.

#include "Search.h"

#include "../Dialect/Fallback.h"
#include "../Dialect/Origin.h"
#include "Tidy.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "gk-expand"

using namespace mlir;
using namespace gk;

/// Limits for one op of the graph, which stop expanders that never arrive.
constexpr size_t maxChainLength = 64;
constexpr int64_t maxFailedAttempts = 10'000;

bool Search::mustBeLegal(Operation *op) const {
  auto isTensor = llvm::IsaPred<TensorType>;
  if (options.target.isCpu() || (llvm::none_of(op->getOperandTypes(), isTensor) &&
                                 llvm::none_of(op->getResultTypes(), isTensor)))
    return false;
  // Control flow only passes tensors on, to ops that are checked themselves.
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    auto callee = dyn_cast_if_present<CallableOpInterface>(call.resolveCallableInTable(&symbols));
    return !callee || !callee.getCallableRegion();
  }
  return !isa<RegionBranchOpInterface>(op) && !op->hasTrait<OpTrait::IsTerminator>() &&
         !op->hasTrait<OpTrait::ConstantLike>();
}

std::optional<Obstacle> Search::findObstacle(Operation *op, Stage stage,
                                             Operation *openUser) const {
  StringRef name = getRegistryName(op);
  if (!isa_and_present<GkDialect>(op->getDialect()) &&
      (registry.lookup(name).empty() || isSizeArithmetic(op)) && !mustBeLegal(op))
    return std::nullopt;
  bool isInNoGroup = isPrimitive(op->getName()) && !isInPrimitivesGroup(name);
  // A list of the only ops to expand must not get a back end an op that it never knew.
  bool isUnasked =
      isInNoGroup && !isCheck(op) && !chain.empty() && !llvm::is_contained(options.skip, name);
  if (options.leaves(name) && !isUnasked)
    return std::nullopt;
  if (stage == Stage::Expand && chain.empty() && !options.force.empty())
    if (auto forced = options.force.find(name.str()); forced != options.force.end())
      return Obstacle{"an expander is forced on it", forced->second, /*isForced=*/true};
  if (profile.fallsBack && isForFallback(op))
    return std::nullopt;

  std::optional<Obstacle> obstacle = profile.findObstacle(op, openUser);
  if (!obstacle || stage == Stage::Legalize || options.target.isCpu())
    return obstacle;
  // A primitive that is in no group goes at once, so that the graph is simplified as if it had
  // never been there. A check, for one, hides constant indices from the folders.
  if (isInNoGroup)
    return obstacle;
  // What the target prefers waits until after simplification, which could undo it.
  if (profile.preferred.contains(name) || !Target().getProfile().findObstacle(op))
    return std::nullopt;
  return obstacle;
}

SmallVector<const Expander *> Search::listCandidates(Operation *op,
                                                     const Obstacle &obstacle) const {
  StringRef opName = getRegistryName(op);
  ArrayRef<Expander> expanders = registry.lookup(opName);
  SmallVector<const Expander *> candidates;
  auto append = [&](StringRef name) {
    for (const Expander &expander : expanders)
      if (expander.name == name && !llvm::is_contained(candidates, &expander))
        candidates.push_back(&expander);
  };
  append(obstacle.remedy);
  if (obstacle.isForced)
    return candidates;
  if (auto preferred = profile.preferred.find(opName); preferred != profile.preferred.end())
    llvm::for_each(preferred->second, append);
  for (const Expander &expander : expanders)
    if (expander.precedence != Precedence::Alternative &&
        !llvm::is_contained<StringRef>(
            {mergedAxesExpander, lastAxisExpander, realPartsExpander, uncheckedExpander},
            expander.name))
      append(expander.name);
  return candidates;
}

std::optional<Refusal> Search::checkProgress(Operation *op, const Expander &expander) const {
  for (auto [outerOp, outerExpander] : chain)
    if (outerExpander == &expander &&
        OperationEquivalence::isEquivalentTo(
            outerOp, op, OperationEquivalence::ignoreValueEquivalence, /*markEquivalent=*/nullptr,
            OperationEquivalence::IgnoreLocations | OperationEquivalence::IgnoreDiscardableAttrs))
      return Refusal{"it is already expanding such an op, so this is a cycle"};
  if (chain.size() >= maxChainLength)
    return Refusal{llvm::formatv("the chain of expanders is past {0} steps", maxChainLength)};
  if (failedAttempts >= maxFailedAttempts)
    return Refusal{llvm::formatv("the search stopped after {0} attempts", maxFailedAttempts)};
  return std::nullopt;
}

std::unique_ptr<DeadEnd> Search::complete(Draft &draft, Stage stage, Operation *openUser) {
  std::unique_ptr<DeadEnd> deadEnd;
  for (Operation *op : listOps(draft.getBlock(), stage)) {
    if (op == draft.getResultHolder() || (stage == Stage::Legalize && eraseIfDead(op)))
      continue;
    if (std::optional<Obstacle> obstacle = findObstacle(op, stage, openUser))
      deadEnd = rewrite(op, *obstacle, stage);
    if (deadEnd)
      break;
  }
  return deadEnd;
}

/// Checks on a copy that the draft can be legalised, since the real thing is simplified first.
std::unique_ptr<DeadEnd> Search::rehearseLegalizing(Draft &draft) {
  Draft copy;
  copy.copyFrom(draft);
  if (options.simplifier)
    tidy(copy.getBlock(), options.simplifier);
  return complete(copy, Stage::Legalize, copy.getResultHolder());
}

std::optional<DeadEnd::Attempt> Search::attempt(Operation *op, const Expander &expander,
                                                Stage stage) {
  Draft draft;
  std::optional<Refusal> refusal = checkProgress(op, expander);
  // An approximation is used only where it is asked for by name.
  TargetFacts facts;
  if (options.force.contains(getRegistryName(op).str()) && chain.empty())
    facts.maxError = std::numeric_limits<double>::infinity();
  if (!refusal)
    refusal = draft.build(op, expander, facts);
  if (refusal)
    return DeadEnd::Attempt{expander.name, std::move(*refusal)};

  // A broadcast of a number folds to a constant, which needs no expander.
  if (stage == Stage::Legalize)
    tidy(draft.getBlock());
  chain.emplace_back(op, &expander);
  std::unique_ptr<DeadEnd> cause = complete(draft, stage);
  if (!cause && stage == Stage::Expand && !options.target.isCpu())
    cause = rehearseLegalizing(draft);
  chain.pop_back();
  if (cause)
    return DeadEnd::Attempt{expander.name, {}, std::move(cause)};
  draft.replace(op);
  return std::nullopt;
}

std::unique_ptr<DeadEnd> Search::rewrite(Operation *op, const Obstacle &obstacle, Stage stage) {
  if (chain.empty())
    failedAttempts = 0;
  StringRef opName = getRegistryName(op);
  Location location = getSourceLocation(op);
  std::vector<DeadEnd::Attempt> attempts;
  llvm::indent depth(chain.size(), 2);
  LDBG() << depth << opName << " at " << location << ": " << obstacle.reason;
  for (const Expander *expander : listCandidates(op, obstacle)) {
    if (std::optional<DeadEnd::Attempt> failure = attempt(op, *expander, stage)) {
      LDBG() << depth << opName << ": '" << expander->name << "' fails: "
             << (failure->cause ? "what it makes cannot be made legal" : failure->refusal.reason);
      attempts.push_back(std::move(*failure));
      ++failedAttempts;
      continue;
    }
    LDBG() << depth << opName << ": '" << expander->name << "' is used";
    // Otherwise a broken expander would hide behind the next one.
    for (const DeadEnd::Attempt &earlier : attempts)
      if (earlier.refusal.isMistake)
        emitWarning(location) << "'" << opName << "' uses expander '" << expander->name
                              << "', because '" << earlier.expander
                              << "' failed: " << earlier.refusal.reason;
    return nullptr;
  }
  return std::make_unique<DeadEnd>(
      DeadEnd{opName.str(), location, obstacle.reason, std::move(attempts)});
}

SmallVector<Operation *> gk::listOps(Block &block, Stage stage) {
  // Either way, nested ops come before the op that holds them, which may be erased.
  SmallVector<Operation *> ops;
  auto append = [&](Operation *op) { ops.push_back(op); };
  if (stage == Stage::Expand)
    block.walk(append);
  else
    // A block's own walk would reverse only what is nested.
    for (Operation &op : llvm::reverse(block))
      op.walk<WalkOrder::PostOrder, ReverseIterator>(append);
  return ops;
}

#undef DEBUG_TYPE

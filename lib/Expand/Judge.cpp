// Asks the target's format about each op that it would have to write.

#include "Judge.h"

#include "Dialect/Fallback.h"
#include "Dialect/Sizes.h"
#include "Seams.h"
#include "Target/Constants.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace gk;

/// Sizes are judged with the ops that read them.
static bool needsNodes(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  if (op->hasTrait<OpTrait::IsTerminator>() || op->hasTrait<OpTrait::ConstantLike>() ||
      isSizeOp(op) || isTypeSeam(op))
    return false;
  return llvm::any_of(op->getOperandTypes(), isTensor) ||
         llvm::any_of(op->getResultTypes(), isTensor);
}

bool Judge::willBeFolded(Operation *op) const {
  return options.fold && op->getNumResults() > 0 && isConstant(op->getResult(0));
}

Verdict Judge::judge(Operation *op) const {
  return willBeFolded(op) ? Verdict() : judgeAsWritten(op);
}

Verdict Judge::judgeAsWritten(Operation *op) const {
  const Profile &profile = options.target.getProfile();
  if (!needsNodes(op) || options.leaves(getRegistryName(op)) ||
      (profile.fallsBack && isForFallback(op)))
    return {};
  Verdict verdict = options.target.getFormat().judge(op, profile);
  if (profile.version > 1 && isDoneByHost(op))
    llvm::erase_if(verdict.violations,
                   [](const Violation &broken) { return broken.kind != Violation::Unwritable; });
  if (BroadcastToOp copies = findRepeatedFactor(op);
      copies && verdict.isLegal() && !llvm::is_contained(verdict.absorbed, copies.getResult()) &&
      (isConstant(copies.getInput()) || !judgeAsWritten(copies).isLegal()))
    return Verdict::unwritable("it would copy a factor for each matrix of the batch");
  return verdict;
}

bool Judge::isDoneByHost(Operation *op) const {
  if (!isAtBoundary(op) || (!isa<CastOp>(op) && op->getNumOperands() > 1))
    return false;
  // The side that faces the target must have one of its types.
  auto isHad = [&](Value side) { return contains(allTypes, getElementTypeOrSelf(side)); };
  auto returns = [](Operation *user) { return user->hasTrait<OpTrait::ReturnLike>(); };
  return (isa<BlockArgument>(op->getOperand(0)) || isHad(op->getOperand(0))) &&
         (llvm::all_of(op->getUsers(), returns) || isHad(op->getResult(0)));
}

Value Judge::findSeam(Operation *op, const Verdict &verdict) const {
  if (verdict.isLegal() || !isa<ReshapeOp, AsRealOp, AsComplexOp>(op))
    return {};
  // The type of a reshape that cancels does not matter.
  auto rank = std::ranges::find(verdict.violations, Violation::Rank, &Violation::kind);
  const Limit &ranks =
      rank != verdict.violations.end() ? rank->limit : options.target.getProfile().usualRule.ranks;
  for (Value side : {op->getOperand(0), Value(op->getResult(0))}) {
    RankedTensorType type = tensorType(side);
    if (isa<ReshapeOp>(op) ? !ranks.admits(type.getRank())
                           : !contains(allTypes, type.getElementType()))
      return side;
  }
  return {};
}

TargetFacts Judge::getFacts(ArrayRef<Violation> violations) const {
  const Profile &profile = options.target.getProfile();
  // Version 1 has no host to cast its arguments, and so carries no type in another.
  auto hasType = [&](Type element) { return profile.version == 1 || contains(allTypes, element); };
  return {.violations = violations,
          .hasType = hasType,
          .judge = [this](Operation *op) { return judge(op).violations; },
          .computesNarrow = profile.computesNarrow(),
          .maxError = profile.maxError};
}

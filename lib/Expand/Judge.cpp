// Asks the target's format about each op that it would have to write.

#include "Judge.h"

#include "Dialect/Fallback.h"
#include "Dialect/Sizes.h"
#include "Target/Constants.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace gk;

/// Sizes are judged with the ops that read them.
static bool needsNodes(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  if (op->hasTrait<OpTrait::IsTerminator>() || op->hasTrait<OpTrait::ConstantLike>() ||
      isSizeOp(op))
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
  if (profile.version > 1 && isAtBoundary(op) && (isa<CastOp>(op) || op->getNumOperands() == 1))
    llvm::erase_if(verdict.violations,
                   [](const Violation &broken) { return broken.kind != Violation::Unwritable; });
  return verdict;
}

Value Judge::findSeam(Operation *op, const Verdict &verdict) const {
  if (verdict.isLegal() || !isa<ReshapeOp, CastOp, AsRealOp, AsComplexOp>(op))
    return {};
  auto isRank = [](const Violation &broken) { return broken.kind == Violation::Rank; };
  for (Value side : {op->getOperand(0), Value(op->getResult(0))}) {
    RankedTensorType type = tensorType(side);
    if (isa<ReshapeOp>(op) ? llvm::all_of(verdict.violations, isRank) &&
                                 !verdict.violations.front().limit.admits(type.getRank())
                           : !contains(allTypes, type.getElementType()))
      return side;
  }
  return {};
}

TargetFacts Judge::getFacts(ArrayRef<Violation> violations) const {
  return {.violations = violations,
          .hasType = [this](Type element) { return contains(allTypes, element); },
          .runs = [this](Operation *op) { return judge(op).isLegal(); },
          .maxError = options.target.getProfile().maxError};
}

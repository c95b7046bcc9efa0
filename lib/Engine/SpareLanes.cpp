// Works backward through each block, which is as far as the back end sees.

#include "SpareLanes.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IntrinsicInst.h"

namespace gk {

using llvm::APInt;

/// 0 unless it is a vector.
static unsigned countLanesOf(const llvm::Value *value) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 0;
}

/// Whether each lane of the result depends on that lane alone, and none can trap.
static bool keepsLanesApart(const llvm::Instruction &op) {
  if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&op))
    return llvm::isTriviallyVectorizable(call->getIntrinsicID());
  return !op.isIntDivRem() && llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst,
                                        llvm::CmpInst, llvm::SelectInst, llvm::FreezeInst>(op);
}

/// The lanes of a vector that `use` reads, if those in `read` are read of its user.
static APInt findLanesRead(const llvm::Use &use, const APInt &read) {
  const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
  unsigned lanes = countLanesOf(use), results = countLanesOf(user);
  if (const auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(user)) {
    std::array<APInt, 2> sides;
    llvm::getShuffleDemandedElts(static_cast<int>(lanes), shuffle->getShuffleMask(), read, sides[0],
                                 sides[1], /*AllowUndefElts=*/true);
    return sides[use.getOperandNo()];
  }
  if (const auto *pick = llvm::dyn_cast<llvm::ExtractElementInst>(user))
    if (const auto *lane = llvm::dyn_cast<llvm::ConstantInt>(pick->getIndexOperand());
        lane && lane->getValue().ult(lanes))
      return APInt::getOneBitSet(lanes, lane->getZExtValue());
  if (results > 0 && keepsLanesApart(*user) && (lanes % results == 0 || results % lanes == 0))
    return llvm::APIntOps::ScaleBitMask(read, lanes);
  return APInt::getAllOnes(lanes);
}

void markSpareLanes(llvm::Function &function) {
  for (llvm::BasicBlock &block : function) {
    llvm::DenseMap<const llvm::User *, APInt> readLanes;
    for (llvm::Instruction &op : llvm::reverse(block)) {
      APInt read = APInt::getZero(countLanesOf(&op));
      for (const llvm::Use &use : op.uses()) {
        if (read.isAllOnes())
          break;
        auto user = readLanes.find(use.getUser());
        read |= user == readLanes.end() ? APInt::getAllOnes(read.getBitWidth())
                                        : findLanesRead(use, user->second);
      }
      if (auto *shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&op);
          shuffle && !read.isAllOnes()) {
        llvm::SmallVector<int> mask(shuffle->getShuffleMask());
        for (auto [lane, source] : llvm::enumerate(mask))
          source = read[lane] ? source : llvm::PoisonMaskElem;
        shuffle->setShuffleMask(mask);
      }
      readLanes[&op] = std::move(read);
    }
  }
}

} // namespace gk

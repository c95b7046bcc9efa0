// Producers go before their users, so by an op's turn its operands are as simple as they get.

#include "Tidy.h"

#include "Dialect/Fallback.h"
#include "Seams.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-optimize"

using namespace mlir;
using namespace gk;

bool gk::isMarked(Operation *op) {
  DictionaryAttr marks = op->getRawDictionaryAttrs();
  return !marks.empty() && (isForFallback(op) || marks.contains(GkDialect::boundaryAttr));
}

bool gk::isSizeArithmetic(Operation *op) {
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()))
    return false;
  return op->getResult(0).getType().isIndex() ||
         (isa<arith::CmpIOp>(op) && op->getOperand(0).getType().isIndex());
}

static bool isOurs(Operation *op) {
  if (isa_and_present<GkDialect>(op->getDialect()))
    return !isa<KernelOp, YieldOp>(op);
  return isSizeArithmetic(op) || isTypeSeam(op);
}

bool gk::eraseIfDead(Operation *op) {
  if (!op->use_empty() || !isOurs(op))
    return false;
  op->erase();
  return true;
}

namespace {

/// Makes a set of ops hold one for each computation.
struct SameComputation : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *lhs, Operation *rhs) {
    auto isOp = [](Operation *op) { return op != getEmptyKey() && op != getTombstoneKey(); };
    return lhs == rhs ||
           (isOp(lhs) && isOp(rhs) && lhs->getName() == rhs->getName() &&
            OperationEquivalence::isEquivalentTo(lhs, rhs, OperationEquivalence::IgnoreLocations));
  }
};

/// It is also the rules' rewriter, and so learns when one changes an op that has had its turn.
class Tidier final : public PatternRewriter {
public:
  Tidier(MLIRContext *context, const FrozenRewritePatternSet *patterns) : PatternRewriter(context) {
    if (patterns)
      rules.emplace(*patterns).applyDefaultCostModel();
  }

  void visitRegions(Operation *op) {
    for (Region &region : op->getRegions()) {
      // Graph regions and unreachable blocks need not have producers before users.
      if (!mayHaveSSADominance(region))
        for (Operation &nested : region.getOps())
          visitRegions(&nested);
      else if (!region.empty())
        for (Block *block : llvm::depth_first(&region.front()))
          visit(*block);
    }
  }

  void visit(Block &block) {
    constexpr int64_t maxRewritesPerOp = 100;
    rewritesLeft += maxRewritesPerOp * std::ssize(block.getOperations());
    // Whatever replaces an op lands between `done` and the ops to come, so its turn is next.
    done = nullptr;
    computed.emplace_back();
    askedSizes.clear();
    auto next = [&] { return done ? std::next(done->getIterator()) : block.begin(); };
    while (next() != block.end()) {
      Operation *op = &*next();
      if (!isOurs(op)) {
        if (!isa<KernelOp>(op))
          visitRegions(op);
      } else if ((!isMarked(op) && (fold(op) || recallSize(op) || applyRule(op))) || merge(op)) {
        continue;
      }
      done = op;
    }
    computed.pop_back();
    askedSizes.clear();
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      eraseIfDead(&op);
  }

  void startOpModification(Operation *op) override { forget(op); }

  void eraseOp(Operation *op) override {
    if (remembered.contains(op))
      askedSizes.clear();
    forget(op);
    if (op == done)
      done = op->getPrevNode();
    op->erase();
  }

private:
  /// Replaces a gk.dim by what an earlier one of that axis became. A rule that asks for the size of
  /// an operand would otherwise go back through a whole chain for each of its links.
  bool recallSize(Operation *op) {
    auto dim = dyn_cast<DimOp>(op);
    if (!dim || !rules)
      return false;
    OwningOpRef<UnrealizedConversionCastOp> &user = askedSizes[{dim.getInput(), dim.getAxis()}];
    if (OpBuilder nowhere(getContext()); !user)
      user =
          UnrealizedConversionCastOp::create(nowhere, op->getLoc(), TypeRange(), op->getResults());
    if (user->getOperand(0) == dim)
      return false;
    op->replaceAllUsesWith(user->getOperands());
    op->erase();
    return true;
  }

  static bool fold(Operation *op) {
    SmallVector<Value, 1> results;
    if (failed(OpBuilder(op).tryFold(op, results)) || results.empty())
      return false;
    op->replaceAllUsesWith(results);
    op->erase();
    return true;
  }

  bool applyRule(Operation *op) {
    if (!rules || rewritesLeft <= 0)
      return false;
    Location location = op->getLoc();
    OperationName name = op->getName();
    auto count = [&](const Pattern &rule) {
      LDBG() << rule.getDebugName() << " rewrote " << name << " at " << location;
      if (--rewritesLeft == 0)
        emitWarning(location) << "the graph rules do not come to an end, and are stopped after '"
                              << rule.getDebugName() << "'";
      return success();
    };
    return succeeded(rules->matchAndRewrite(op, *this, /*canApply=*/{}, /*onFailure=*/{}, count));
  }

  /// Replaces `op` by an earlier op that computes the same.
  bool merge(Operation *op) {
    auto [same, isNew] = computed.back().insert(op);
    if (isNew) {
      remembered.insert(op);
      return false;
    }
    op->replaceAllUsesWith(*same);
    op->erase();
    return true;
  }

  void forget(Operation *op) {
    // Hashing a concat for each of its operands that changes would take quadratic time.
    if (!remembered.erase(op))
      return;
    for (auto &ops : computed)
      if (auto same = ops.find_as(op); same != ops.end() && *same == op)
        ops.erase(same);
  }

  std::optional<PatternApplicator> rules;
  /// Stops rules that undo each other.
  int64_t rewritesLeft = 0;
  /// The last op that has had its turn, and all such ops of each block that is being visited.
  Operation *done = nullptr;
  SmallVector<DenseSet<Operation *, SameComputation>> computed;
  /// Every op that has been put in `computed`.
  DenseSet<Operation *> remembered;
  /// For each tensor and axis, an op in no block that uses its size, and so follows replacements.
  DenseMap<std::pair<Value, int64_t>, OwningOpRef<UnrealizedConversionCastOp>> askedSizes;
};

} // namespace

void gk::tidy(Operation *root, const FrozenRewritePatternSet *rules) {
  Tidier(root->getContext(), rules).visitRegions(root);
}

void gk::tidy(Block &block, const FrozenRewritePatternSet *rules) {
  if (!block.empty())
    Tidier(block.front().getContext(), rules).visit(block);
}

#undef DEBUG_TYPE

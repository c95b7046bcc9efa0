// Works back from the ops that stay in the graph.

#include "Choice.h"

#include "gk/Dialect/BlockOps.h"
#include "gk/Dialect/Ops.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-optimize"

using namespace mlir;
using namespace gk;
using Form = ConstantFacts::Form;

namespace {

/// Who reads a value at run time, directly or through other ops that stay.
struct Readers {
  bool exist = false;
  /// One of them takes any layout for free: a product, or an op that may hold one.
  bool takeViews = false;
  bool dequantize = false;

  Readers &operator|=(const Readers &other) {
    exist |= other.exist;
    takeViews |= other.takeViews;
    dequantize |= other.dequantize;
    return *this;
  }
};

class Chooser {
public:
  Chooser(const ConstantAnalysis &analysis, bool copyViews, function_ref<bool(Operation *)> stays)
      : analysis(analysis), copyViews(copyViews), stays(stays) {}

  SmallVector<Value> choose() {
    for (Operation *op : llvm::reverse(analysis.getOps()))
      if (!op->hasTrait<OpTrait::ConstantLike>())
        decide(op);
    std::ranges::reverse(chosen);
    return chosen;
  }

private:
  void decide(Operation *op) {
    SmallVector<Value> read;
    Readers all;
    const char *reason = nullptr;
    for (Value result : llvm::reverse(op->getResults())) {
      Readers readers = findReaders(result);
      if (!readers.exist)
        continue;
      read.push_back(result);
      reason = reason ? reason : findReasonToStay(result, readers);
      all |= readers;
      all.dequantize |= analysis.dequantizes(result);
    }
    readersThrough[op] = reason ? all : Readers();
    if (reason)
      LDBG() << op->getName() << " at " << op->getLoc() << " stays: " << reason;
    else
      chosen.append(read);
  }

  Readers findReaders(Value value) const {
    Readers readers;
    for (Operation *user : value.getUsers()) {
      bool isProduct = user->hasTrait<trait::Combining>() && user->getNumOperands() > 1;
      bool takesViews = isProduct || user->hasTrait<Composite>() || isa<KernelOp>(user);
      Readers through = readersThrough.lookup_or(user, Readers{.exist = true});
      through.takeViews |= through.exist && takesViews;
      readers |= through;
    }
    return readers;
  }

  /// Null if `value` should become a constant.
  const char *findReasonToStay(Value value, const Readers &readers) const {
    const ConstantFacts &facts = *analysis.lookup(value);
    if (facts.isSplat)
      return nullptr;
    if (stays)
      return stays(value.getDefiningOp()) ? "the target takes it as it is" : nullptr;
    // It reads its weights in one layout, and in no other.
    if (llvm::any_of(value.getUsers(), llvm::IsaPred<BlockMatMulOp>))
      return nullptr;
    if (analysis.dequantizes(value))
      return "it dequantises a weight";
    if (facts.form == Form::Repeat)
      return "it only repeats, counts or widens";
    if (analysis.blowsUp(value))
      return "it would blow a small constant up";
    bool keepsBytes = facts.form == Form::StoredView || isa<PadOp, XorOp>(value.getDefiningOp());
    if (readers.dequantize && facts.weightWidth == 1 && !keepsBytes &&
        getElementBytes(getElementTypeOrSelf(facts.source)) == 1)
      return "it unpacks a quantised weight";
    if (facts.form != Form::Computed && !facts.isSoleReader)
      return "it is a view of data that has other readers";
    if (facts.form == Form::StoredView && readers.takeViews && !copyViews)
      return "it is a view that costs its reader nothing";
    // Only where it sees the iota can the code generator make a shuffle of the choice.
    if (auto choice = value.getDefiningOp<CompareOp>();
        choice && choice.getLhs().getDefiningOp<IotaOp>() &&
        tensorType(value).getNumElements() == 2 && analysis.lookup(choice.getRhs())->isSplat)
      return "it chooses between the two parts of a pair";
    // A target may have complex ops, but no complex constants.
    Type element = getElementTypeOrSelf(value);
    if (isa<ComplexType>(element) &&
        (!facts.source || getElementTypeOrSelf(facts.source) != element))
      return "it is complex, and its constants are not";
    return nullptr;
  }

  const ConstantAnalysis &analysis;
  bool copyViews;
  function_ref<bool(Operation *)> stays;
  /// For each op on constants that is decided, those who read its operands through it.
  DenseMap<Operation *, Readers> readersThrough;
  SmallVector<Value> chosen;
};

} // namespace

SmallVector<Value> gk::chooseConstants(const ConstantAnalysis &analysis, bool copyViews,
                                       function_ref<bool(Operation *)> stays) {
  return Chooser(analysis, copyViews, stays).choose();
}

#undef DEBUG_TYPE

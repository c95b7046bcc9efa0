// The copies are what a person would write: their slices are static, and their rows are joined.

#include "Unroll.h"

#include "Dialect/Sizes.h"
#include "Target/Constants.h"
#include "gk/Dialect/Builder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-expand"

using namespace mlir;
using namespace gk;

constexpr uint64_t maxUnrolledOps = 1'000'000;

/// The scatter by which each trip writes its own row of `carried`, if the trips write all of them,
/// and nothing else reads it.
static ScatterOp findRowWriter(scf::ForOp loop, BlockArgument carried, int64_t trips) {
  auto writer = loop.getTiedLoopYieldedValue(carried)->get().getDefiningOp<ScatterOp>();
  if (!writer || writer.getCombiner() || writer.getInput() != carried || !carried.hasOneUse() ||
      !writer->hasOneUse() || trips == 0 || shapeOf(carried).front() != trips ||
      shapeOf(writer.getUpdates()).drop_front() != shapeOf(carried).drop_front() ||
      shapeOf(writer.getUpdates()).front() != 1 || !matchPattern(loop.getLowerBound(), m_Zero()) ||
      !matchPattern(loop.getStep(), m_One()))
    return nullptr;
  auto place = m_Op<ReshapeOp>(m_Op<FromSizeOp>(matchers::m_Val(loop.getInductionVar())));
  return matchPattern(writer.getIndices(), place) ? writer : nullptr;
}

/// Moves constant starts into the slice's attribute. One out of range is left to fail the call.
static void fixStarts(SliceOp slice) {
  Shape starts(slice.getStarts());
  auto given = slice.getDynamicStarts().begin();
  for (auto [start, size, count, step] : llvm::zip_equal(
           starts, shapeOf(slice.getInput()), shapeOf(slice.getResult()), slice.getSteps())) {
    if (ShapedType::isStatic(start))
      continue;
    start = getConstantIntValue(*given++).value_or(-1);
    if (start < 0 || step != 1 || count < 0 || (size >= 0 && start > size - count))
      return;
  }
  slice.setStarts(starts);
  slice.getDynamicStartsMutable().clear();
}

static void copyFolded(OpBuilder &ir, Operation &op, IRMapping &copies) {
  Operation *copy = ir.clone(op, copies);
  if (auto slice = dyn_cast<SliceOp>(copy))
    fixStarts(slice);
  if (SmallVector<Value> folded; isa<arith::ArithDialect>(copy->getDialect()) &&
                                 succeeded(ir.tryFold(copy, folded)) && !folded.empty()) {
    copies.map(op.getResults(), folded);
    copy->erase();
  }
}

static bool unroll(scf::ForOp loop) {
  std::optional<int64_t> first = getConstantIntValue(loop.getLowerBound()),
                         step = getConstantIntValue(loop.getStep());
  if (!first || step <= 0 || !loop.getInductionVar().getType().isIndex())
    return false;
  std::optional<APInt> count = loop.getStaticTripCount();
  uint64_t opCount = 0;
  loop->walk([&](Operation *) { ++opCount; });
  if (!count || count->ugt(maxUnrolledOps / opCount))
    return false;
  auto trips = static_cast<int64_t>(count->getZExtValue());
  LDBG() << "the loop at " << loop.getLoc() << " is unrolled " << trips << " times";

  gk::Builder emit(OpBuilder(loop), loop.getLoc());
  auto writers = llvm::map_to_vector(loop.getRegionIterArgs(), [&](BlockArgument carried) {
    return findRowWriter(loop, carried, trips);
  });
  SmallVector<Value> carried(loop.getInitArgs());
  SmallVector<SmallVector<Tensor>> rows(carried.size());
  for (int64_t trip = 0; trip < trips; ++trip) {
    IRMapping copies;
    copies.map(loop.getInductionVar(), emit.materialize(*first + trip * *step));
    copies.map(loop.getRegionIterArgs(), carried);
    for (Operation &inner : loop.getBody()->without_terminator())
      if (!llvm::is_contained(writers, &inner))
        copyFolded(emit.getOpBuilder(), inner, copies);
    for (auto [value, written, writer, next] :
         llvm::zip_equal(carried, rows, writers, loop.getYieldedValues()))
      if (writer)
        written.push_back(emit.tensor(copies.lookupOrDefault(writer.getUpdates())));
      else
        value = copies.lookupOrDefault(next);
  }
  for (auto [value, written] : llvm::zip_equal(carried, rows))
    if (!written.empty())
      value = concat(written, 0).getValue();
  loop->replaceAllUsesWith(carried);
  loop->erase();
  return true;
}

/// The tensor of one element that a condition tests, if that is all it does.
static Value findTested(Value condition) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() != arith::CmpIPredicate::ne ||
      !matchPattern(test.getRhs(), m_Zero()))
    return nullptr;
  auto read = test.getLhs().getDefiningOp<ReadSizeOp>();
  if (!read || llvm::any_of(shapeOf(read.getInput()), [](int64_t size) { return size != 1; }))
    return nullptr;
  auto widened = read.getInput().getDefiningOp<CastOp>();
  return widened && getElementTypeOrSelf(widened.getInput()).isInteger(1) ? widened.getInput()
                                                                          : read.getInput();
}

/// Whether `op` can do no harm in a branch that is not taken.
static bool cannotFail(Operation &op) {
  return op.hasTrait<OpTrait::IsTerminator>() ||
         (isa_and_present<GkDialect>(op.getDialect()) && op.getNumRegions() == 0 && !isCheck(&op) &&
          !isa<OpaqueOp>(op) && !hasDynamicSize(&op) &&
          !(isa<DivOp, RemOp>(op) && getElementTypeOrSelf(op.getResult(0)).isInteger() &&
            !isConstant(op.getOperand(1))));
}

/// Runs both branches, and selects between their results.
static bool runBothBranches(scf::IfOp branch) {
  Value tested = findTested(branch.getCondition());
  if (!tested || branch->getNumResults() == 0 || hasDynamicSize(branch) ||
      !llvm::all_of(branch->getResultTypes(), llvm::IsaPred<RankedTensorType>) ||
      !llvm::all_of(*branch.thenBlock(), cannotFail) ||
      !llvm::all_of(*branch.elseBlock(), cannotFail))
    return false;
  LDBG() << "both branches at " << branch.getLoc() << " will run";
  for (Block *block : {branch.thenBlock(), branch.elseBlock()})
    for (Operation &inner : llvm::make_early_inc_range(block->without_terminator()))
      inner.moveBefore(branch);
  gk::Builder emit(OpBuilder(branch), branch.getLoc());
  Tensor holds = cast(reshape(emit.tensor(tested), {}), emit.getOpBuilder().getI1Type());
  for (auto [result, onTrue, onFalse] : llvm::zip_equal(
           branch.getResults(), branch.thenYield().getResults(), branch.elseYield().getResults()))
    result.replaceAllUsesWith(select(holds, emit.tensor(onTrue), emit.tensor(onFalse)).getValue());
  branch->erase();
  return true;
}

/// Whether the loop's body slices at a place that the target wants constant.
static bool needsConstantStarts(scf::ForOp loop, const Judge &judge) {
  auto wantsConstant = [](const Violation &broken) {
    return broken.kind == Violation::Computed || broken.kind == Violation::Unwritable;
  };
  return llvm::any_of(loop.getOps<SliceOp>(), [&](SliceOp slice) {
    return !slice.getDynamicStarts().empty() &&
           llvm::any_of(judge.judge(slice).violations, wantsConstant);
  });
}

void gk::unrollLoops(Block &block, const Judge &judge) {
  auto isRefused = [&](Operation *op) { return !judge.judge(op).isLegal(); };
  // Inner loops go first, but the length of one may follow from the trip of an outer one.
  for (bool changed = true; std::exchange(changed, false);)
    block.walk([&](Operation *op) {
      if (auto loop = dyn_cast<scf::ForOp>(op))
        changed |= (isRefused(op) || needsConstantStarts(loop, judge)) && unroll(loop);
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        changed |= isRefused(op) && runBothBranches(branch);
    });
}

#undef DEBUG_TYPE

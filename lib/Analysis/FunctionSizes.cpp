// A loop's sizes are taken to stay as they start, until its body fails to prove that.

#include "FunctionSizes.h"

#include "ControlFlow.h"
#include "Dialect/Sizes.h"
#include "FlowOrder.h"
#include "GivenNumbers.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-plan-buffers"

using namespace mlir;
using namespace gk;

FunctionSizes::FunctionSizes(Operation *function) : phases(function) {
  std::vector<Operation *> ops;
  function->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<KernelOp, YieldOp>(op))
      ops.push_back(op);
  });
  if (llvm::none_of(ops, hasDynamicSize))
    return;
  for (Operation *op : llvm::make_filter_range(ops, hasDynamicSize))
    orders[&phases.of(op)].program.push_back(op);
  for (Operation *op : sortByFlow(ops))
    orders[&phases.of(op)].flow.push_back(op);
  for (Block &block : function->getRegion(0))
    inferHandedSizes(block);
}

SizeAnalysis &FunctionSizes::in(const Phase &phase) {
  if (auto known = analyses.find(&phase); known != analyses.end())
    return *known->second;
  SizeAnalysis *previous = phase.previous ? &in(*phase.previous) : nullptr;
  const Orders &ops = orders[&phase];
  return *(analyses[&phase] =
               std::make_unique<SizeAnalysis>(symbols, previous, ops.program, ops.flow));
}

//===----------------------------------------------------------------------===//
// When sizes are known
//===----------------------------------------------------------------------===//

std::optional<Extent> FunctionSizes::findFormula(Value index) {
  Extent defined = at(index).getSizeAsDefined(index);
  std::optional<SymbolId> id = defined.asSymbol();
  if (id && symbols[*id].kind == Symbol::Kind::Index && symbols[*id].value == index)
    return std::nullopt;
  return defined;
}

bool FunctionSizes::isAnyLate(ArrayRef<Extent> extents) {
  return llvm::any_of(extents, [&](const Extent &extent) { return isLate(extent); });
}

unsigned FunctionSizes::getDepth(const Extent &extent) {
  if (phases.isSingle())
    return 0;
  auto ofSymbol = [&](const Symbol &symbol) {
    if (symbol.kind == Symbol::Kind::Dim)
      return phases.of(symbol.value).depth;
    unsigned depth = symbol.value ? getDepth(symbol.value) : 0;
    for (const Extent &operand : symbol.operands)
      depth = std::max(depth, getDepth(operand));
    return depth;
  };
  unsigned depth = 0;
  for (const Extent::Term &term : extent.getTerms())
    for (SymbolId id : term.symbols) {
      if (!symbolDepths.contains(id))
        symbolDepths.try_emplace(id, ofSymbol(Symbol(symbols[id])));
      depth = std::max(depth, symbolDepths.at(id));
    }
  return depth;
}

static SmallVector<Value> listScalarOperands(Operation *op) {
  if (auto read = dyn_cast<ReadSizeOp>(op))
    return findGivenNumbers(read).value_or(GivenNumbers()).sizes;
  return llvm::filter_to_vector(op->getOperands(),
                                [](Value operand) { return !isa<ShapedType>(operand.getType()); });
}

unsigned FunctionSizes::getDepth(Value scalar) {
  if (auto known = scalarDepths.find(scalar); known != scalarDepths.end())
    return known->second;
  Operation *op = scalar.getDefiningOp();
  std::optional<Extent> formula = scalar.getType().isIndex() ? findFormula(scalar) : std::nullopt;
  unsigned depth = 0;
  if (formula)
    depth = getDepth(*formula);
  else if (!op || givesLateSize(op))
    depth = phases.of(scalar).depth;
  else
    for (Value operand : listScalarOperands(op))
      depth = std::max(depth, getDepth(operand));
  return scalarDepths[scalar] = depth;
}

//===----------------------------------------------------------------------===//
// The sizes that branches and loops hand over
//===----------------------------------------------------------------------===//

void FunctionSizes::inferHandedSizes(Block &block) {
  // The analysis of a phase needs the results of all earlier ones.
  for (Operation *op : phases.sort(block)) {
    if (isLoop(op))
      inferLoopSizes(op);
    else if (isControlFlow(op))
      inferBranchSizes(op);
  }
}

std::optional<Extent> FunctionSizes::findCommonSize(Operation *op, ArrayRef<OpOperand *> sources,
                                                    int64_t axis) {
  auto getSize = [&](OpOperand *source) {
    return at(source->getOwner()).getShape(source->get())[axis];
  };
  for (const Extent &size : llvm::map_range(sources, getSize))
    if (getDepth(size) <= phases.of(op).depth && llvm::all_of(sources, [&](OpOperand *source) {
          return at(source->getOwner()).resolve(size) == getSize(source);
        }))
      return size;
  return std::nullopt;
}

void FunctionSizes::inferBranchSizes(Operation *branch) {
  for (Region &region : branch->getRegions())
    for (Block &block : region)
      inferHandedSizes(block);
  for (OpResult result : branch->getResults())
    forEachDynamicAxis(result, [&](int64_t axis) {
      SmallVector<OpOperand *, 2> sources;
      for (Region &region : branch->getRegions())
        sources.push_back(&region.front().back().getOpOperand(result.getResultNumber()));
      symbols.defineSize(result, axis, findCommonSize(branch, sources, axis));
    });
}

void FunctionSizes::forgetWithin(Operation *op) {
  op->walk([&](Block *block) {
    if (!isa<KernelOp>(block->getParentOp()))
      for (const Phase *phase : phases.in(block))
        analyses.erase(phase);
  });
  symbolDepths.clear();
  scalarDepths.clear();
}

void FunctionSizes::inferLoopSizes(Operation *loop) {
  auto forEachSize = [](Operation *op, function_ref<void(OpOperand &, Value, int64_t)> visit) {
    Handover handover = *getHandover(op);
    for (auto [number, target] : llvm::enumerate(handover.targets))
      forEachDynamicAxis(target,
                         [&](int64_t axis) { visit(handover.sources[number], target, axis); });
  };
  auto passOn = [&](OpOperand &source, Value target, int64_t axis) {
    symbols.defineSize(target, axis,
                       varying.contains({target, axis}) ? std::nullopt
                                                        : findCommonSize(loop, &source, axis));
  };
  Block &first = loop->getRegions().front().front(), &last = loop->getRegions().back().front();
  while (true) {
    forEachSize(loop, passOn);
    inferHandedSizes(first);
    if (&last != &first) {
      forEachSize(&first.back(), passOn);
      inferHandedSizes(last);
    }
    bool holds = true;
    forEachSize(&last.back(), [&](OpOperand &source, Value target, int64_t axis) {
      SizeAnalysis &sizes = at(&last.back());
      if (sizes.getShape(source.get())[axis] != sizes.getShape(target)[axis] &&
          varying.insert({target, axis}).second) {
        LDBG() << "axis " << axis << " of " << source.get().getLoc() << " may vary in its loop";
        holds = false;
      }
    });
    if (holds)
      break;
    forgetWithin(loop);
  }
  for (auto [result, argument] : llvm::zip_equal(loop->getResults(), getResultArguments(loop)))
    forEachDynamicAxis(result, [&](int64_t axis) {
      symbols.defineSize(result, axis, symbols.findDefinedSize(argument, axis));
    });
}

#undef DEBUG_TYPE

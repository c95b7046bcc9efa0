// Kernels form paths, on which each alone reads the one before. A path is cut where that saves the
// most traffic in all.

#include "Linking.h"

#include "Tiles.h"

#include "Analysis/FunctionSizes.h"
#include "Fusion/Describe.h"
#include "Nest/Planner.h"
#include "gk/Dialect/Attributes.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-chain"

using namespace mlir;
using namespace gk;

using Kernels = SmallVector<KernelOp, 4>;

static bool mayJoin(KernelOp kernel) {
  auto isMarked = [](Operation &op) { return op.hasAttr(GkDialect::boundaryAttr); };
  return llvm::none_of(kernel->getDiscardableAttrs(),
                       [](NamedAttribute mark) { return mark.getName() != boundariesAttr; }) &&
         llvm::none_of(*kernel.getBody(), isMarked);
}

/// The one kernel that reads this one's one result, if that is too large to stay in cache anyway.
static KernelOp findReader(KernelOp kernel, FunctionSizes &sizes) {
  constexpr double leastBytes = 256 << 10;
  if (kernel.getNumResults() != 1 || !kernel->hasOneUse() ||
      !kernel.getBody()->back().getOperand(0).getDefiningOp())
    return nullptr;
  Value result = kernel.getResult(0);
  SizeAnalysis &known = sizes.at(kernel);
  auto reader = dyn_cast<KernelOp>(*kernel->user_begin());
  bool suits = reader && &sizes.phases.of(reader) == &sizes.phases.of(kernel) &&
               known.estimate(known.getElementCount(result) *
                              getElementBytes(getStorageType(result))) >= leastBytes;
  return suits && mayJoin(kernel) && mayJoin(reader) ? reader : nullptr;
}

/// Adds the plan of `kernel`, which reads the output of `plan`.
static void appendPlan(KernelPlan &plan, KernelPlan next, KernelOp kernel, Value link) {
  auto isOutput = [](const Buffer &buffer) { return buffer.kind == Buffer::Kind::Output; };
  plan.links.push_back(llvm::find_if(plan.buffers, isOutput) - plan.buffers.begin());
  plan.buffers[plan.links.back()].kind = Buffer::Kind::Temporary;
  auto ids = llvm::map_to_vector(next.buffers, [&](const Buffer &buffer) {
    auto argument = dyn_cast_if_present<BlockArgument>(buffer.value);
    return argument && kernel.getOperand(argument.getArgNumber()) == link ? plan.links.back()
                                                                          : plan.add(buffer);
  });
  for (Nest &nest : next.nests) {
    for (Node &node : nest.nodes)
      node.buffer = ids[node.buffer];
    for (Store &store : nest.stores)
      store.buffer = ids[store.buffer];
    plan.nests.push_back(std::move(nest));
  }
}

namespace {
struct Run {
  Kernels kernels;
  ChainTiles tiles;
};
} // namespace

static SmallVector<Run, 0> cutPath(ArrayRef<KernelOp> path, const Machine &machine,
                                   FunctionSizes &sizes) {
  // Each nest is code in one function, and longer chains would have smaller tiles.
  constexpr size_t maxKernels = 4;
  const Phase &phase = sizes.phases.of(path.front());
  SmallVector<KernelPlan, 0> plans;
  for (KernelOp kernel : path) {
    auto planned = planKernel(kernel, sizes.in(phase));
    if (!std::holds_alternative<KernelPlan>(planned))
      return {};
    plans.push_back(std::get<KernelPlan>(std::move(planned)));
  }
  // For each count of kernels, the most that they can save, and the run that they then end with.
  SmallVector<std::pair<double, Run>, 0> best(path.size() + 1);
  for (size_t first = 0; first < path.size(); ++first) {
    if (best[first].first >= best[first + 1].first)
      best[first + 1] = {best[first].first, {}};
    KernelPlan plan = plans[first];
    for (size_t last = first + 1; last < std::min(first + maxKernels, path.size()); ++last) {
      appendPlan(plan, plans[last], path[last], path[last - 1]->getResult(0));
      std::optional<ChainTiles> tiles = chooseChainTiles(plan, machine, sizes.in(phase));
      // Scratch is laid out before any later phase has checked its sizes.
      if (tiles && (tiles->isStatic || !phase.previous) &&
          best[first].first + tiles->savedBytes > best[last + 1].first)
        best[last + 1] = {best[first].first + tiles->savedBytes,
                          {Kernels(path.slice(first, last + 1 - first)), *tiles}};
    }
  }
  SmallVector<Run, 0> runs;
  for (size_t end = path.size(); end > 0;
       end -= std::max<size_t>(best[end].second.kernels.size(), 1))
    if (!best[end].second.kernels.empty())
      runs.push_back(best[end].second);
  return runs;
}

static void join(const Run &run) {
  KernelOp last = run.kernels.back();
  llvm::SetVector<Value> operands;
  SmallVector<Attribute> boundaries;
  for (KernelOp kernel : run.kernels) {
    for (Value operand : kernel.getOperands())
      if (!llvm::is_contained(run.kernels, operand.getDefiningOp()))
        operands.insert(operand);
    if (auto reasons = kernel->getAttrOfType<ArrayAttr>(boundariesAttr))
      llvm::append_range(boundaries, reasons);
  }
  OpBuilder builder(last);
  auto chain =
      KernelOp::create(builder, last.getLoc(), last.getResultTypes(), operands.getArrayRef());
  chain->setAttr(GkDialect::chainAttr, builder.getAttr<ChainAttr>(run.tiles.axis, run.tiles.rows));
  if (!boundaries.empty())
    chain->setAttr(boundariesAttr, builder.getArrayAttr(boundaries));
  Block *body = builder.createBlock(&chain.getRegion());
  IRMapping inside;
  for (Value operand : operands)
    inside.map(operand, body->addArgument(operand.getType(), operand.getLoc()));
  for (KernelOp kernel : run.kernels) {
    for (auto [argument, operand] :
         llvm::zip_equal(kernel.getBody()->getArguments(), kernel.getOperands()))
      argument.replaceAllUsesWith(inside.lookup(operand));
    body->getOperations().splice(body->end(), kernel.getBody()->getOperations());
    if (kernel == last)
      break;
    Value link = body->back().getOperand(0);
    link.getDefiningOp()->setAttr(GkDialect::boundaryAttr, builder.getUnitAttr());
    inside.map(kernel.getResult(0), link);
    body->back().erase();
  }
  last->replaceAllUsesWith(chain);
  for (KernelOp kernel : llvm::reverse(run.kernels))
    kernel.erase();
}

void gk::linkKernels(Operation *function, const Machine &machine) {
  if (function->getRegion(0).empty())
    return;
  FunctionSizes sizes(function);
  // A kernel with several producers continues the path of the one with the largest result.
  llvm::MapVector<Operation *, KernelOp> producers;
  function->walk([&](KernelOp kernel) {
    auto weigh = [&](KernelOp op) {
      return sizes.at(op).estimate(sizes.at(op).getElementCount(op.getResult(0)));
    };
    if (KernelOp reader = findReader(kernel, sizes))
      if (KernelOp &producer = producers[reader]; !producer || weigh(kernel) >= weigh(producer))
        producer = kernel;
  });
  DenseSet<Operation *> continued;
  for (KernelOp producer : llvm::make_second_range(producers))
    continued.insert(producer);
  SmallVector<Run, 0> runs;
  for (Operation *last : llvm::make_first_range(producers)) {
    if (continued.contains(last))
      continue;
    Kernels path;
    for (auto kernel = cast<KernelOp>(last); kernel; kernel = producers.lookup(kernel))
      path.push_back(kernel);
    std::ranges::reverse(path);
    runs.append(cutPath(path, machine, sizes));
  }
  for (const Run &run : runs) {
    LDBG() << run.kernels.size() << " kernels up to " << KernelOp(run.kernels.back()).getLoc()
           << " save " << run.tiles.savedBytes << " bytes";
    join(run);
  }
}

#undef DEBUG_TYPE

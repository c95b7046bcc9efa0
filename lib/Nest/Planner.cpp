// Divides a kernel into nests, and chooses the axes of each.

#include "Planner.h"

#include "AxisOrder.h"
#include "Contraction.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

namespace {

/// Chooses each nest's axes, and refines them until the nest can be built.
class Planner {
public:
  Planner(KernelPlan &plan, function_ref<bool(Operation *)> inside, SizeAnalysis &sizes)
      : plan(plan), inside(inside), sizes(sizes) {}

  /// Adds the nests that store `results`, in new buffers of that kind.
  std::optional<Conflict> addResults(ValueRange results, Buffer::Kind kind);

private:
  std::optional<Conflict> addNest(ArrayRef<Root> roots);
  std::optional<Conflict> addNest(ArrayRef<Extent> shape, ArrayRef<int64_t> reduced,
                                  function_ref<LogicalResult(NestBuilder &)> build);

  KernelPlan &plan;
  function_ref<bool(Operation *)> inside;
  SizeAnalysis &sizes;
};

} // namespace

std::optional<Conflict> Planner::addNest(ArrayRef<Extent> shape, ArrayRef<int64_t> reduced,
                                         function_ref<LogicalResult(NestBuilder &)> build) {
  SmallVector<Axis> axes;
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (extent != 1)
      axes.push_back({extent, llvm::is_contained(reduced, axis)});
  // An empty reduction is one empty loop, and leaves no stride of 0 to mistake for a broadcast.
  if (llvm::any_of(axes, [](const Axis &axis) { return axis.extent == 0; })) {
    llvm::erase_if(axes, [](const Axis &axis) { return axis.isReduced; });
    axes.push_back({0, true});
  }
  for (AxisSet unrolled = 0;;) {
    NestBuilder builder(axes, plan, inside, sizes);
    builder.unrolled = unrolled;
    if (succeeded(build(builder))) {
      orderAxes(builder.nest, sizes);
      plan.nests.push_back(std::move(builder.nest));
      return std::nullopt;
    }
    if (std::exchange(unrolled, builder.unrolled) != builder.unrolled)
      continue;
    unrolled = 0;
    std::optional<AccessAlgebra::Split> split = builder.algebra.proposedSplit;
    if (!split || axes.size() >= maxAxes - 4)
      return builder.conflict;
    axes[split->axis].extent = split->inner;
    axes.insert(axes.begin() + split->axis, {split->outer, axes[split->axis].isReduced});
  }
}

std::optional<Conflict> Planner::addNest(ArrayRef<Root> allRoots) {
  auto roots = llvm::filter_to_vector<2>(
      allRoots, [&](const Root &root) { return sizes.getElementCount(root.value) != 0; });
  if (roots.empty())
    return std::nullopt;

  // The anchor is the op whose loops the nest adopts.
  Operation *anchor = nullptr;
  bool hasTranspose = false;
  llvm::SetVector<Value> values;
  for (const Root &root : roots)
    values.insert(root.value);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op || !inside(op) || !isa<RankedTensorType>(values[next].getType()) ||
        sizes.getElementCount(values[next]) == 0)
      continue;
    values.insert_range(op->getOperands());
    hasTranspose |= isa<TransposeOp>(op);
    if (!op->hasTrait<trait::Combining>())
      continue;
    if (anchor && !(isa<ReduceOp>(anchor) && isa<ReduceOp>(op)))
      return Conflict{op, "each needs a schedule of its own"};
    anchor = op;
  }

  Extents shape = sizes.getShape(anchor ? anchor->getOperand(0) : roots.front().value);
  SmallVector<int64_t> reduced;
  if (auto reduce = dyn_cast_or_null<ReduceOp>(anchor)) {
    llvm::append_range(reduced, reduce.getAxes());
  } else if (auto scan = dyn_cast_or_null<ScanOp>(anchor)) {
    reduced.push_back(scan.getAxis());
  } else if (anchor) {
    ContractionLoops loops = *ContractionLoops::get(anchor, sizes);
    shape = loops.kept;
    shape.append(loops.reduced);
    llvm::append_range(reduced, llvm::seq(std::ssize(loops.kept), std::ssize(shape)));
  }
  if (llvm::count_if(shape, [](const Extent &size) { return size != 1; }) > maxAxes - 4)
    return Conflict{roots.front().value.getDefiningOp(), "it has more than 56 axes"};
  return addNest(shape, reduced, [&](NestBuilder &builder) {
    return builder.addRoots(roots, anchor, hasTranspose);
  });
}

std::optional<Conflict> Planner::addResults(ValueRange results, Buffer::Kind kind) {
  SmallVector<Root> roots;
  for (auto [number, result] : llvm::enumerate(results))
    roots.push_back({result, plan.add({kind, getStorageType(result), sizes.getElementCount(result),
                                       nullptr, static_cast<unsigned>(number)})});
  Operation *last = results.size() == 1 ? results.front().getDefiningOp() : nullptr;
  if (!last || !inside(last))
    return addNest(roots);

  BufferId buffer = roots.front().buffer;
  if (auto scatter = dyn_cast<ScatterOp>(last)) {
    if (std::optional<Conflict> conflict = addNest(Root{scatter.getInput(), buffer}))
      return conflict;
    if (sizes.getElementCount(scatter.getUpdates()) == 0 || sizes.getElementCount(scatter) == 0)
      return std::nullopt;
    return addNest(sizes.getShape(scatter.getUpdates()), {0},
                   [&](NestBuilder &builder) { return builder.addScatter(scatter, buffer); });
  }
  if (auto sort = dyn_cast<ArgsortOp>(last); sort && sizes.getElementCount(sort) != 0)
    return addNest(sizes.getShape(sort.getInput()), sort.getAxis(),
                   [&](NestBuilder &builder) { return builder.addSort(sort, buffer); });
  auto concat = dyn_cast<ConcatOp>(last);
  if (!concat || isUnrolled(concat))
    return addNest(roots);
  Extent start = 0;
  for (Value part : concat.getInputs()) {
    if (std::optional<Conflict> conflict = addNest(Root{part, buffer, concat, start}))
      return conflict;
    start += sizes.getShape(part)[concat.getAxis()];
  }
  return std::nullopt;
}

static std::variant<KernelPlan, Conflict> checkPlan(KernelPlan plan, Operation *last) {
  for (const Nest &nest : plan.nests)
    if (hasContraction(nest) && llvm::count_if(nest.nodes, std::mem_fn(&Node::reduces)) > 1)
      return Conflict{last, "a matrix product would be computed more than once"};
  for (const Nest &nest : plan.nests)
    if (nest.storesByData() &&
        llvm::any_of(nest.nodes, [](const Node &node) { return node.reduces(); }))
      return Conflict{last, "each needs a schedule of its own"};
  return plan;
}

std::variant<KernelPlan, Conflict>
gk::planKernel(ValueRange results, function_ref<bool(Operation *)> inside, SizeAnalysis &sizes) {
  KernelPlan plan;
  if (auto conflict = Planner(plan, inside, sizes).addResults(results, Buffer::Kind::Output))
    return *conflict;
  return checkPlan(std::move(plan), results.empty() ? nullptr : results.front().getDefiningOp());
}

/// Whether the op's result passes through memory to others of its kernel.
static bool isLink(Operation *op) {
  return op->hasAttr(GkDialect::boundaryAttr) && mayBeInKernel(op) &&
         !llvm::all_of(op->getUsers(), llvm::IsaPred<YieldOp>);
}

std::variant<KernelPlan, Conflict> gk::planKernel(KernelOp kernel, SizeAnalysis &sizes) {
  KernelPlan plan;
  Operation *yield = kernel.getBody()->getTerminator();
  for (Operation &last : *kernel.getBody()) {
    if (&last != yield && !isLink(&last))
      continue;
    auto inside = [&](Operation *op) { return op == &last || !isLink(op); };
    Planner planner(plan, inside, sizes);
    BufferId buffer = plan.buffers.size();
    if (auto conflict = &last == yield
                            ? planner.addResults(last.getOperands(), Buffer::Kind::Output)
                            : planner.addResults(last.getResults(), Buffer::Kind::Temporary))
      return *conflict;
    if (&last != yield) {
      plan.buffers[buffer].value = last.getResult(0);
      plan.links.push_back(buffer);
    }
  }
  // From here on, only an input has a value.
  for (BufferId link : plan.links)
    plan.buffers[link].value = nullptr;
  return checkPlan(std::move(plan),
                   kernel.getNumResults() == 0 ? nullptr : yield->getOperand(0).getDefiningOp());
}

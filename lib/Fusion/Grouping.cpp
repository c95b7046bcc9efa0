// Grouping runs in two phases. First each elementwise op joins the group of its users, which is
// always a gain. Then groups merge with their producers and siblings where the cost model agrees.

#include "Grouping.h"

#include "Describe.h"
#include "Dialect/Fallback.h"
#include "GroupGraph.h"
#include "Nest/ContractionLoops.h"
#include "Nest/CostModel.h"
#include "Nest/Planner.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "gk-fuse"

using namespace mlir;
using namespace gk;

/// Bounds the work of one merge, which keeps grouping near-linear, and the size of one loop body.
constexpr size_t maxGroupOps = 256;
/// How many of a value's other readers a group tries to merge with.
constexpr size_t maxSiblings = 8;
constexpr StringRef markedBoundary = "it is marked gk.boundary";

static bool isFusible(Operation *op) {
  if (!mayBeInKernel(op))
    return false;
  auto isComplex = [](Type type) { return isa<ComplexType>(getElementTypeOrSelf(type)); };
  if (!isAlias(op) && (llvm::any_of(op->getOperandTypes(), isComplex) ||
                       llvm::any_of(op->getResultTypes(), isComplex)))
    return false;
  auto constant = dyn_cast<ConstantOp>(op);
  return !constant || isa<SplatElementsAttr>(constant.getValue());
}

/// Ops that cost nothing, so that each kernel that reads one gets a copy of it.
static bool isFree(Operation *op) {
  // Several layers may read the same bytes, and each must see that they are bytes.
  bool widensBytes = widensFactor(op) && getElementTypeOrSelf(op->getOperand(0)).isInteger(8) &&
                     getElementTypeOrSelf(op->getResult(0)).isInteger(32);
  return isView(op) || op->hasTrait<trait::Source>() || widensBytes;
}

/// Whether it gives the bytes of a quantised tensor, which are the cheapest thing to store.
static bool quantizes(Operation *op) {
  return isa<CastOp>(op) && getElementTypeOrSelf(op->getOperand(0)).isFloat() &&
         getElementTypeOrSelf(op->getResult(0)).isInteger(8);
}

static bool isFallback(Operation *op) { return op->hasAttr(GkDialect::fallbackAttr); }
static bool isBoundary(Operation *op) { return op->hasAttr(GkDialect::boundaryAttr); }

namespace {

struct Group {
  bool isKernel;
  SmallVector<Operation *> ops; ///< Those that it owns, without the free ones that it copies.
  llvm::SetVector<Value> reads;
  double cycles = 0;
};

class Grouper {
public:
  Grouper(Block &block, FunctionSizes &sizes) : block(block), sizes(sizes) {}

  LogicalResult formGroups(bool fuse);
  void connectGroups();
  void mergeGroups();
  std::vector<Step> takeSteps(bool fuse);

private:
  const Phase *getPhase(GroupId group) const { return &sizes.phases.of(groups[group].ops.front()); }
  SizeAnalysis &getSizes(GroupId group) { return sizes.in(*getPhase(group)); }
  void addGroup(Operation *op);
  void needInMemory(Value value);
  std::optional<GroupId> findSoleUserGroup(Value value) const;
  LogicalResult makePlannable(GroupId group);
  bool isInside(Operation *op, ArrayRef<GroupId> pair) const;
  llvm::SetVector<Operation *> collectOps(ArrayRef<GroupId> pair) const;
  llvm::SetVector<Value> findReads(GroupId group) const;
  SmallVector<Value> findResults(ArrayRef<GroupId> pair) const;
  std::optional<GroupId> findOwner(Value value) const;
  FailureOr<double> weighMerge(GroupId first, GroupId second, StringRef &reason);
  bool tryMerge(GroupId kept, GroupId absorbed);
  void growGroup(GroupId group);

  Block &block;
  FunctionSizes &sizes;
  std::vector<Group> groups;
  DenseMap<Operation *, GroupId> owners;
  /// Free ops that are read from memory rather than copied.
  DenseSet<Operation *> materialized;
  DenseMap<Value, GroupGraph::Groups> readers;
  /// Why the last merge with the group that makes the value failed.
  DenseMap<Value, StringRef> refusals;
  GroupGraph graph{0};
};

} // namespace

static std::string describe(const Group &group) {
  Operation *last = group.ops.front();
  return llvm::formatv("{0} at {1} ({2} ops, {3:f0} cycles)", last->getName(),
                       describeLocation(last->getLoc()), group.ops.size(), group.cycles);
}

std::optional<GroupId> Grouper::findOwner(Value value) const {
  auto owner = owners.find(value.getDefiningOp());
  return owner == owners.end() ? std::nullopt : std::optional(owner->second);
}

void Grouper::addGroup(Operation *op) {
  if (!owners.try_emplace(op, groups.size()).second)
    return;
  bool isKernel = isFusible(op) && (!isAlias(op) || isFallback(op));
  groups.push_back({isKernel, {op}});
  if (isKernel)
    return;
  llvm::SetVector<Value> reads(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), reads);
  groups.back().reads = reads;
  for (Value value : reads)
    needInMemory(value);
}

void Grouper::needInMemory(Value value) {
  Operation *op = value.getDefiningOp();
  if (op && op->getBlock() == &block && isFusible(op))
    addGroup(op);
}

bool Grouper::isInside(Operation *op, ArrayRef<GroupId> pair) const {
  auto owner = owners.find(op);
  if (owner != owners.end() && llvm::is_contained(pair, owner->second))
    return true;
  return isFree(op) && op->getBlock() == &block && !materialized.contains(op) && isFusible(op);
}

/// The one kernel whose ops read `value`, each element once and in order.
std::optional<GroupId> Grouper::findSoleUserGroup(Value value) const {
  std::optional<GroupId> sole;
  SmallVector<Value> aliases{value};
  while (!aliases.empty())
    for (Operation *user : aliases.pop_back_val().getUsers()) {
      if (isAlias(user) && !owners.contains(user)) {
        aliases.push_back(user->getResult(0));
        continue;
      }
      auto owner = owners.find(user);
      if (!readsInOrder(user) || isFallback(user) || owner == owners.end() ||
          !groups[owner->second].isKernel || sole.value_or(owner->second) != owner->second)
        return std::nullopt;
      sole = owner->second;
    }
  return sole;
}

/// Sends views to memory until the group has a nest.
LogicalResult Grouper::makePlannable(GroupId group) {
  while (true) {
    auto inside = [&](Operation *op) { return isInside(op, group); };
    auto planned = planKernel(groups[group].ops.front()->getResults(), inside, getSizes(group));
    if (auto *plan = std::get_if<KernelPlan>(&planned)) {
      groups[group].cycles = estimateCycles(*plan, getSizes(group));
      return success();
    }
    auto [op, reason] = std::get<Conflict>(planned);
    if (!isFree(op) || op == groups[group].ops.front() || !materialized.insert(op).second)
      return op->emitOpError("has no loop nest: ") << reason;
    LDBG() << op->getName() << " at " << describeLocation(op->getLoc())
           << " goes to memory: " << reason;
    refusals[op->getResult(0)] = reason;
    addGroup(op);
  }
}

LogicalResult Grouper::formGroups(bool fuse) {
  for (Operation &op : llvm::reverse(block)) {
    auto isUsedElsewhere = [&](Operation *user) { return user->getBlock() != &block; };
    if (!isFusible(&op) || llvm::any_of(op.getUsers(), isUsedElsewhere))
      addGroup(&op);
    if (isFallback(&op) || isBoundary(&op)) {
      materialized.insert(&op);
      addGroup(&op);
    }
    if (owners.contains(&op) || isFree(&op))
      continue;
    std::optional<GroupId> user = fuse && op.hasTrait<Elementwise>() && !quantizes(&op)
                                      ? findSoleUserGroup(op.getResult(0))
                                      : std::nullopt;
    if (user && groups[*user].ops.size() < maxGroupOps &&
        getPhase(*user) == &sizes.phases.of(&op)) {
      owners[&op] = *user;
      groups[*user].ops.push_back(&op);
    } else {
      addGroup(&op);
    }
  }
  for (GroupId group = 0; group < groups.size(); ++group)
    if (groups[group].isKernel && failed(makePlannable(group)))
      return failure();
  return success();
}

llvm::SetVector<Operation *> Grouper::collectOps(ArrayRef<GroupId> pair) const {
  llvm::SetVector<Operation *> ops;
  for (GroupId group : pair)
    ops.insert_range(groups[group].ops);
  for (size_t next = 0; next < ops.size(); ++next)
    for (Value operand : ops[next]->getOperands())
      if (Operation *producer = operand.getDefiningOp(); producer && isInside(producer, pair))
        ops.insert(producer);
  return ops;
}

llvm::SetVector<Value> Grouper::findReads(GroupId group) const {
  llvm::SetVector<Operation *> ops = collectOps(group);
  llvm::SetVector<Value> reads;
  for (Operation *op : ops)
    for (Value operand : op->getOperands())
      if (!ops.contains(operand.getDefiningOp()))
        reads.insert(operand);
  return reads;
}

void Grouper::connectGroups() {
  // A group's first op is its last in the block, so their order is a topological one.
  llvm::sort(groups, [](const Group &lhs, const Group &rhs) {
    return lhs.ops.front()->isBeforeInBlock(rhs.ops.front());
  });
  for (auto [id, group] : llvm::enumerate(groups))
    for (Operation *op : group.ops)
      owners[op] = id;

  graph = GroupGraph(groups.size());
  std::optional<GroupId> lastEffect;
  for (auto [id, group] : llvm::enumerate(groups)) {
    if (group.isKernel)
      group.reads = findReads(id);
    for (Value value : group.reads) {
      readers[value].insert(id);
      if (std::optional<GroupId> owner = findOwner(value))
        graph.addEdge(*owner, id);
    }
    if (!isMemoryEffectFree(group.ops.front()))
      graph.addEdge(std::exchange(lastEffect, id).value_or(id), id);
  }
  for (auto [id, group] : llvm::enumerate(groups))
    for (Operation *op : group.ops)
      for (Operation *user : op->getUsers())
        if (!block.findAncestorOpInBlock(*user))
          readers[op->getResult(0)].insert(groups.size() - 1); // A later block: the terminator.
}

SmallVector<Value> Grouper::findResults(ArrayRef<GroupId> pair) const {
  SmallVector<Value> results;
  for (GroupId group : pair)
    for (Operation *op : groups[group].ops) {
      auto found = readers.find(op->getResult(0));
      if (found != readers.end() && llvm::any_of(found->second, [&](GroupId reader) {
            return !llvm::is_contained(pair, reader);
          }))
        results.push_back(op->getResult(0));
    }
  llvm::sort(results, [](Value lhs, Value rhs) {
    return lhs.getDefiningOp()->isBeforeInBlock(rhs.getDefiningOp());
  });
  return results;
}

/// The cost of the two groups as one kernel, if that is possible and no worse than two.
FailureOr<double> Grouper::weighMerge(GroupId first, GroupId second, StringRef &reason) {
  auto refuse = [&](StringRef why) {
    reason = why;
    return failure();
  };
  std::array pair{first, second};
  size_t opCount = 0;
  for (GroupId group : pair) {
    if (isFallback(groups[group].ops.front()))
      return refuse("a fallback op runs alone");
    for (Value value : groups[group].reads)
      if (llvm::is_contained(pair, findOwner(value)) && isBoundary(value.getDefiningOp()))
        return refuse(markedBoundary);
    opCount += std::max(groups[group].ops.size(), groups[group].reads.size());
  }
  if (isForFallback(groups[first].ops.front()) != isForFallback(groups[second].ops.front()))
    return refuse("a fallback op runs alone");
  if (getPhase(first) != getPhase(second))
    return refuse("one waits for a size that is computed");
  if (opCount > maxGroupOps)
    return refuse("the kernel would grow too large");
  if (!graph.canMerge(first, second))
    return refuse("another step must run between the two");

  auto inside = [&](Operation *op) { return isInside(op, pair); };
  auto planned = planKernel(findResults(pair), inside, getSizes(first));
  if (auto *conflict = std::get_if<Conflict>(&planned))
    return refuse(conflict->reason);
  double cycles = estimateCycles(std::get<KernelPlan>(planned), getSizes(first));
  // Within the model's error, fewer kernels win: they compile faster and synchronise less.
  if (cycles > 1.03 * (groups[first].cycles + groups[second].cycles))
    return refuse("recomputing it or reading it out of order would cost more than storing it");
  return cycles;
}

bool Grouper::tryMerge(GroupId kept, GroupId absorbed) {
  StringRef reason;
  FailureOr<double> cycles = weighMerge(kept, absorbed, reason);
  LDBG() << describe(groups[kept]) << " and " << describe(groups[absorbed])
         << (succeeded(cycles) ? " merge" : " stay apart: ") << reason;
  if (failed(cycles)) {
    for (Value value : groups[kept].reads)
      if (findOwner(value) == absorbed)
        refusals[value] = reason;
    return false;
  }
  graph.merge(kept, absorbed);
  for (GroupId group : {kept, absorbed})
    for (Value value : std::exchange(groups[group].reads, {}))
      readers[value].remove(group);
  for (Operation *op : std::exchange(groups[absorbed].ops, {})) {
    owners[op] = kept;
    groups[kept].ops.push_back(op);
  }
  groups[absorbed].isKernel = false;
  groups[kept].cycles = *cycles;
  groups[kept].reads = findReads(kept);
  for (Value value : groups[kept].reads)
    readers[value].insert(kept);
  return true;
}

void Grouper::growGroup(GroupId group) {
  DenseSet<GroupId> tried{group};
  // The latest producer first: a path from an earlier one may lead through it.
  auto findCandidate = [&] {
    std::optional<GroupId> latest;
    auto consider = [&](GroupId other) {
      if (groups[other].isKernel && !tried.contains(other) &&
          (!latest || graph.getPosition(other) > graph.getPosition(*latest)))
        latest = other;
    };
    llvm::for_each(graph.getProducers(group), consider);
    return latest;
  };
  while (std::optional<GroupId> producer = findCandidate()) {
    tried.insert(*producer);
    tryMerge(group, *producer);
  }
}

void Grouper::mergeGroups() {
  auto growAll = [&] {
    for (GroupId group = groups.size(); group-- > 0;)
      if (groups[group].isKernel)
        growGroup(group);
  };
  // Each layer takes its own requantisation, before a sum of two layers takes both.
  for (GroupId group = 0; group < groups.size(); ++group)
    if (groups[group].isKernel && quantizes(groups[group].ops.front()))
      growGroup(group);
  growAll();

  // Kernels that read the same tensor share the read. A small one saves nothing.
  for (GroupId group = groups.size(); group-- > 0;)
    for (Value value : llvm::to_vector(groups[group].reads)) {
      if (!groups[group].isKernel || value.getType().isIndex() ||
          getSizes(group).getElementCount(value) == 1)
        continue;
      for (GroupId sibling : llvm::to_vector(readers[value].getArrayRef().take_back(maxSiblings)))
        if (sibling < group && groups[sibling].isKernel)
          tryMerge(group, sibling);
    }
  // A merge that an intermediate result blocked may be possible now.
  growAll();
}

std::vector<Step> Grouper::takeSteps(bool fuse) {
  auto order = llvm::to_vector(llvm::seq<GroupId>(groups.size()));
  llvm::sort(order, [&](GroupId lhs, GroupId rhs) {
    return graph.getPosition(lhs) < graph.getPosition(rhs);
  });
  std::vector<Step> steps;
  for (GroupId id : order) {
    Group &group = groups[id];
    if (!group.isKernel) {
      if (!group.ops.empty())
        steps.push_back({false, group.ops});
      continue;
    }
    Step step{true, llvm::to_vector(collectOps(id)), {}, findResults(id)};
    llvm::sort(step.ops, [](Operation *lhs, Operation *rhs) { return lhs->isBeforeInBlock(rhs); });
    for (Operation *op : step.ops)
      for (Value operand : op->getOperands())
        if (group.reads.remove(operand))
          step.operands.push_back(operand);
    for (Value operand : step.operands) {
      std::optional<GroupId> owner = findOwner(operand);
      bool isComputed = owner && groups[*owner].isKernel;
      StringRef reason = isComputed && !fuse ? "fusion is off" : refusals.lookup(operand);
      step.boundaries.push_back(owner && isBoundary(operand.getDefiningOp()) ? markedBoundary
                                                                             : reason);
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

FailureOr<std::vector<Step>> gk::groupOps(Block &block, FunctionSizes &sizes, bool fuse) {
  Grouper grouper(block, sizes);
  if (failed(grouper.formGroups(fuse)))
    return failure();
  grouper.connectGroups();
  if (fuse)
    grouper.mergeGroups();
  return grouper.takeSteps(fuse);
}

#undef DEBUG_TYPE

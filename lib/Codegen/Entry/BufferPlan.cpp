// Kernels write straight into results, and into arguments where no later read would see it and no
// later check could fail.

#include "BufferPlan.h"

#include "Nest/NestBuilder.h"
#include "Schedule/Schedule.h"
#include "Schedule/Sweeps.h"

using namespace mlir;
using namespace gk;

namespace {

class BufferPlanner {
public:
  BufferPlanner(func::FuncOp function, const Setting &setting)
      : function(function), setting(setting), sizes(setting.sizes) {}

  LogicalResult addKernels();
  void placeResults();
  void addTemporaries();
  void shareWorkspace();

  BufferPlan result;

private:
  StorageId add(const Storage &storage) {
    result.storage.push_back(storage);
    return result.storage.size() - 1;
  }
  StorageId addFor(Value tensor, Storage::Kind kind, unsigned number = 0) {
    return add(
        {kind, number, sizes.getElementCount(tensor) * getElementBytes(getStorageType(tensor))});
  }
  LogicalResult addKernel(KernelOp kernel);
  void addCopy(Value tensor, StorageId from, StorageId to);
  bool tryInPlace(StorageId written, StorageId argument);

  func::FuncOp function;
  const Setting &setting;
  SizeAnalysis &sizes;
};

} // namespace

LogicalResult BufferPlanner::addKernel(KernelOp kernel) {
  FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, setting.machine, sizes);
  if (failed(scheduled))
    return failure();
  for (Value value : kernel.getResults())
    result.values[value] = addFor(value, Storage::Kind::Workspace);

  Launch &launch = result.launches.emplace_back();
  launch.op = kernel;
  launch.plan = std::move(scheduled->plan);
  launch.steps = std::move(scheduled->steps);
  for (Buffer &buffer : launch.plan.buffers) {
    if (buffer.kind == Buffer::Kind::Temporary)
      break;
    Value value = buffer.value ? kernel.getOperand(cast<BlockArgument>(buffer.value).getArgNumber())
                               : kernel.getResult(buffer.result);
    launch.storage.push_back(result.values.at(value));
  }
  return success();
}

LogicalResult BufferPlanner::addKernels() {
  for (BlockArgument argument : function.getArguments())
    result.values[argument] = addFor(argument, Storage::Kind::Argument, argument.getArgNumber());
  DenseMap<StorageId, size_t> launchesUntilWritten;
  for (Operation &op : function.front()) {
    if (auto kernel = dyn_cast<KernelOp>(op)) {
      if (failed(addKernel(kernel)))
        return failure();
      for (Value value : kernel.getResults())
        launchesUntilWritten[result.values.at(value)] = result.launches.size();
    }
    if (auto check = dyn_cast<CheckIndexOp>(op))
      result.checks.push_back(
          {check, launchesUntilWritten.lookup(result.values.at(check.getIndices()))});
    if (auto constant = dyn_cast<ConstantOp>(op))
      result.values[constant] = add({.kind = Storage::Kind::Constant, .data = constant.getValue()});
    if (sharesOperandMemory(&op))
      result.values.try_emplace(op.getResult(0), result.values.lookup(op.getOperand(0)));
  }
  llvm::sort(result.checks, [](IndexCheck a, IndexCheck b) {
    return a.launchesBefore != b.launchesBefore ? a.launchesBefore < b.launchesBefore
                                                : a.op->isBeforeInBlock(b.op);
  });
  return success();
}

void BufferPlanner::addCopy(Value tensor, StorageId from, StorageId to) {
  Extent count = sizes.getElementCount(tensor);
  if (count == 0)
    return;
  Launch &launch = result.launches.emplace_back();
  BufferId source = launch.plan.add({Buffer::Kind::Input, getStorageType(tensor), count});
  BufferId target = launch.plan.add({Buffer::Kind::Output, getStorageType(tensor), count});
  launch.plan.nests.push_back(makeCopy(launch.plan, source, target));
  launch.steps = chooseSchedule(launch.plan, setting.machine, sizes).steps;
  launch.storage = {from, to};
}

/// Whether each point of the kernel reads only the element that it then overwrites. The updates
/// of a scatter may follow, if they come from elsewhere.
static bool readsWhatItWrites(const Launch &launch, BufferId output, StorageId argument) {
  auto readsArgument = [&](const Node &node) {
    return node.readsMemory() && launch.storage[node.buffer] == argument;
  };
  for (const Nest &later : llvm::drop_begin(launch.plan.nests))
    if (!later.scatter || llvm::any_of(later.nodes, readsArgument))
      return false;
  const Nest &nest = launch.plan.nests.front();
  const Store &store =
      *llvm::find_if(nest.stores, [&](const Store &s) { return s.buffer == output; });
  if (nest.scatter)
    return false;
  if (nest.find(Node::Kind::Reduce) && (nest.isKept(store) || planSweeps(nest).size() > 1))
    return false;
  return llvm::all_of(nest.nodes, [&](const Node &node) {
    return !readsArgument(node) || (node.kind == Node::Kind::Load && node.index == store.index);
  });
}

bool BufferPlanner::tryInPlace(StorageId written, StorageId argument) {
  auto uses = [](StorageId id) {
    return [id](const Launch &l) { return llvm::is_contained(l.storage, id); };
  };
  auto writer = llvm::find_if(result.launches, uses(written));
  if (result.storage[written].kind != Storage::Kind::Workspace ||
      result.storage[written].bytes == 0 ||
      std::any_of(std::next(writer), result.launches.end(), uses(argument)))
    return false;
  if (!result.checks.empty() &&
      std::cmp_less(writer - result.launches.begin(), result.checks.back().launchesBefore))
    return false;
  BufferId output = llvm::find(writer->storage, written) - writer->storage.begin();
  if (uses(argument)(*writer)) {
    if (!readsWhatItWrites(*writer, output, argument))
      return false;
    writer->plan.buffers[output].isInPlace = true;
    // A scatter starts with a copy of its target, which would be onto itself.
    if (std::vector<Nest> &nests = writer->plan.nests;
        nests.size() > 1 && nests.front().nodes.size() == 1 &&
        nests.front().nodes.front().readsMemory() &&
        writer->storage[nests.front().nodes.front().buffer] == argument) {
      nests.erase(nests.begin());
      llvm::erase_if(writer->steps, [](const auto &step) { return step->origin == 0; });
    }
  }
  result.storage[written] = result.storage[argument];
  return true;
}

void BufferPlanner::placeResults() {
  struct Overwrite {
    Value tensor;
    StorageId from, argument;
  };
  SmallVector<Overwrite> overwrites;
  for (OpOperand &returned : function.front().getTerminator()->getOpOperands()) {
    Value tensor = returned.get();
    unsigned number = returned.getOperandNumber();
    StorageId from = result.values.at(tensor);
    if (auto target =
            function.getResultAttrOfType<IntegerAttr>(number, GkDialect::overwritesAttr)) {
      if (StorageId argument = result.values.at(function.getArgument(target.getInt()));
          argument != from)
        overwrites.push_back({tensor, from, argument});
    } else if (result.storage[from].kind == Storage::Kind::Workspace) {
      result.storage[from] = {Storage::Kind::Result, number};
    } else {
      addCopy(tensor, from, addFor(tensor, Storage::Kind::Result, number));
    }
  }
  // As in a swap, the source may be an argument that is overwritten too.
  for (Overwrite &overwrite : overwrites)
    if (llvm::any_of(overwrites,
                     [&](const Overwrite &other) { return other.argument == overwrite.from; })) {
      StorageId saved = addFor(overwrite.tensor, Storage::Kind::Workspace);
      addCopy(overwrite.tensor, std::exchange(overwrite.from, saved), saved);
    }
  llvm::erase_if(overwrites, [&](const Overwrite &o) { return tryInPlace(o.from, o.argument); });
  for (const Overwrite &overwrite : overwrites)
    addCopy(overwrite.tensor, overwrite.from, overwrite.argument);
}

void BufferPlanner::addTemporaries() {
  for (Launch &launch : result.launches)
    for (const Buffer &added : llvm::drop_begin(launch.plan.buffers, launch.storage.size()))
      launch.storage.push_back(add({.kind = Storage::Kind::Workspace,
                                    .bytes = added.size * getElementBytes(added.element)}));
}

void BufferPlanner::shareWorkspace() {
  DenseMap<StorageId, const Launch *> lastUsers;
  for (const Launch &launch : result.launches)
    for (StorageId id : launch.storage)
      lastUsers[id] = &launch;

  // The slot that was freed last is the likeliest to be in cache.
  SmallVector<unsigned> free;
  auto takeSlot = [&](const Extent &bytes) -> unsigned {
    auto take = [&](auto fits) -> std::optional<unsigned> {
      auto found = llvm::find_if(llvm::reverse(free),
                                 [&](unsigned slot) { return fits(result.slots[slot]); });
      if (found == free.rend())
        return std::nullopt;
      unsigned slot = *found;
      free.erase(std::prev(found.base()));
      return slot;
    };
    if (auto slot = take([&](const Extent &size) {
          return (size - bytes).isKnownNonNegative() && (bytes * 8 - size).isKnownNonNegative();
        }))
      return *slot;
    if (auto slot = take([&](const Extent &size) { return (bytes - size).isKnownNonNegative(); })) {
      result.slots[*slot] = bytes;
      return *slot;
    }
    result.slots.push_back(bytes);
    return result.slots.size() - 1;
  };
  DenseSet<StorageId> placed;
  for (const Launch &launch : result.launches) {
    for (StorageId id : launch.storage)
      if (result.storage[id].kind == Storage::Kind::Workspace && placed.insert(id).second)
        result.storage[id].number = takeSlot(result.storage[id].bytes);
    for (StorageId id : launch.storage)
      if (result.storage[id].kind == Storage::Kind::Workspace && lastUsers.lookup(id) == &launch &&
          lastUsers.erase(id))
        free.push_back(result.storage[id].number);
  }
}

FailureOr<BufferPlan> BufferPlan::create(func::FuncOp function, const Setting &setting) {
  BufferPlanner planner(function, setting);
  if (failed(planner.addKernels()))
    return failure();
  planner.placeResults();
  planner.addTemporaries();
  planner.shareWorkspace();
  return std::move(planner.result);
}

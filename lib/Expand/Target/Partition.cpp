// Puts a block's ops in the order of their turns, and outlines the target's turns.

#include "Partition.h"

#include "Dialect/Sizes.h"
#include "Turns.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace gk;

namespace {

/// Names the tensors that cross: as the function does, or else after the op that makes them.
class TensorNames {
public:
  explicit TensorNames(func::FuncOp function) {
    for (BlockArgument argument : function.getArguments()) {
      unsigned index = argument.getArgNumber();
      auto given = function.getArgAttrOfType<StringAttr>(index, GkDialect::nameAttr);
      add(argument, given ? given.str() : "arg" + std::to_string(index));
    }
    for (auto [index, result] : llvm::enumerate(function.front().back().getOperands())) {
      auto given = function.getResultAttrOfType<StringAttr>(index, GkDialect::nameAttr);
      add(result, given ? given.str() : "result" + std::to_string(index));
    }
  }

  DictionaryAttr describe(Value value) {
    if (!names.contains(value)) {
      auto source = value.getLoc()->findInstanceOf<NameLoc>();
      add(value, source ? source.getName().str() : "t");
    }
    mlir::Builder build(value.getContext());
    return build.getDictionaryAttr(
        NamedAttribute(GkDialect::nameAttr, build.getStringAttr(names[value])));
  }

  void passOn(Value from, Value to) {
    std::string name = names.at(from);
    names.erase(from);
    names[to] = name;
  }

private:
  void add(Value value, const std::string &wish) {
    std::string name = wish;
    while (!taken.insert(name).second)
      name = wish + "." + std::to_string(++repeats[wish]);
    names.try_emplace(value, name);
  }

  DenseMap<Value, std::string> names;
  llvm::StringSet<> taken;
  llvm::StringMap<int64_t> repeats;
};

/// Which dynamic sizes are equal. An op may be legal only because they are, as when it broadcasts
/// an operand itself, and a part could not tell that from its arguments.
class EqualSizes {
public:
  explicit EqualSizes(func::FuncOp function) {
    function.walk([&](Block *block) {
      for (Value argument : block->getArguments())
        learn(argument);
      for (Operation &op : *block)
        for (Value result : op.getResults())
          learn(result);
    });
    function.walk([&](SameSizeOp same) {
      for (Value operand : same->getOperands())
        classes.join(identify(same), identify(operand));
    });
  }

  void passOn(Value from, Value to) {
    for (int64_t axis : listDynamicAxes(from)) {
      unsigned same = identify(from, axis);
      numbers[{to, axis}] = same;
    }
  }

  /// `copy`, which stands for `size` in a part, checked against each input that has that size.
  Value tie(OpBuilder &build, Value size, Value copy, ArrayRef<Value> inputs) {
    SizeSource own = findSizeSource(copy);
    unsigned wanted = classes.findLeader(identify(size));
    for (auto [input, argument] : llvm::zip_equal(inputs, build.getBlock()->getArguments()))
      for (int64_t axis : listDynamicAxes(input))
        if (classes.findLeader(identify(input, axis)) == wanted &&
            own != SizeSource{argument, axis}) {
          Value other = DimOp::create(build, size.getLoc(), size.getType(), argument, axis);
          copy =
              SameSizeOp::create(build, size.getLoc(), size.getType(), copy, other, StringAttr());
        }
    return copy;
  }

private:
  static Shape listDynamicAxes(Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return llvm::filter_to_vector(llvm::seq(type ? type.getRank() : 0),
                                  [&](int64_t axis) { return type.isDynamicDim(axis); });
  }

  /// For a size, or an axis of a tensor.
  unsigned identify(Value value, int64_t axis = 0) {
    unsigned number = numbers.try_emplace({value, axis}, numbers.size()).first->second;
    classes.grow(number + 1);
    return number;
  }

  void learn(Value value) {
    auto unite = [&](int64_t axis, SizeSource source) {
      if (source.value)
        classes.join(identify(value, axis), identify(source.value, source.number));
    };
    if (value.getType().isIndex())
      unite(0, findSizeSource(value));
    for (int64_t axis : listDynamicAxes(value))
      unite(axis, findSizeSource(value, axis));
  }

  DenseMap<std::pair<Value, int64_t>, unsigned> numbers;
  llvm::IntEqClasses classes;
};

/// One turn, with its copies of the ops that are in none.
struct Share {
  SmallVector<Operation *> ops;
  /// What they read from other turns.
  SetVector<Value> inputs;
};

class Outliner {
public:
  Outliner(func::FuncOp host, SymbolTable &symbols)
      : host(host), symbols(symbols), names(host), sizes(host) {
    host.walk([&](Operation *op) { places.try_emplace(op, places.size()); });
  }

  void partitionBlock(Block &block, const DenseSet<Operation *> &copiedOutside = {}) {
    Turns turns = planTurns(block, copiedOutside);
    SmallVector<Share> shares;
    DenseSet<Value> crossing;
    for (ArrayRef<Operation *> ops : turns.ops)
      crossing.insert_range(shares.emplace_back(gatherShare(ops, turns.copied)).inputs);

    // What the host runs goes to the end of the block, turn by turn, and the rest is left over.
    SmallVector<Operation *> hostOps;
    DenseSet<Operation *> kept;
    for (auto [turn, share] : llvm::enumerate(shares)) {
      if (turn % 2 == 1 && !share.ops.empty())
        share.ops = {outline(share, turns.copied, crossing)};
      for (Operation *op : share.ops)
        if (op->getBlock() == &block && kept.insert(op).second)
          hostOps.push_back(op);
    }
    for (Operation *op : hostOps)
      op->moveBefore(&block, block.end());
    while (!kept.contains(&block.front())) {
      block.front().dropAllUses();
      block.front().erase();
    }
    called.clear();
    partitionBodies(block, turns.copied);
  }

private:
  void partitionBodies(Block &block, const DenseSet<Operation *> &copied) {
    for (auto op : block.getOps<RegionBranchOpInterface>())
      for (Region &region : op->getRegions())
        if (region.hasOneBlock() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>())
          partitionBlock(region.front(), copied);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (copied.contains(&op) && isOpTriviallyDead(&op))
        op.erase();
  }

  Share gatherShare(ArrayRef<Operation *> ops, const DenseSet<Operation *> &copied) const {
    SetVector<Operation *> members(ops.begin(), ops.end());
    for (size_t next = 0; next < members.size(); ++next)
      for (Value read : listReads(members[next]))
        if (copied.contains(read.getDefiningOp()))
          members.insert(read.getDefiningOp());
    Share share{.ops = llvm::to_vector(members)};
    llvm::sort(share.ops, [&](Operation *a, Operation *b) { return places.at(a) < places.at(b); });
    for (Operation *op : share.ops)
      for (Value read : listReads(op))
        if (!members.contains(read.getDefiningOp()))
          share.inputs.insert(read);
    return share;
  }

  /// Returns the call, whose results take the place of the ops'.
  Operation *outline(const Share &share, const DenseSet<Operation *> &copied,
                     const DenseSet<Value> &crossing) {
    SmallVector<Value> outputs;
    Operation *last = nullptr;
    for (Operation *op : share.ops)
      if (!copied.contains(op))
        llvm::copy_if((last = op)->getResults(), std::back_inserter(outputs),
                      [&](Value result) { return crossing.contains(result); });
    // The ops already read the results of earlier calls.
    SmallVector<Value> inputs = llvm::map_to_vector(
        share.inputs, [&](Value input) { return called.lookupOrDefault(input); });

    OpBuilder build(host.getContext());
    auto part = func::FuncOp::create(
        host.getLoc(), (host.getName() + "_part" + Twine(partCount++)).str(),
        build.getFunctionType(ValueRange(inputs).getTypes(), ValueRange(outputs).getTypes()));
    part.setPrivate();
    part->setAttr(partAttr, build.getUnitAttr());
    auto describe = [&](Value value) { return names.describe(value); };
    part.setAllArgAttrs(llvm::map_to_vector(inputs, describe));
    part.setAllResultAttrs(llvm::map_to_vector(outputs, describe));
    symbols.insert(part);

    build.setInsertionPointToStart(part.addEntryBlock());
    IRMapping inside;
    inside.map(inputs, part.getArguments());
    for (Operation *op : share.ops) {
      build.clone(*op, inside);
      for (Value result : op->getResults())
        if (result.getType().isIndex())
          inside.map(result, sizes.tie(build, result, inside.lookup(result), inputs));
    }
    func::ReturnOp::create(build, host.getLoc(), llvm::map_to_vector(outputs, [&](Value output) {
                             return inside.lookup(output);
                           }));

    build.setInsertionPoint(last);
    auto call = func::CallOp::create(build, host.getLoc(), part, inputs);
    for (auto [output, result] : llvm::zip_equal(outputs, call.getResults())) {
      output.replaceAllUsesWith(result);
      called.map(output, result);
      names.passOn(output, result);
      sizes.passOn(output, result);
    }
    return call;
  }

  func::FuncOp host;
  SymbolTable &symbols;
  TensorNames names;
  EqualSizes sizes;
  /// The order of the ops before any moved.
  DenseMap<Operation *, size_t> places;
  /// From a tensor that a part makes to the result of its call.
  IRMapping called;
  int64_t partCount = 0;
};

} // namespace

LogicalResult gk::partition(ModuleOp module) {
  SymbolTable symbols(module);
  for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (function.isExternal() || function->hasAttr(partAttr))
      continue;
    if (!function.getBody().hasOneBlock())
      return function.emitError("cannot partition a function of several blocks");
    Outliner(function, symbols).partitionBlock(function.front());
  }
  return success();
}

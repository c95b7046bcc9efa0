// Picks the function to compile, and makes it stand alone.

#include "Compile/Steps.h"
#include "Dialect/Limits.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gk;

/// Nested calls can double a graph at each level.
constexpr int64_t maxInlinedOps = 1'000'000;

static FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> functions;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      functions.push_back(function);
  if (functions.empty())
    return emitError(module.getLoc(), "the file defines no function");
  auto isPublic = [](func::FuncOp function) { return function.isPublic(); };
  if (name.empty() && functions.size() == 1)
    return functions.front();
  if (name.empty() && llvm::count_if(functions, isPublic) == 1)
    return *llvm::find_if(functions, isPublic);

  SmallVector<StringRef> names;
  for (func::FuncOp function : functions) {
    if (function.getName() == (name.empty() ? "main" : name))
      return function;
    names.push_back(function.getName());
  }
  return emitError(module.getLoc()) << (name.empty() ? "there are several functions"
                                                     : "there is no function '" + name.str() + "'")
                                    << ": choose the entry among " << llvm::join(names, ", ");
}

namespace {
/// Measures what inlining would make, visiting each function once.
class CallChecker {
public:
  explicit CallChecker(const SymbolTable &symbols) : symbols(symbols) {}

  /// The ops that a function's calls add to it, and how deeply they nest.
  struct Growth {
    int64_t ops = 0;
    int levels = 0;
  };

  /// `depth` is how many calls the function lies within.
  FailureOr<Growth> measure(func::FuncOp function, int depth) {
    if (auto found = known.find(function); found != known.end())
      return found->second;
    active.insert(function);
    Growth growth;
    WalkResult walk = function.walk(
        [&](func::CallOp call) -> WalkResult { return addCall(call, depth, growth); });
    active.erase(function);
    if (walk.wasInterrupted())
      return failure();
    return known[function] = growth;
  }

private:
  LogicalResult addCall(func::CallOp call, int depth, Growth &growth) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    auto error = [&] {
      return emitError(call.getLoc()) << "cannot inline '" << call.getCallee() << "': ";
    };
    if (!callee || !callee.getBody().hasOneBlock() || !isa<func::ReturnOp>(callee.front().back()))
      return error() << "it needs a body of one block";
    if (active.contains(callee) || depth + known.lookup(callee).levels >= limits::maxDepth)
      return error() << "calls recurse, or nest more than " << limits::maxDepth << " deep";
    FailureOr<Growth> nested = measure(callee, depth + 1);
    if (failed(nested))
      return failure();
    growth.levels = std::max(growth.levels, nested->levels + 1);
    growth.ops += nested->ops;
    for (Operation &op : callee.front().without_terminator())
      op.walk([&](Operation *) { ++growth.ops; });
    if (growth.ops > maxInlinedOps)
      return error() << "the graph would pass the limit of " << maxInlinedOps << " inlined ops";
    return success();
  }

  const SymbolTable &symbols;
  DenseMap<Operation *, Growth> known;
  DenseSet<Operation *> active;
};
} // namespace

static LogicalResult inlineCalls(func::FuncOp entry, const SymbolTable &symbols) {
  if (failed(CallChecker(symbols).measure(entry, 0)))
    return failure();
  SmallVector<func::CallOp> calls;
  auto remember = [&](func::CallOp call) { calls.push_back(call); };
  entry.walk(remember);
  while (!calls.empty()) {
    func::CallOp call = calls.pop_back_val();
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    OpBuilder builder(call);
    IRMapping values;
    values.map(callee.getArguments(), call.getOperands());
    for (Operation &op : callee.front().without_terminator())
      builder.clone(op, values)->walk(remember);
    for (auto [result, value] : llvm::zip(call.getResults(), callee.front().back().getOperands()))
      result.replaceAllUsesWith(values.lookup(value));
    call.erase();
  }
  return success();
}

FailureOr<func::FuncOp> gk::selectEntry(ModuleOp module, StringRef name) {
  FailureOr<func::FuncOp> entry = findEntry(module, name);
  if (failed(entry) || failed(inlineCalls(*entry, SymbolTable(module))))
    return failure();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*module.getBody())))
    if (&op != *entry) {
      op.dropAllUses();
      op.erase();
    }
  entry->setPublic();
  return entry;
}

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

static LogicalResult inlineCalls(func::FuncOp entry, const SymbolTable &symbols) {
  // Each call, with how many calls it lies within.
  SmallVector<std::pair<func::CallOp, int>> calls;
  entry.walk([&](func::CallOp call) { calls.emplace_back(call, 0); });
  int64_t inlinedOps = 0;
  while (!calls.empty()) {
    func::CallOp call;
    int depth = 0;
    std::tie(call, depth) = calls.pop_back_val();
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    auto error = [&] {
      return emitError(call.getLoc()) << "cannot inline '" << call.getCallee() << "': ";
    };
    if (!callee || !callee.getBody().hasOneBlock() || !isa<func::ReturnOp>(callee.front().back()))
      return error() << "it needs a body of one block";
    if (callee == entry || depth == limits::maxDepth)
      return error() << "calls recurse, or nest more than " << limits::maxDepth << " deep";
    OpBuilder builder(call);
    IRMapping values;
    values.map(callee.getArguments(), call.getOperands());
    for (Operation &op : callee.front().without_terminator())
      builder.clone(op, values)->walk([&](Operation *clone) {
        ++inlinedOps;
        if (auto nested = dyn_cast<func::CallOp>(clone))
          calls.emplace_back(nested, depth + 1);
      });
    if (inlinedOps > maxInlinedOps)
      return error() << "the graph would pass the limit of " << maxInlinedOps << " inlined ops";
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

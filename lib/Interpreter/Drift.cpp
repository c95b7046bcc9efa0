// Rewriting keeps locations, but may merge, share and reorder ops. So an op's error is the least
// over all the tensors that could be its counterpart.

#include "Drift.h"

#include "Dialect/Origin.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"

#include "llvm/ADT/MapVector.h"

#include <cmath>

using namespace mlir;
using namespace gk;

/// The results of an op of the function's own block that ops from another place read.
static SmallVector<Value> listExits(Operation *op) {
  if (!isa<func::FuncOp>(op->getParentOp()) || op->hasTrait<OpTrait::ConstantLike>())
    return {};
  auto isElsewhere = [&](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           getSourceLocation(user) != getSourceLocation(op);
  };
  return llvm::filter_to_vector(ValueRange(op->getResults()), [&](Value result) {
    return isa<TensorType>(result.getType()) && llvm::any_of(result.getUsers(), isElsewhere);
  });
}

static double measureError(const Array &actualArray, const Array &expectedArray) {
  std::vector<double> actual = getNumbers(actualArray), expected = getNumbers(expectedArray);
  // Another shape may mean another layout.
  if (actualArray.shape() != expectedArray.shape())
    for (std::vector<double> *numbers : {&actual, &expected})
      std::ranges::sort(*numbers,
                        [](double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; });
  double mean = 0, error = 0;
  for (double number : expected)
    mean += std::isfinite(number) ? std::abs(number) / static_cast<double>(expected.size()) : 0;
  for (auto [got, wanted] : llvm::zip(actual, expected)) {
    if (got == wanted || (std::isnan(got) && std::isnan(wanted)))
      continue;
    double own = std::abs(got - wanted) / (std::abs(wanted) + mean);
    error = std::isnan(own) ? HUGE_VAL : std::max(error, own);
  }
  return error;
}

SmallVector<Drift> gk::findDrifts(func::FuncOp source, func::FuncOp rewritten,
                                  ArrayRef<Array> inputs, double tolerance) {
  struct Exit {
    Operation *op;
    Array value;
    std::optional<double> error;
  };
  // A failure leaves what was seen before it.
  ScopedDiagnosticHandler silence(source.getContext(), [](Diagnostic &) {});
  std::vector<Exit> exits;
  DenseMap<Location, SmallVector<size_t>> exitsAt;
  (void)interpret(source, inputs, [&](Operation *op, function_ref<Array(Value)> valueOf) {
    for (Value result : listExits(op)) {
      exitsAt[getSourceLocation(op)].push_back(exits.size());
      exits.push_back({op, valueOf(result)});
    }
    return success();
  });
  (void)interpret(rewritten, inputs, [&](Operation *op, function_ref<Array(Value)> valueOf) {
    for (Value result : listExits(op)) {
      Array value = valueOf(result);
      // An op that stands for several has all their locations, and one of their values.
      Exit *nearest = nullptr;
      double least = HUGE_VAL;
      op->getLoc()->walk([&](Location place) {
        for (size_t index : exitsAt.lookup(place))
          if (Exit &exit = exits[index]; exit.value.count() == value.count())
            if (double error = measureError(value, exit.value); error <= least)
              std::tie(nearest, least) = std::pair(&exit, error);
        return WalkResult::advance();
      });
      if (nearest)
        nearest->error = std::min(nearest->error.value_or(HUGE_VAL), least);
    }
    return success();
  });

  SmallVector<Drift> drifts;
  double largest = 0;
  for (const Exit &exit : exits) {
    double error = exit.error.value_or(0);
    if (error > std::max(largest, tolerance))
      drifts.push_back({exit.op, error, largest});
    largest = std::max(largest, error);
  }
  return drifts;
}

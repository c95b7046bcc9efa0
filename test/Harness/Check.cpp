// Makes the calls of a case, and holds each result to what was stated or to what the rules allow.

#include "Bounds.h"
#include "Elements.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "Stages.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace gk;
using namespace gk::interpreter;
using namespace gk::test;

using Fault = std::optional<std::string>;

static Fault findOutlier(const Array &result, const Array &lowest, const Array &highest) {
  if (result.dtype() != lowest.dtype() || result.shape() != lowest.shape())
    return findMismatch(result, lowest);
  Dense actual = load(result), low = load(lowest), high = load(highest);
  for (int64_t i = 0; i < actual.count(); ++i) {
    double x = actual.data<double>()[i], from = low.data<double>()[i], to = high.data<double>()[i];
    if (!std::isnan(from) && !std::isnan(to) && !(from <= x && x <= to))
      return llvm::formatv("element {0} is {1}, but should lie from {2} to {3}",
                           describePlace(actual, i), describeElement(actual, i),
                           describeElement(low, i), describeElement(high, i));
  }
  return std::nullopt;
}

Fault test::findWrongZero(const Array &result, const Array &stated) {
  Dense actual = load(result), expected = load(stated);
  for (int64_t i = 0; actual.kind() == Kind::Real && i < actual.count(); ++i)
    if (double x = actual.data<double>()[i];
        x == 0 && std::signbit(x) != std::signbit(expected.data<double>()[i]))
      return llvm::formatv("element {0} is a zero of the wrong sign", describePlace(actual, i));
  return std::nullopt;
}

static LogicalResult report(const Call &call, size_t result, const std::string &fault) {
  return emitError(call.location) << "wrong result\nresult " << result << ": " << fault;
}

static LogicalResult checkStated(const Call &call, ArrayRef<Array> results) {
  Tolerance tolerance{call.outcome == Call::Outcome::Approximate ? 1e-6 : 0};
  for (auto [index, result, stated] : llvm::enumerate(results, call.results)) {
    Fault fault = findMismatch(result, stated, tolerance);
    if (!fault)
      fault = findWrongZero(result, stated);
    if (fault)
      return report(call, index, *fault);
  }
  return success();
}

static LogicalResult checkAllowed(const Call &call, ArrayRef<Array> results,
                                  func::FuncOp function) {
  OwningOpRef<func::FuncOp> bounded = function.clone();
  if (failed(returnBounds(*bounded)))
    return failure();
  FailureOr<SmallVector<Array>> bounds = interpret(*bounded, call.inputs);
  if (failed(bounds))
    return emitError(call.location, "the call has no reference");
  for (auto [index, result, value] :
       llvm::enumerate(results, function.front().getTerminator()->getOperands())) {
    const Array &low = (*bounds)[2 * index], &high = (*bounds)[2 * index + 1];
    if (Fault fault = isExact(value) ? findMismatch(result, low) : findOutlier(result, low, high))
      return report(call, index, *fault);
  }
  return success();
}

static LogicalResult checkRefused(const Call &call, const Runner &run) {
  std::string message;
  {
    ScopedDiagnosticHandler trap(call.location.getContext(),
                                 [&](Diagnostic &error) { message += error.str(); });
    if (failed(run(call.inputs)) && llvm::Regex(call.error).match(message))
      return success();
  }
  return emitError(call.location) << "expected an error, but got "
                                  << (message.empty() ? "none" : "another: " + message);
}

static LogicalResult checkCall(const Call &call, const Runner &run, func::FuncOp function) {
  if (call.outcome == Call::Outcome::Error)
    return checkRefused(call, run);
  FailureOr<SmallVector<Array>> results = run(call.inputs);
  if (failed(results))
    return failure();
  return call.outcome == Call::Outcome::Allowed ? checkAllowed(call, *results, function)
                                                : checkStated(call, *results);
}

LogicalResult test::check(func::FuncOp function, ArrayRef<Call> calls, Stage stage) {
  if (failed(verify(function)))
    return failure();
  FailureOr<Runner> run = prepare(function, stage);
  if (failed(run))
    return failure();
  auto fails = [&](const Call &call) { return failed(checkCall(call, *run, function)); };
  return success(llvm::count_if(calls, fails) == 0);
}

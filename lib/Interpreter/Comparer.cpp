// Where terms cancel, an error is small beside the terms, and not beside their sum. The values
// alone cannot tell such a sum from a small element among huge ones, so the interpreter decides.

#include "Comparer.h"

#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "gk/Dialect/Ops.h"

using namespace mlir;

namespace gk {

/// The noise, in units of the relative tolerance. A trial may by chance leave an element where it
/// was.
constexpr double noisePerTolerance = 4;
constexpr uint64_t trialCount = 6;

static double getDefaultTolerance(TypeRange types) {
  double tolerance = 1e-12;
  for (Type type : types) {
    Type element = getElementTypeOrSelf(type);
    if (auto complex = dyn_cast<ComplexType>(element))
      element = complex.getElementType();
    tolerance = std::max(tolerance, element.isBF16()  ? 1.6e-2
                                    : element.isF16() ? 2e-3
                                    : element.isF32() ? 1e-5
                                                      : 0);
  }
  return tolerance;
}

/// For each result, that of the coarsest floats on the way to it.
static std::vector<double> getDefaultTolerances(func::FuncOp function) {
  DenseMap<Value, double> inherited;
  for (Operation &op : function.front()) {
    double tolerance = 0;
    for (Value operand : op.getOperands())
      tolerance = std::max(tolerance, inherited.lookup(operand));
    // A narrow input or weight that is only widened loses nothing.
    op.walk([&](Operation *step) {
      if (!isa<ConstantOp>(step))
        tolerance = std::max(tolerance, getDefaultTolerance(step->getResultTypes()));
      if (!isa<CastOp, KernelOp>(step))
        tolerance = std::max(tolerance, getDefaultTolerance(step->getOperandTypes()));
    });
    for (Value result : op.getResults())
      if (isa<TensorType>(result.getType()))
        inherited[result] = tolerance;
  }
  std::vector<double> tolerances;
  for (Value result : function.front().getTerminator()->getOperands())
    tolerances.push_back(std::max(inherited.lookup(result), getDefaultTolerance(result.getType())));
  return tolerances;
}

Comparer::Comparer(func::FuncOp source, func::FuncOp reference, ArrayRef<Array> inputs,
                   Tolerances given)
    : reference(reference), inputs(inputs), given(given), relatives(getDefaultTolerances(source)) {
  if (given.relative)
    llvm::fill(relatives, *given.relative);
}

void Comparer::allowFor(func::FuncOp legal, double maxError) {
  errorsAddUp = true;
  for (auto [relative, coarse] : llvm::zip_equal(relatives, getDefaultTolerances(legal)))
    relative = given.relative.value_or(std::max({relative, coarse, maxError}));
}

static double getMean(ArrayRef<double> values) {
  double mean = 0;
  for (auto [index, value] : llvm::enumerate(values))
    mean += (value - mean) / static_cast<double>(index + 1);
  return mean;
}

static double getLowerMedian(llvm::MutableArrayRef<double> values) {
  if (values.empty())
    return 0;
  double *median = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, median);
  return *median;
}

/// A scale that no element raises past 1, nor a few below it. A reference from another library has
/// errors of this size in the tails of functions such as GELU. Where most elements are past 1, as
/// in a log-softmax, its tiny ones may also be off by a few units in the last place of 1.
static double getSmallScale(std::vector<double> magnitudes) {
  constexpr double leastMask = 1000;
  llvm::erase_if(magnitudes, [](double magnitude) { return magnitude >= leastMask; });
  double floor = std::min(getLowerMedian(magnitudes), 1.0) / 32;
  llvm::erase_if(magnitudes, [](double magnitude) { return magnitude == 0 || magnitude > 1; });
  return std::max(floor, std::min(getMean(magnitudes), 16 * getLowerMedian(magnitudes)));
}

const Array *Comparer::interpretTrial(size_t result, double noise, uint64_t trial) {
  auto [found, isNew] = trials.try_emplace({noise, trial});
  if (isNew) {
    // Noise may carry an index out of range, which is no fault of the graph.
    ScopedDiagnosticHandler silence(reference.getContext(), [](Diagnostic &) {});
    if (auto results = interpretWithNoise(reference, inputs, noise, trial); succeeded(results))
      found->second = std::move(*results);
  }
  return found->second.empty() ? nullptr : &found->second[result];
}

std::optional<std::string> Comparer::compare(size_t result, const Array &actual,
                                             const Array &expected) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape())
    return "it is a " + spell(actual.dtype(), actual.shape()) + ", but should be a " +
           spell(expected.dtype(), expected.shape());
  if (actual.dtype() == DType::Bool &&
      llvm::any_of(actual.elements<uint8_t>(), [](uint8_t byte) { return byte > 1; }))
    return "an element is neither 0 nor 1";
  double relative = relatives[result];
  if (given.absolute)
    return findMismatch(actual, expected, {relative, *given.absolute});

  std::vector<double> magnitudes = getMagnitudes(expected);
  llvm::erase_if(magnitudes, [](double magnitude) { return !std::isfinite(magnitude); });
  // As in a random walk of some hundreds of steps.
  constexpr double accumulation = 16;
  double typical = relative * getMean(magnitudes),
         most = errorsAddUp ? accumulation * typical : typical;
  double least = std::min(typical, relative * getSmallScale(std::move(magnitudes)));
  std::optional<std::string> mismatch = findMismatch(actual, expected, {relative, least});
  if (!mismatch)
    return std::nullopt;
  if (std::optional<std::string> gross = findMismatch(actual, expected, {relative, most}))
    return gross;

  const Array *still = interpretTrial(result, 0, 0);
  if (!still || still->shape() != actual.shape())
    return mismatch;
  std::vector<double> absolutes(actual.count(), least);
  for (uint64_t trial = 0; mismatch && trial < trialCount; ++trial) {
    const Array *moved = interpretTrial(result, noisePerTolerance * relative, trial);
    if (!moved || moved->shape() != actual.shape())
      continue;
    for (auto [absolute, distance] : llvm::zip_equal(absolutes, getMagnitudes(*moved, still)))
      if (std::isfinite(distance))
        absolute = std::clamp(distance, absolute, most);
    mismatch = findMismatch(actual, expected, {.relative = relative, .absolutes = absolutes});
  }
  return mismatch;
}

} // namespace gk

// Applies --check.

#include "Check.h"

#include "Analysis/ControlFlow.h"
#include "Common/Values.h"
#include "Compile/Check.h"
#include "Dialect/Plain.h"
#include "Flags.h"
#include "Fusion/Describe.h"
#include "Inputs.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Comparer.h"
#include "Interpreter/Interpreter.h"
#include "gk/Dialect/Attributes.h"
#include "gk/Engine/Call.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk::tool {

Module makeReference(const Model &model) {
  Module module = gk::makeReference(model.getSource(), model.options);
  require(success(module.get()));
  return module;
}

/// Makes the function return every result of every kernel outside branches and loops, and write
/// nothing in place.
static void exposeKernels(func::FuncOp function) {
  SmallVector<Value> values;
  for (auto kernel : function.getOps<KernelOp>())
    llvm::append_range(values, kernel.getResults());
  function.walk([](Operation *op) { op->removeAttr(BuffersAttr::key); });
  function.front().getTerminator()->setOperands(values);
  function.removeResAttrsAttr();
  function.setFunctionType(FunctionType::get(function.getContext(), function.getArgumentTypes(),
                                             ValueRange(values).getTypes()));
}

static std::string describeKernel(KernelOp kernel) {
  SmallVector<KernelOp> kernels;
  kernel->getParentOp()->walk([&](KernelOp each) { kernels.push_back(each); });
  return llvm::formatv("kernel {0} ({1})",
                       std::distance(kernels.begin(), llvm::find(kernels, kernel)),
                       llvm::join(describeSourceOps(kernel), ", "));
}

/// Compares each kernel's code with the interpreter's evaluation of the same primitives.
static std::optional<std::string> findFaultyKernel(const Model &model, const Module &fused,
                                                   ArrayRef<Array> inputs) {
  Module probe = fused.get().clone();
  exposeKernels(getFunction(probe));
  SmallVector<Array> expected = require(interpret(getFunction(probe), inputs));
  Module lowered = probe->clone();
  require(runPipeline(*lowered, model.options, PipelineStage::Lower));
  Executable executable = require(loadExecutable(*lowered, model.machine));
  std::vector<Array> copies = cloneAll(inputs);
  Call call = require(Call::prepare(executable, copies, makeContext(flags::getThreadCount())));
  call.poison(poisonByte);
  require(call.run());

  Comparer comparer(getFunction(probe), getFunction(probe), inputs, flags::getTolerances());
  size_t index = 0;
  for (auto kernel : getFunction(fused).getOps<KernelOp>())
    for (size_t end = index + kernel.getNumResults(); index < end; ++index)
      if (auto mismatch = comparer.compare(index, call.getOutput(index), expected[index]))
        return describeKernel(kernel) + " is the first whose result is off: " + *mismatch;
  return std::nullopt;
}

static std::string explainMismatch(const Model &model, ArrayRef<Array> inputs, size_t result) {
  Module fused = model.runStages(PipelineStage::Fuse);
  if (std::optional<std::string> fault = findFaultyKernel(model, fused, inputs))
    return *fault;
  if (llvm::any_of(llvm::make_pointer_range(getFunction(fused).front()), isControlFlow))
    return "every kernel outside branches and loops agrees with its own primitives";
  Operation *producer =
      getFunction(fused).front().getTerminator()->getOperand(result).getDefiningOp();
  while (isa_and_present<ReshapeOp>(producer))
    producer = producer->getOperand(0).getDefiningOp();
  auto kernel = dyn_cast_if_present<KernelOp>(producer);
  return (kernel ? "it comes from " + describeKernel(kernel) + ". " : "") +
         "Every kernel agrees with its own primitives, so suspect an expansion or the tolerance";
}

static void checkCall(const Model &model, ArrayRef<Array> inputs, Results results) {
  Module reference = makeReference(model);
  SmallVector<Array> expected = require(interpret(getFunction(reference), inputs));
  Comparer comparer(model.getEntry(), getFunction(reference), inputs, flags::getTolerances());
  Module legal;
  if (model.options.expand.target != "cpu") {
    legal = model.runStages(PipelineStage::Expand);
    comparer.allowFor(getFunction(legal), getMaxError(model.options));
  }
  for (auto [index, parameter] : llvm::enumerate(model.signature.outputs)) {
    std::optional<std::string> mismatch = comparer.compare(index, *results[index], expected[index]);
    if (!mismatch)
      continue;
    std::optional<std::string> cause;
    if (legal)
      cause = describeDrift(getFunction(reference), getFunction(legal), inputs,
                            comparer.getRelativeTolerance(index));
    if (!cause && !flags::interpret)
      cause = explainMismatch(model, inputs, index);
    fail("'" + parameter.name + "' differs from the interpreter's result: " + *mismatch +
         (cause ? "; " + *cause : ""));
  }
}

bool roundsLayers(const Model &model) {
  const QuantizePassOptions &options = model.options.quantize;
  auto rounds = [](Operation *op) {
    return op->hasAttr(roundsLhsAttr) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return options.precision != "f32" || !options.weights.empty() ||
         (options.integerLayers && model.getSource().walk(rounds).wasInterrupted());
}

std::vector<ResultError> measureErrors(const Model &model, ArrayRef<Array> inputs,
                                       Results results) {
  constexpr double mostError = 0.5;
  Module reference = makeReference(model);
  SmallVector<Array> expected = require(interpret(getFunction(reference), inputs));
  std::vector<ResultError> errors;
  for (auto [parameter, got, want] : llvm::zip_equal(model.signature.outputs, results, expected)) {
    if (got->shape() != want.shape())
      fail("'" + parameter.name + "' has another shape than the interpreter's result");
    double off = 0, whole = 0;
    for (auto [actual, exact] : llvm::zip_equal(getNumbers(*got), getNumbers(want))) {
      bool isSame = actual == exact || (std::isnan(actual) && std::isnan(exact));
      off = std::hypot(off, isSame ? 0 : actual - exact);
      whole = std::hypot(whole, std::isfinite(exact) ? exact : 0);
    }
    double error = off == 0 ? 0 : off / whole;
    if (std::isnan(error) || error >= mostError)
      fail(llvm::formatv("'{0}' has a relative error of {1:e1}, so little of it is left",
                         parameter.name, error)
               .str());
    errors.push_back({parameter.name, error});
  }
  return errors;
}

static bool isAllNaN(const Array *array) {
  std::vector<double> magnitudes = getMagnitudes(*array);
  return !magnitudes.empty() && llvm::all_of(magnitudes, [](double x) { return std::isnan(x); });
}

void checkResults(const Model &model, const Inputs &origins, ArrayRef<Array> inputs,
                  Results results, Runner run) {
  checkCall(model, inputs, results);
  if (!origins.hasRandom(isRealFloat) || llvm::none_of(results, isAllNaN))
    return;
  // One root of a negative number can spread to every element, and any code would match that.
  std::vector<Array> positive = cloneAll(inputs);
  for (auto [index, input] : llvm::enumerate(positive))
    if (origins.isRandom(index))
      makePositive(input);
  SmallVector<Array> again = require(run(positive));
  checkCall(model, positive, llvm::to_vector_of<const Array *>(llvm::make_pointer_range(again)));
  for (auto [parameter, first, second] : llvm::zip_equal(model.signature.outputs, results, again))
    if (isAllNaN(first) && isAllNaN(&second))
      fail("--check cannot judge '" + parameter.name +
           "', which is all NaN for random inputs: give inputs with --input");
}

} // namespace gk::tool

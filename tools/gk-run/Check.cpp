// Applies --check.

#include "Check.h"

#include "Common/Values.h"
#include "Flags.h"
#include "Fusion/Describe.h"
#include "Inputs.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "gk/Engine/Call.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk::tool {

static double getDefaultTolerance(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  if (element.isBF16())
    return 1.6e-2;
  if (element.isF16())
    return 2e-3;
  return element.isF32() ? 1e-5 : 1e-12;
}

Comparer::Comparer(const Model &model) : relative(flags::rtol) {
  if (flags::rtol.getNumOccurrences() > 0)
    return;
  model.getSource().walk([&](Operation *op) {
    for (TypeRange types : {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
      for (Type type : types)
        relative = std::max(relative, getDefaultTolerance(type));
  });
}

std::optional<std::string> Comparer::compare(const Array &actual, const Array &expected) const {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape())
    return "it is a " + spell(actual.dtype(), actual.shape()) + ", but should be a " +
           spell(expected.dtype(), expected.shape());
  if (actual.dtype() == DType::Bool &&
      llvm::any_of(actual.elements<uint8_t>(), [](uint8_t byte) { return byte > 1; }))
    return "an element is neither 0 nor 1";
  // Where terms cancel, an error is small beside the terms, and not beside their sum.
  double absolute =
      flags::atol.getNumOccurrences() > 0 ? flags::atol : relative * getTypicalMagnitude(expected);
  return findMismatch(actual, expected, {relative, absolute});
}

SmallVector<Array> interpretSource(const Model &model, ArrayRef<Array> inputs) {
  Module module = model.copySource();
  PipelineOptions options = {.expand = {.libraries = model.options.expand.libraries,
                                        .plugins = model.options.expand.plugins,
                                        .simplify = false}};
  module->walk([&](Operation *op) {
    StringRef name = getRegistryName(op);
    if ((!op->isRegistered() || name != op->getName().getStringRef()) &&
        !llvm::is_contained(options.expand.only, name))
      options.expand.only.push_back(name.str());
  });
  if (!options.expand.only.empty())
    require(runPipeline(*module, options, PipelineStage::Expand, PipelineStage::Expand));
  return require(interpret(getFunction(module), inputs));
}

/// Makes the function return every result of every kernel, and write nothing in place.
static void exposeKernels(func::FuncOp function) {
  SmallVector<Value> values;
  for (auto kernel : function.getOps<KernelOp>())
    llvm::append_range(values, kernel.getResults());
  function.front().getTerminator()->setOperands(values);
  function.removeResAttrsAttr();
  function.setFunctionType(FunctionType::get(function.getContext(), function.getArgumentTypes(),
                                             ValueRange(values).getTypes()));
}

static std::string describeKernel(KernelOp kernel) {
  auto kernels = kernel->getBlock()->getOps<KernelOp>();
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
  require(runPipeline(*probe, model.options, PipelineStage::Lower));
  Executable executable = require(loadExecutable(*probe, model.machine));
  std::vector<Array> copies = cloneAll(inputs);
  Call call = require(Call::prepare(executable, copies, makeContext(flags::getThreadCount())));
  call.poison(poisonByte);
  require(call.run());

  Comparer comparer(model);
  size_t index = 0;
  for (auto kernel : getFunction(fused).getOps<KernelOp>())
    for (size_t end = index + kernel.getNumResults(); index < end; ++index)
      if (auto mismatch = comparer.compare(call.getOutput(index), expected[index]))
        return describeKernel(kernel) + " is the first whose result is off: " + *mismatch;
  return std::nullopt;
}

static std::string explainMismatch(const Model &model, ArrayRef<Array> inputs, size_t result) {
  Module fused = model.runStages(PipelineStage::Fuse);
  if (std::optional<std::string> fault = findFaultyKernel(model, fused, inputs))
    return *fault;
  Operation *producer =
      getFunction(fused).front().getTerminator()->getOperand(result).getDefiningOp();
  while (isa_and_present<ReshapeOp>(producer))
    producer = producer->getOperand(0).getDefiningOp();
  auto kernel = dyn_cast_if_present<KernelOp>(producer);
  return (kernel ? "it comes from " + describeKernel(kernel) + ". " : "") +
         "Every kernel agrees with its own primitives, so suspect an expansion or the tolerance";
}

void checkResults(const Model &model, ArrayRef<Array> inputs, Results results) {
  SmallVector<Array> expected = interpretSource(model, inputs);
  Comparer comparer(model);
  for (auto [index, parameter] : llvm::enumerate(model.signature.outputs))
    if (std::optional<std::string> mismatch = comparer.compare(*results[index], expected[index]))
      fail("'" + parameter.name + "' differs from the interpreter's result: " + *mismatch +
           (flags::interpret ? "" : "; " + explainMismatch(model, inputs, index)));
}

} // namespace gk::tool

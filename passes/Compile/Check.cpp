// Compares a target's graph with its source, in the interpreter.

#include "Compile/Check.h"

#include "Compile/Steps.h"
#include "Dialect/Origin.h"
#include "Formats.h"
#include "Interpreter/Comparer.h"
#include "Interpreter/Drift.h"
#include "Interpreter/Interpreter.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// The pipeline reports a profile that cannot be read.
static Profile readProfileOf(const PipelineOptions &options) {
  return llvm::expectedToOptional(loadTarget(options.expand.target))
      .value_or(Target())
      .getProfile();
}

double gk::getMaxError(const PipelineOptions &options) {
  return readProfileOf(options).maxError.value_or(0);
}

OwningOpRef<ModuleOp> gk::makeReference(ModuleOp source, const PipelineOptions &given,
                                        const ExpanderRegistry &registry) {
  OwningOpRef<ModuleOp> module = source.clone();
  PipelineOptions options = {.expand = {.plugins = given.expand.plugins, .simplify = false},
                             .optimize = {.enabled = false}};
  llvm::append_range(options.expand.libraries, readProfileOf(given).libraries);
  llvm::append_range(options.expand.libraries, given.expand.libraries);
  module->walk([&](Operation *op) {
    StringRef name = getRegistryName(op);
    if ((!op->isRegistered() || name != op->getName().getStringRef()) &&
        !llvm::is_contained(options.expand.only, name))
      options.expand.only.push_back(name.str());
  });
  if (!options.expand.only.empty() &&
      failed(runPipeline(*module, options, PipelineStage::Expand, PipelineStage::Expand, registry)))
    return nullptr;
  return module;
}

static std::string describe(const Drift &drift) {
  return llvm::formatv("'{0}' at {1}, which is off by {2}", getOrigin(drift.op),
                       describeLocation(drift.op->getLoc()), llvm::format("%.2g", drift.error));
}

std::optional<std::string> gk::describeDrift(func::FuncOp reference, func::FuncOp legal,
                                             ArrayRef<Array> inputs, double tolerance) {
  SmallVector<Drift> drifts = findDrifts(reference, legal, inputs, tolerance);
  if (drifts.empty())
    return std::nullopt;
  // Small errors pass the tolerance as they add up, perhaps long before a large one.
  const Drift *steepest = llvm::max_element(drifts, [&](const Drift &a, const Drift &b) {
    return a.error / std::max(a.earlierError, tolerance) <
           b.error / std::max(b.earlierError, tolerance);
  });
  return "the first op that drifts is " + describe(drifts.front()) +
         (steepest == drifts.begin() ? "" : "; the error grows most in " + describe(*steepest));
}

LogicalResult gk::checkTarget(ModuleOp source, const PipelineOptions &options,
                              ArrayRef<Array> inputs, Tolerances tolerances,
                              const ExpanderRegistry &registry) {
  OwningOpRef<ModuleOp> legal = source.clone();
  FailureOr<func::FuncOp> entry = selectEntry(*legal);
  if (failed(entry))
    return failure();
  FailureOr<Signature> signature = readSignature(*entry);
  OwningOpRef<ModuleOp> copy = makeReference(*legal, options, registry);
  if (failed(signature) || !copy ||
      failed(runPipeline(*legal, keepIndexChecks(options), PipelineStage::Expand,
                         PipelineStage::Expand, registry)))
    return failure();
  func::FuncOp reference = *copy->getOps<func::FuncOp>().begin();
  FailureOr<SmallVector<Array>> expected = interpret(reference, inputs);
  if (failed(expected))
    return failure();
  FailureOr<SmallVector<Array>> actual = interpret(*entry, inputs);
  if (failed(actual))
    return failure();

  Comparer comparer(reference, reference, inputs, tolerances);
  comparer.allowFor(*entry, getMaxError(options));
  for (auto [index, output] : llvm::enumerate(signature->outputs))
    if (std::optional<std::string> mismatch =
            comparer.compare(index, (*actual)[index], (*expected)[index])) {
      std::optional<std::string> drift =
          describeDrift(reference, *entry, inputs, comparer.getRelativeTolerance(index));
      return emitError(entry->getLoc())
             << "'" << output.name << "' differs from the source's: " << *mismatch
             << (drift ? "; " + *drift : "");
    }
  return success();
}

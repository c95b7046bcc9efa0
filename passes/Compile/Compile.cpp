// Runs the pipeline, and then the engine.

#include "Compile/Steps.h"
#include "Engine/Load.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace gk;

LogicalResult gk::runPipeline(ModuleOp module, const PipelineOptions &options, PipelineStage first,
                              PipelineStage last, const ExpanderRegistry &registry) {
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  passes.enableVerifier(false);
  addPipeline(passes, options, registry, first, last);
  return passes.run(module);
}

PipelineOptions gk::keepIndexChecks(PipelineOptions options) {
  options.expand.skip.push_back(CheckIndexOp::getOperationName().str());
  return options;
}

static FailureOr<Executable> compileModule(ModuleOp module, const PipelineOptions &options,
                                           const LoadOptions &load,
                                           const ExpanderRegistry &registry,
                                           OwningOpRef<ModuleOp> *expanded) {
  llvm::Expected<Machine> machine = Machine::get(options.lower.cpu, options.lower.triple);
  if (!machine)
    return emitError(UnknownLoc::get(module.getContext()), llvm::toString(machine.takeError()));
  FailureOr<func::FuncOp> entry = selectEntry(module, load.function);
  if (failed(entry) || failed(Signature::get(*entry)))
    return failure();
  auto lower = [&]() -> ModuleOp {
    using enum PipelineStage;
    if (failed(runPipeline(module, keepIndexChecks(options), Expand, Expand, registry)))
      return nullptr;
    if (expanded)
      *expanded = module.clone();
    return succeeded(runPipeline(module, options, Fuse, Lower, registry)) ? module : nullptr;
  };
  return loadExecutable(lower, *machine, load);
}

FailureOr<Executable> gk::compile(ModuleOp module, const PipelineOptions &options,
                                  const LoadOptions &load, const ExpanderRegistry &registry) {
  return compileModule(module, options, load, registry, nullptr);
}

FailureOr<Executable> gk::compileAndKeep(ModuleOp module, const PipelineOptions &options,
                                         OwningOpRef<ModuleOp> &expanded) {
  return compileModule(module, options, {}, ExpanderRegistry::builtin(), &expanded);
}

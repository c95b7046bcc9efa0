// Runs the pipeline, and then the engine.

#include "Compile/Steps.h"
#include "Engine/Load.h"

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

FailureOr<Executable> gk::compile(ModuleOp module, const PipelineOptions &options,
                                  const LoadOptions &load, const ExpanderRegistry &registry) {
  llvm::Expected<Machine> machine = Machine::get(options.lower.cpu, options.lower.triple);
  if (!machine)
    return emitError(UnknownLoc::get(module.getContext()), llvm::toString(machine.takeError()));
  FailureOr<func::FuncOp> entry = selectEntry(module, load.function);
  if (failed(entry) || failed(Signature::get(*entry)))
    return failure();
  auto lower = [&] {
    return succeeded(
               runPipeline(module, options, PipelineStage::Expand, PipelineStage::Lower, registry))
               ? module
               : ModuleOp();
  };
  return loadExecutable(lower, *machine, load);
}

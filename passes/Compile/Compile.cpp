// Runs the pipeline, and then the engine.

#include "Compile/Steps.h"
#include "Engine/Load.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-pipeline"

using namespace mlir;
using namespace gk;

/// Tests ask for it. It would cost users time, to find only our own mistakes.
static bool isVerifierRequested() {
  StringRef value = std::getenv("GK_VERIFY_STAGES");
  return !value.empty() && value != "0";
}

LogicalResult gk::runPasses(ModuleOp module, function_ref<void(OpPassManager &)> add) {
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  bool verifies = isVerifierRequested();
  LDBG() << "the verifier " << (verifies ? "runs" : "does not run") << " after each pass";
  passes.enableVerifier(verifies);
  // It fails where the program has not registered flags such as --mlir-print-ir-after-all.
  (void)applyPassManagerCLOptions(passes);
  add(passes);
  return passes.run(module);
}

LogicalResult gk::runPipeline(ModuleOp module, const PipelineOptions &options, PipelineStage first,
                              PipelineStage last, const ExpanderRegistry &registry) {
  return runPasses(
      module, [&](OpPassManager &passes) { addPipeline(passes, options, registry, first, last); });
}

FailureOr<Executable> gk::compile(ModuleOp module, const PipelineOptions &options,
                                  const LoadOptions &load, const ExpanderRegistry &registry) {
  llvm::Expected<Machine> machine = Machine::get(options.lower.cpu, options.lower.triple);
  if (!machine)
    return emitError(UnknownLoc::get(module.getContext()), llvm::toString(machine.takeError()));
  FailureOr<func::FuncOp> entry = selectEntry(module, load.function);
  if (failed(entry) || failed(readSignature(*entry)))
    return failure();
  auto lower = [&]() -> ModuleOp {
    using enum PipelineStage;
    if (failed(runPipeline(module, keepIndexChecks(options), Expand, Expand, registry)))
      return nullptr;
    return succeeded(runPipeline(module, options, Fuse, Lower, registry)) ? module : nullptr;
  };
  return loadExecutable(lower, *machine, load);
}

#undef DEBUG_TYPE

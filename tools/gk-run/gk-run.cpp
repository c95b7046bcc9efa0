// Compiles a graph and runs it. docs/tools.md describes the flags.

#include "Analysis/ControlFlow.h"
#include "Common/Values.h"
#include "Flags.h"
#include "Footprint.h"
#include "Inputs.h"
#include "Interpreter/Interpreter.h"
#include "Limits.h"
#include "Report.h"
#include "Results.h"
#include "Runtime/ModelFile.h"
#include "gk/Dialect/Ops.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace gk;
using namespace gk::tool;

namespace {
struct Code {
  Executable executable;
  /// For --bench, the fused graph, if only a run can count its launches.
  Module uncounted;
};
} // namespace

static Code load(Model &model, ResultHandler &handler, Report &report) {
  if (model.saved) {
    report.kernels = model.saved->getKernels();
    return {*model.saved};
  }
  auto start = Clock::now();
  Module lowered, uncounted;
  auto lower = [&] {
    lowered = model.runStages(PipelineStage::Fuse);
    if (flags::bench &&
        llvm::any_of(llvm::make_pointer_range(getFunction(lowered).front()), isControlFlow)) {
      uncounted = lowered->clone();
      model.options.lower.releaseWeights = false;
    }
    model.runStage(*lowered, PipelineStage::Lower);
    return *lowered;
  };
  Executable executable = require(model.generateCode(
      [&](OnProgress onProgress) { return loadExecutable(lower, model.machine, {}, onProgress); }));
  report.compileMilliseconds += getMicrosecondsSince(start) / 1e3;
  report.kernels = executable.getKernels();
  handler.save(executable.getLoaded()->compiled);
  return {std::move(executable), std::move(uncounted)};
}

/// Generates code that the host could not load.
static void crossCompile(const Model &model, Report &report) {
  if (isGiven("save"))
    fail("--save needs code that this processor runs: use gk-compile -o FILE.gkm");
  auto start = Clock::now();
  Module lowered = model.runStages(PipelineStage::Lower);
  report.kernels = require(LoweredFunction::find(*lowered)).kernels;
  std::unique_ptr<llvm::TargetMachine> machine = model.machine.createTargetMachine();
  llvm::LLVMContext context;
  model.generateCode([&](OnProgress onProgress) {
    std::unique_ptr<llvm::Module> module = translateToLLVM(*lowered, *machine, context);
    require(mlir::success(module != nullptr));
    emitCode(*module, *machine, CodeFormat::Object, onProgress);
  });
  report.compileMilliseconds += getMicrosecondsSince(start) / 1e3;
}

static void runInterpreter(const Model &model, ResultHandler &handler) {
  Inputs inputs(model);
  // Compared with itself, the source could never fail --check.
  Module module = model.hasTarget || flags::check ? model.runStages(PipelineStage::Expand)
                                                  : makeReference(model);
  auto runOnce = [&](llvm::ArrayRef<Array> arrays) {
    return interpret(getFunction(module), arrays);
  };
  inputs.fill(runOnce);
  llvm::SmallVector<Array> outputs = require(runOnce(inputs.arrays));
  auto results = llvm::to_vector_of<const Array *>(llvm::make_pointer_range(outputs));
  if (flags::check)
    checkResults(model, inputs, inputs.arrays, results, runOnce);
  handler.handle(inputs.arrays, results);
}

static llvm::Expected<Call> prepare(const Executable &executable,
                                    llvm::MutableArrayRef<Array> inputs) {
  return Call::prepare(executable, inputs, makeContext(flags::getThreadCount()),
                       flags::getPlacement());
}

static mlir::FailureOr<llvm::SmallVector<Array>>
runOnCopies(const Model &model, const Executable &executable, llvm::ArrayRef<Array> inputs) {
  std::vector<Array> copies = cloneAll(inputs);
  llvm::Expected<Call> call = prepare(executable, copies);
  if (call)
    call->poison(poisonByte);
  if (llvm::Error error = call ? call->run() : call.takeError())
    return mlir::emitError(model.getEntry().getLoc(), llvm::toString(std::move(error)));
  llvm::SmallVector<Array> results;
  for (size_t index = 0; index < model.signature.outputs.size(); ++index)
    results.push_back(std::move(call->getOutput(index)));
  return results;
}

/// Learns the sizes of the outputs and the workspace, and touches none of their memory.
static void checkCallFits(const Model &model, const Code &code, Inputs &inputs) {
  inputs.fillSizes(code.executable.getSignature());
  Call call = require(prepare(code.executable, inputs.arrays));
  Signature sized = model.signature;
  for (auto [input, array] : llvm::zip_equal(sized.inputs, inputs.arrays))
    input.shape = array.shape();
  for (auto [index, output] : llvm::enumerate(sized.outputs))
    output.shape = call.getOutput(index).shape();
  checkFootprint(model, sized.inputs, sized.outputs);
}

static void runCompiled(Model &model, ResultHandler &handler, Report &report) {
  Inputs inputs(model);
  Code code = load(model, handler, report);
  checkCallFits(model, code, inputs);
  auto runOnce = [&](llvm::ArrayRef<Array> arrays) {
    return runOnCopies(model, code.executable, arrays);
  };
  inputs.fill(runOnce);
  std::vector<Array> copies;
  if (flags::keepsOriginals(model.signature))
    copies = cloneAll(inputs.arrays);
  llvm::ArrayRef<Array> originals = copies.empty() ? inputs.arrays : copies;

  Call call = require(prepare(code.executable, inputs.arrays));
  call.poison(poisonByte, /*fillsWorkspace=*/flags::check);
  require(call.run());
  std::vector<const Array *> results(model.signature.outputs.size());
  for (auto [index, result] : llvm::enumerate(results))
    result = &call.getOutput(index);
  if (flags::check && roundsLayers(model) && !flags::hasTolerances())
    report.errors = measureErrors(model, originals, results);
  else if (flags::check)
    checkResults(model, inputs, originals, results, runOnce);
  handler.handle(originals, results);

  if (code.uncounted)
    report.launches = countLaunches(model, *code.uncounted, originals);
  if (flags::bench)
    report.timing = timeCalls(call, code.executable.getSignature(), originals);
  if (flags::bench && flags::explain && !model.saved) {
    report.kernelTimes = timeKernels(model, originals);
    measureLimits(model, code.executable.getKernels(), report.kernelTimes);
  }
}

static void run() {
  flags::validate();
  auto start = Clock::now();
  Model model = isSavedModel(getFile().str()) ? Model(Executable(loadSavedModel(getFile().str())))
                                              : Model(getOnnxOptions());
  Report report{.compileMilliseconds = getMicrosecondsSince(start) / 1e3,
                .wasSaved = model.saved.has_value()};
  if (isTextRequested()) {
    llvm::outs() << printRequestedText(model);
    return;
  }
  // These read the graph a second time.
  model.options.lower.releaseWeights =
      !flags::check && flags::expectations.empty() && !(flags::bench && flags::explain);
  ResultHandler handler(model);
  if (flags::interpret)
    runInterpreter(model, handler);
  else if (!flags::compileOnly)
    runCompiled(model, handler, report);
  else if (llvm::errorToBool(model.machine.checkRunsOnHost()))
    crossCompile(model, report);
  else
    load(model, handler, report);
  handler.commit();
  if (flags::json)
    report.printJson(llvm::outs());
  else
    report.printText(llvm::outs());
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "Compiles a tensor graph, and runs it\n", run);
}

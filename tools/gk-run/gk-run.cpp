// Compiles a graph and runs it. docs/tools.md describes the flags.

#include "Common/Values.h"
#include "Flags.h"
#include "Inputs.h"
#include "Interpreter/Interpreter.h"
#include "Report.h"
#include "Results.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace gk;
using namespace gk::tool;

static Executable load(const Model &model, Report &report) {
  auto start = Clock::now();
  Module lowered;
  auto lower = [&] { return *(lowered = model.runStages(PipelineStage::Lower)); };
  Executable executable = require(model.generateCode(
      [&](OnProgress onProgress) { return loadExecutable(lower, model.machine, {}, onProgress); }));
  report.compileMilliseconds += getMicrosecondsSince(start) / 1e3;
  report.kernels = executable.getKernels();
  return executable;
}

/// Generates code that the host could not load.
static void crossCompile(const Model &model, Report &report) {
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
  std::vector<Array> inputs = getInputs(model.signature);
  llvm::SmallVector<Array> outputs =
      model.hasTarget
          ? require(interpret(getFunction(model.runStages(PipelineStage::Expand)), inputs))
          : interpretSource(model, inputs);
  auto results = llvm::to_vector_of<const Array *>(llvm::make_pointer_range(outputs));
  if (flags::check)
    checkResults(model, inputs, results);
  handler.handle(results);
}

static void runCompiled(const Model &model, ResultHandler &handler, Report &report) {
  Executable executable = load(model, report);
  std::vector<Array> inputs = getInputs(model.signature);
  auto isInPlace = [](const Parameter &output) { return output.overwrites.has_value(); };
  std::vector<Array> copies;
  if ((flags::check || flags::bench) && llvm::any_of(model.signature.outputs, isInPlace))
    copies = cloneAll(inputs);
  llvm::ArrayRef<Array> originals = copies.empty() ? inputs : copies;

  Call call = require(Call::prepare(executable, inputs, makeContext(flags::getThreadCount()),
                                    flags::getPlacement()));
  call.poison(poisonByte);
  require(call.run());
  std::vector<const Array *> results(model.signature.outputs.size());
  for (auto [index, result] : llvm::enumerate(results))
    result = &call.getOutput(index);
  if (flags::check)
    checkResults(model, originals, results);
  handler.handle(results);

  if (flags::bench)
    report.timing = timeCalls(call, model.signature, originals);
  if (flags::bench && flags::explain)
    report.kernelMicroseconds = timeKernels(model, originals);
}

static void run() {
  flags::validate();
  auto start = Clock::now();
  Model model(getOnnxOptions());
  Report report{.compileMilliseconds = getMicrosecondsSince(start) / 1e3};
  if (isTextRequested()) {
    llvm::outs() << printRequestedText(model);
    return;
  }
  // These read the graph a second time.
  model.options.lower.releaseWeights = !flags::check && !(flags::bench && flags::explain);
  ResultHandler handler(model);
  if (flags::interpret)
    runInterpreter(model, handler);
  else if (!flags::compileOnly)
    runCompiled(model, handler, report);
  else if (llvm::errorToBool(model.machine.checkRunsOnHost()))
    crossCompile(model, report);
  else
    load(model, report);
  handler.commit();
  if (flags::json)
    report.printJson(llvm::outs());
  else
    report.printText(llvm::outs());
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "Compiles a tensor graph, and runs it\n", run);
}

// Takes a case through the compiler, as far as some stage.

#include "Stages.h"

#include "PlaceEdits.h"
#include "ScheduleEdits.h"

#include "Compile/Steps.h"
#include "Interpreter/Compare.h"
#include "Interpreter/Interpreter.h"
#include "Nest/Machine.h"
#include "OptionTable.h"
#include "gk/Engine/Call.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace mlir;
using namespace gk;
using namespace gk::test;

bool test::canRun(StringRef cpu) {
  llvm::Expected<Machine> machine = Machine::get(cpu);
  return !llvm::errorToBool(machine ? machine->checkRunsOnHost() : machine.takeError());
}

static PipelineOptions readOptions(func::FuncOp function) {
  PipelineOptions options;
  if (auto target = function->getAttrOfType<StringAttr>(targetAttr))
    options.expand.target = target.str();
  if (auto cpu = function->getAttrOfType<StringAttr>(cpuAttr))
    options.lower.cpu = cpu.str();
  options.fuse.fusion = !function->hasAttr(unfusedAttr);
  return options;
}

/// Shows at once what real threads would show only now and then: a unit that needs an earlier one.
static void runInReverse(void *, GkTask task, void *closure, int64_t count, int64_t) {
  while (count-- > 0)
    task(closure, count, count + 1);
}

static FailureOr<SmallVector<Array>> callOnce(const Executable &executable, ArrayRef<Array> inputs,
                                              GkContext context, uint8_t poison,
                                              Location location) {
  SmallVector<Array> guarded;
  for (const Array &input : inputs)
    guarded.push_back(input.clone(Array::Placement::Guarded));
  auto call = gk::Call::prepare(executable, guarded, context, Array::Placement::Guarded);
  if (call)
    call->poison(poison);
  std::string error = llvm::toString(call ? call->run() : call.takeError());

  ArrayRef<Parameter> outputs = executable.getSignature().outputs;
  auto overwritten = llvm::map_range(outputs, std::mem_fn(&Parameter::overwrites));
  for (auto [index, before, after] : llvm::enumerate(inputs, guarded))
    if ((!error.empty() || !llvm::is_contained(overwritten, index)) &&
        std::memcmp(before.data(), after.data(), before.bytes()) != 0)
      return emitError(location) << "the call changed input " << index;
  if (!error.empty())
    return emitError(location, error);
  SmallVector<Array> results;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Array &result = results.emplace_back(call->getOutput(index).clone());
    if (result.dtype() == DType::Bool &&
        llvm::any_of(result.elements<uint8_t>(), [](uint8_t byte) { return byte > 1; }))
      return emitError(location) << "result " << index << " has an i1 that is neither 0 nor 1";
  }
  return results;
}

/// Calls the code with three divisions of its work, each time on buffers with another poison.
static FailureOr<SmallVector<Array>>
callThrice(const Executable &executable, ArrayRef<Array> inputs, int threads, Location location) {
  FailureOr<SmallVector<Array>> results = callOnce(executable, inputs, {}, 0xFF, location);
  if (failed(results))
    return failure();
  for (auto [context, poison] :
       {std::pair(GkContext{runInReverse}, 0x5A), std::pair(makeContext(threads), 0x00)}) {
    FailureOr<SmallVector<Array>> again = callOnce(executable, inputs, context, poison, location);
    if (failed(again))
      return failure();
    for (auto [index, first, second] : llvm::enumerate(*results, *again)) {
      if (std::memcmp(first.data(), second.data(), first.bytes()) == 0)
        continue;
      std::optional<std::string> fault = findMismatch(second, first);
      if (!fault)
        fault = findWrongZero(second, first);
      if (fault)
        return emitError(location) << "a result depends on the threads, or on unwritten memory\n"
                                   << "result " << index << ": " << *fault;
    }
  }
  return results;
}

/// Takes three functions in four through one of the stages after fusion, and then through text.
static LogicalResult printAndParseSome(OwningOpRef<ModuleOp> &module, func::FuncOp source,
                                       PipelineOptions &options, const ExpanderRegistry &registry) {
  using enum PipelineStage;
  constexpr std::array stops{Schedule, PackConstants, PlanBuffers, Lower};
  PipelineStage stop =
      stops[llvm::xxh3_64bits(debugString(source.getFunctionType()) + source.getName().str()) %
            stops.size()];
  if (stop == Lower)
    return success();
  if (failed(runPipeline(*module, options, Expand, stop, registry)))
    return failure();
  options.expand = {};
  std::string text;
  llvm::raw_string_ostream stream(text);
  module->print(stream, OpPrintingFlags().enableDebugInfo());
  module = parseSourceString<ModuleOp>(text, source.getContext());
  return success(module.get() != nullptr);
}

FailureOr<Runner> test::prepare(func::FuncOp function, Stage stage) {
  static const ExpanderRegistry registry = ExpanderRegistry::builtin();
  setenv("GK_VERIFY_STAGES", "1", /*overwrite=*/0);
  if (stage == Stage::Source)
    return Runner([function](ArrayRef<Array> inputs) { return interpret(function, inputs); });

  auto module = std::make_shared<OwningOpRef<ModuleOp>>(ModuleOp::create(function.getLoc()));
  func::FuncOp copy = function.clone();
  module->get().push_back(copy);
  if (stage == Stage::Fused) {
    if (failed(runPipeline(**module, readOptions(function), PipelineStage::Expand,
                           PipelineStage::Fuse, registry)) ||
        failed(verify(copy)))
      return failure();
    return Runner([module, copy](ArrayRef<Array> inputs) { return interpret(copy, inputs); });
  }

  PipelineOptions options = readOptions(function);
  if (auto seed = function->getAttrOfType<IntegerAttr>(editsAttr)) {
    if (failed(runPipeline(**module, keepIndexChecks(options), PipelineStage::Expand,
                           PipelineStage::Fuse, registry)))
      return failure();
    llvm::Expected<Machine> machine = Machine::get(options.lower.cpu);
    if (!machine)
      return function.emitError(llvm::toString(machine.takeError()));
    if (failed(editSchedules(copy, *machine, seed.getInt())) ||
        failed(runPipeline(**module, options, PipelineStage::Schedule, PipelineStage::PlanBuffers)))
      return failure();
    editPlaces(copy, *machine, seed.getInt());
    options.expand = {};
  }
  if (failed(printAndParseSome(*module, function, options, registry)))
    return failure();
  FailureOr<Executable> compiled = compile(**module, options, {}, registry);
  if (failed(compiled) || failed(verify(**module)))
    return failure();
  auto threads = function->getAttrOfType<IntegerAttr>(threadsAttr);
  return Runner([executable = std::make_shared<Executable>(std::move(*compiled)),
                 count = threads ? threads.getInt() : 3,
                 location = function.getLoc()](ArrayRef<Array> inputs) {
    return callThrice(*executable, inputs, count, location);
  });
}

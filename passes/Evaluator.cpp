// Code is compiled in a context of its own, since a running pass may load no dialect into its
// context. That also frees whatever the compiler made on the way.

#include "Evaluator.h"

#include "Analysis/FunctionSizes.h"
#include "Dialect/ErrorTrap.h"
#include "Dialect/OpSupport.h"
#include "Dialect/Resources.h"
#include "Engine/Load.h"
#include "Expand/Expand.h"
#include "Interpreter/Interpreter.h"
#include "Nest/ContractionLoops.h"
#include "Transforms/Rules.h"
#include "gk/Passes/Passes.h"
#include "gk/Runtime/Threads.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-optimize"

using namespace mlir;
using namespace gk;

using Arrays = SmallVector<Array>;

/// Whether interpreting the primitives takes less time than compiling them would.
static bool isSmall(func::FuncOp function) {
  constexpr int64_t maxElements = 1 << 14, maxProducts = 1 << 18;
  auto hasFewElements = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return !tensor || (tensor.hasStaticShape() && tensor.getNumElements() <= maxElements);
  };
  FunctionSizes sizes(function);
  return llvm::all_of(function.getOps(), [&](Operation &op) {
    std::optional<ContractionLoops> loops = ContractionLoops::get(&op, sizes.at(&op));
    return llvm::all_of(op.getResultTypes(), hasFewElements) &&
           (!loops ||
            (product(loops->kept) * product(loops->reduced)).getConstant() <= maxProducts);
  });
}

/// The data of a large constant, if it lies in memory as an argument's does.
static const char *findRawData(ElementsAttr data) {
  bool hasBits = isa<DenseElementsAttr>(data) && data.getElementType().isInteger(1);
  bool isTiny = isa<DenseElementsAttr>(data) && data.size() <= maxFoldedElements;
  return hasBits || isTiny ? nullptr : getRawBytes(data).data();
}

/// Turns the large constants into arguments, so that nothing copies them.
static std::vector<GkBuffer> takeConstants(func::FuncOp function) {
  std::vector<GkBuffer> buffers;
  Block &body = function.front();
  for (ConstantOp constant : llvm::make_early_inc_range(body.getOps<ConstantOp>()))
    if (const char *data = findRawData(constant.getValue())) {
      // Generated code writes neither.
      buffers.push_back(
          {const_cast<char *>(data), const_cast<int64_t *>(constant.getType().getShape().data())});
      constant.replaceAllUsesWith(body.addArgument(constant.getType(), constant.getLoc()));
      constant.erase();
    }
  function.setType(
      FunctionType::get(function.getContext(), body.getArgumentTypes(), function.getResultTypes()));
  return buffers;
}

static llvm::Expected<Arrays> call(const Executable &executable, ArrayRef<GkBuffer> inputs) {
  Arrays results;
  std::vector<GkBuffer> outputs;
  std::vector<Parameter> parameters = executable.getSignature().outputs;
  outputs.reserve(parameters.size());
  for (Parameter &parameter : parameters)
    outputs.push_back(
        {results.emplace_back(parameter.dtype, parameter.shape).data(), parameter.shape.data()});
  int64_t workspaceBytes = 0;
  if (llvm::Error error = executable.inferShapes(inputs.data(), outputs.data(), workspaceBytes))
    return error;
  Array workspace(DType::U8, {workspaceBytes});
  // One thread, since the user's limit on threads is not known here, and a process may yet fork.
  if (llvm::Error error =
          executable.run(makeContext(1), inputs.data(), outputs.data(), workspace.data()))
    return error;
  return results;
}

static llvm::Expected<Arrays> compileAndCall(ModuleOp module, ArrayRef<GkBuffer> inputs,
                                             const ExpanderRegistry &registry) {
  llvm::Expected<Machine> host = Machine::get("");
  if (!host)
    return host.takeError();
  std::string bytecode;
  llvm::raw_string_ostream stream(bytecode);
  if (failed(writeBytecodeToFile(module, stream)))
    return llvm::createStringError("the module has no bytecode");

  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<GkDialect, func::FuncDialect>();
  ErrorTrap trap(&context);
  OwningOpRef<ModuleOp> copy = parseSourceString<ModuleOp>(bytecode, &context);
  auto lower = [&]() -> ModuleOp {
    auto passes = PassManager::on<ModuleOp>(&context);
    passes.enableVerifier(false);
    addPipeline(passes, {.optimize = {.enabled = false}}, registry, PipelineStage::Fuse);
    return copy && succeeded(passes.run(*copy)) ? *copy : nullptr;
  };
  FailureOr<Executable> executable = loadExecutable(lower, *host);
  if (failed(executable))
    return llvm::createStringError(trap.getMessage());
  try {
    return call(*executable, inputs);
  } catch (const RuntimeError &error) {
    return llvm::createStringError(error.what());
  }
}

llvm::Expected<Arrays> gk::evaluateOnHost(ModuleOp module) {
  static const ExpanderRegistry registry = ExpanderRegistry::builtin();
  ErrorTrap trap(module.getContext());
  func::FuncOp function = *module.getOps<func::FuncOp>().begin();
  FrozenRewritePatternSet rules = getGraphRules(module.getContext());
  if (failed(expand(function, registry, {.simplifier = &rules})))
    return llvm::createStringError(trap.getMessage());

  bool interprets = isSmall(function);
  LDBG() << (interprets ? "interpreting " : "compiling ") << function.getNumResults()
         << " constants";
  if (!interprets)
    return compileAndCall(module, takeConstants(function), registry);
  FailureOr<Arrays> results = interpret(function, {});
  if (failed(results))
    return llvm::createStringError(trap.getMessage());
  return std::move(*results);
}

#undef DEBUG_TYPE

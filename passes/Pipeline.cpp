// The order of the stages, and their names on command lines.

#include "BackEnd.h"
#include "Formats.h"
#include "gk/Expand/Registry.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace gk;

static OptimizePassOptions getOptimizeOptions(const PipelineOptions &options) {
  OptimizePassOptions optimize = options.optimize;
  optimize.rules &= options.expand.simplify;
  optimize.copyViews |= options.expand.target != "cpu";
  optimize.releaseWeights |= options.lower.releaseWeights;
  return optimize;
}

void gk::addLegalization(OpPassManager &passes, const PipelineOptions &options,
                         const ExpanderRegistry &registry) {
  if (options.expand.target != "cpu" && options.optimize.enabled && options.expand.only.empty())
    passes.addPass(createRecognizePass({.target = options.expand.target,
                                        .libraries = options.expand.libraries,
                                        .plugins = options.expand.plugins,
                                        .skip = options.expand.skip},
                                       registry));
  QuantizePassOptions quantize = options.quantize;
  // Their weights are laid out by computing constants.
  quantize.integerLayers &= options.optimize.enabled;
  quantize.target = options.expand.target;
  passes.addPass(createQuantizePass(quantize));
  OptimizePassOptions optimize = getOptimizeOptions(options);
  // Another target need not run the ops on constants. For the CPU, one evaluation serves for all.
  optimize.constants &= options.expand.target != "cpu";
  passes.addPass(createOptimizePass(optimize));
  passes.addPass(createExpandPass(options.expand, registry, options.onReport));
}

/// Expands for the target and then for the CPU, and optimises before and after.
static void addExpansion(OpPassManager &passes, const PipelineOptions &options,
                         const ExpanderRegistry &registry) {
  addLegalization(passes, options, registry);
  if (options.expand.target != "cpu")
    passes.addPass(createExpandPass({.libraries = llvm::to_vector(listLibraries(options.expand)),
                                     .plugins = options.expand.plugins,
                                     .simplify = false},
                                    registry));
  OptimizePassOptions optimize = getOptimizeOptions(options);
  // Simplifying again would undo the target's choices.
  optimize.rules = false;
  passes.addPass(createOptimizePass(optimize));
}

static void addFusion(OpPassManager &passes, const PipelineOptions &options) {
  LayoutPassOptions layout = options.layout;
  layout.releaseWeights |= options.lower.releaseWeights;
  if (options.expand.target == "cpu" && options.optimize.enabled)
    passes.addPass(createLayoutPass(layout));
  passes.addNestedPass<func::FuncOp>(createFusePass(options.fuse));
}

void gk::addPipeline(OpPassManager &passes, const PipelineOptions &options,
                     const ExpanderRegistry &registry, PipelineStage first, PipelineStage last) {
  auto includes = [&](PipelineStage stage) { return first <= stage && stage <= last; };
  if (includes(PipelineStage::Expand))
    addExpansion(passes, last > PipelineStage::Fuse ? keepIndexChecks(options) : options, registry);
  if (includes(PipelineStage::Fuse))
    addFusion(passes, options);
  LowerToLLVMPassOptions lower = options.lower;
  lower.chains &= options.fuse.fusion;
  if (includes(PipelineStage::Lower))
    passes.addPass(createLowerToLLVMPass(lower));
  else
    addPlanningPasses(passes, lower, first, last);
}

namespace {
/// Every option of the pipeline's passes.
class PipelineFlags : public PassPipelineOptions<PipelineFlags> {
public:
  PipelineFlags() {
    forEachOption(options, Audience::Pipelines,
                  [&](const OptionInfo &info, auto &field) { add(info, field); });
  }

  const PipelineOptions &read() const {
    for (const std::function<void()> &fill : fillers)
      fill();
    return options;
  }

private:
  template <typename Field>
  void add(const OptionInfo &info, Field &field) {
    if constexpr (isListField<Field>) {
      auto &flag = getFlag<ListOption<typename Field::value_type>>(info);
      fillers.emplace_back([&] { field.assign(flag.begin(), flag.end()); });
    } else {
      auto &flag = getFlag<Option<Field>>(info, llvm::cl::init(field));
      fillers.emplace_back([&] { field = flag.getValue(); });
    }
  }

  /// Passes whose options have one name share a flag.
  template <typename Flag>
  Flag &getFlag(const OptionInfo &info, const auto &...settings) {
    std::unique_ptr<llvm::cl::Option> &flag = flags[info.name];
    if (!flag)
      flag = std::make_unique<Flag>(*this, info.name, llvm::cl::desc(info.help), settings...);
    return static_cast<Flag &>(*flag);
  }

  PipelineOptions options;
  llvm::StringMap<std::unique_ptr<llvm::cl::Option>> flags;
  /// Each copies a flag's value into `options`.
  std::vector<std::function<void()>> fillers;
};
} // namespace

void gk::registerPasses(const ExpanderRegistry &registry) {
  registerPass([registry] { return createRecognizePass({}, registry); });
  registerPass([] { return createQuantizePass(); });
  registerPass([] { return createOptimizePass(); });
  registerPass([registry] { return createExpandPass({}, registry); });
  registerPass([] { return createPartitionPass(); });
  registerPass([] { return createExplainSizesPass(); });
  registerPass([] { return createLayoutPass(); });
  registerPass([] { return createFusePass(); });
  registerPass([] { return createChainPass(); });
  registerPass([] { return createSchedulePass(); });
  registerPass([] { return createPackConstantsPass(); });
  registerPass([] { return createPlanBuffersPass(); });
  registerPass([] { return createEmitPass(); });
  registerPass([] { return createLowerToLLVMPass(); });
  registerPass(createConvertGkToLinalgPass);
  registerPass([] { return createConvertGkToTosaPass(); });
  registerPass(createConvertLinalgToGkPass);
  PassPipelineRegistration<PipelineFlags>(
      "gk-pipeline", "Optimise, expand, fuse and lower to the LLVM dialect",
      [registry](OpPassManager &passes, const PipelineFlags &flags) {
        addPipeline(passes, flags.read(), registry);
      });
}

// The order of the stages, and their names on command lines.

#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace gk;

void gk::addPipeline(OpPassManager &passes, const PipelineOptions &options,
                     const ExpanderRegistry &registry, PipelineStage first, PipelineStage last) {
  auto includes = [&](PipelineStage stage) { return first <= stage && stage <= last; };
  if (includes(PipelineStage::Expand)) {
    ExpandPassOptions expand = options.expand;
    // Our own code can check indices, whether or not the target could.
    if (includes(PipelineStage::Lower))
      expand.skip.push_back(CheckIndexOp::getOperationName().str());
    passes.addPass(createExpandPass(expand, registry));
    // Simplifying again would undo the target's choices.
    if (options.expand.target != "cpu")
      passes.addPass(createExpandPass({.libraries = options.expand.libraries,
                                       .plugins = options.expand.plugins,
                                       .simplify = false},
                                      registry));
  }
  if (includes(PipelineStage::Fuse))
    passes.addNestedPass<func::FuncOp>(createFusePass(options.fuse));
  if (includes(PipelineStage::Lower))
    passes.addPass(createLowerToLLVMPass(options.lower));
}

namespace {
struct PipelineFlags : PassPipelineOptions<PipelineFlags> {
  using Help = llvm::cl::desc;
  Option<std::string> target{*this, "target", Help("As in gk-expand"), llvm::cl::init("cpu")};
  ListOption<std::string> libraries{*this, "library", Help("As in gk-expand")};
  ListOption<std::string> plugins{*this, "plugin", Help("As in gk-expand")};
  Option<bool> fusion{*this, "fusion", Help("As in gk-fuse"), llvm::cl::init(true)};
  Option<bool> remarks{*this, "remarks", Help("As in gk-fuse")};
  Option<std::string> cpu{*this, "cpu", Help("As in gk-lower-to-llvm")};
  Option<std::string> triple{*this, "triple", Help("As in gk-lower-to-llvm")};
  Option<bool> fastMath{*this, "fast-math", Help("As in gk-lower-to-llvm")};
};
} // namespace

void gk::registerPasses(const ExpanderRegistry &registry) {
  registerPass([registry] { return createExpandPass({}, registry); });
  registerPass([] { return createFusePass(); });
  registerPass([] { return createLowerToLLVMPass(); });
  registerPass(createConvertGkToLinalgPass);
  registerPass(createConvertLinalgToGkPass);
  PassPipelineRegistration<PipelineFlags>(
      "gk-pipeline", "Expand, fuse and lower to the LLVM dialect",
      [registry](OpPassManager &passes, const PipelineFlags &flags) {
        PipelineOptions options = {
            .expand = {.target = flags.target,
                       .libraries = {flags.libraries.begin(), flags.libraries.end()},
                       .plugins = {flags.plugins.begin(), flags.plugins.end()}},
            .fuse = {.fusion = flags.fusion, .remarks = flags.remarks},
            .lower = {.cpu = flags.cpu, .triple = flags.triple, .fastMath = flags.fastMath}};
        addPipeline(passes, options, registry);
      });
}

// GraphKernel's passes.

#ifndef GK_PASSES_PASSES_H
#define GK_PASSES_PASSES_H

#include "gk/Expand/Report.h"

#include "mlir/Pass/Pass.h"

namespace gk {

class ExpanderRegistry;

#define GEN_PASS_DECL
#include "gk/Passes/Passes.h.inc"

/// `--gk-expand` with these expanders, in place of the built-in ones. `onReport` learns what stays
/// illegal, also if the pass fails.
std::unique_ptr<mlir::Pass> createExpandPass(ExpandPassOptions options, ExpanderRegistry registry,
                                             OnReport onReport = {});
/// `--gk-recognize` with the patterns of these expanders.
std::unique_ptr<mlir::Pass> createRecognizePass(RecognizePassOptions options,
                                                ExpanderRegistry registry);

/// The options of each pass, as docs/passes.md describes them.
struct PipelineOptions {
  ExpandPassOptions expand;
  FusePassOptions fuse;
  /// For every stage after fusion.
  LowerToLLVMPassOptions lower;
  OptimizePassOptions optimize;
  /// Learns which ops stay illegal for the target.
  OnReport onReport;
  /// Runs just before fusion, for the target `cpu`.
  LayoutPassOptions layout;
  /// Runs first. Only the target `cpu` gets integer layers.
  QuantizePassOptions quantize;
};

/// `Lower` is `--gk-lower-to-llvm`, and so does whatever the three before it have not.
enum class PipelineStage : uint8_t { Expand, Fuse, Schedule, PackConstants, PlanBuffers, Lower };

/// Adds the passes that make a module legal for its target, and no more.
void addLegalization(mlir::OpPassManager &passes, const PipelineOptions &options,
                     const ExpanderRegistry &registry);

/// Adds the stages from `first` to `last` to a pass manager of modules. Composites that the target
/// keeps are expanded for the CPU before fusion.
void addPipeline(mlir::OpPassManager &passes, const PipelineOptions &options,
                 const ExpanderRegistry &registry, PipelineStage first = PipelineStage::Expand,
                 PipelineStage last = PipelineStage::Lower);

/// Makes the passes and `gk-pipeline` known to command lines and textual pipelines.
void registerPasses(const ExpanderRegistry &registry);

} // namespace gk

#endif // GK_PASSES_PASSES_H

// GraphKernel's passes.

#ifndef GK_PASSES_PASSES_H
#define GK_PASSES_PASSES_H

#include "mlir/Pass/Pass.h"

namespace gk {

class ExpanderRegistry;

#define GEN_PASS_DECL
#include "gk/Passes/Passes.h.inc"

/// `--gk-expand` with these expanders, in place of the built-in ones.
std::unique_ptr<mlir::Pass> createExpandPass(ExpandPassOptions options, ExpanderRegistry registry);

/// Makes the passes known to command lines and textual pipelines.
void registerPasses(const ExpanderRegistry &registry);

} // namespace gk

#endif // GK_PASSES_PASSES_H

// What --gk-recognize and --gk-expand both load: a target, and the user's expanders.

#ifndef GK_PASSES_EXPANDSETTINGS_H
#define GK_PASSES_EXPANDSETTINGS_H

#include "Expand/Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// Resets `settings` to those for the target of that name. A mistake is a diagnostic.
mlir::LogicalResult loadSettings(mlir::MLIRContext &context, llvm::StringRef target,
                                 ExpandOptions &settings);

/// `given`, with the expanders of these files and of the target's. Null after a diagnostic.
std::shared_ptr<const ExpanderRegistry>
extendRegistry(mlir::MLIRContext &context, std::shared_ptr<const ExpanderRegistry> given,
               const Target &target, llvm::ArrayRef<std::string> plugins,
               llvm::ArrayRef<std::string> libraries);

} // namespace gk

#endif // GK_PASSES_EXPANDSETTINGS_H

// The two symbols that a compiled model exports.

#ifndef GK_TOOLS_GKCOMPILE_ENTRYPOINTS_H
#define GK_TOOLS_GKCOMPILE_ENTRYPOINTS_H

#include "Constants.h"
#include "Engine/LoweredFunction.h"
#include "Nest/Machine.h"

namespace gk::tool {

/// Hides the module's functions behind NAME_shapes and NAME_run, which check the processor and
/// their arguments, and supply the constants.
void addEntryPoints(llvm::Module &module, const LoweredFunction &function, llvm::StringRef name,
                    ConstantTable constants, const Machine &machine);

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_ENTRYPOINTS_H

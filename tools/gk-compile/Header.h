// The C header of a compiled model.

#ifndef GK_TOOLS_GKCOMPILE_HEADER_H
#define GK_TOOLS_GKCOMPILE_HEADER_H

#include "Engine/LoweredFunction.h"
#include "Nest/Machine.h"

namespace gk::tool {

/// Declares NAME_shapes and NAME_run. It includes only standard headers.
std::string makeHeader(const LoweredFunction &function, llvm::StringRef name,
                       const Machine &machine, bool hasWeightFile);

/// Whether a file that begins like this came from `makeHeader`.
bool isGeneratedHeader(llvm::StringRef opening);

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_HEADER_H

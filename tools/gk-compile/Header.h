// The C header of a compiled model.

#ifndef GK_TOOLS_GKCOMPILE_HEADER_H
#define GK_TOOLS_GKCOMPILE_HEADER_H

#include "Nest/Machine.h"
#include "gk/Engine/Signature.h"

namespace gk::tool {

/// Declares NAME_shapes and NAME_run. It includes only standard headers.
std::string makeHeader(const Signature &signature, llvm::StringRef name, const Machine &machine,
                       bool hasWeightFile);

/// Whether a file that begins like this came from `makeHeader`.
bool isGeneratedHeader(llvm::StringRef opening);

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_HEADER_H

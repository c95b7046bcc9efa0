// Applies --kernel-dir.

#ifndef GK_TOOLS_GKTRANSLATE_KERNELFOLDER_H
#define GK_TOOLS_GKTRANSLATE_KERNELFOLDER_H

#include "Common/Outputs.h"

#include "llvm/ADT/ArrayRef.h"

namespace gk::tool {

/// Adds a file for each document to `outputs`, and prints its path to `list`. The rest of an older
/// export is to be removed. A file that no export wrote is neither removed nor replaced.
void writeKernelFolder(const std::filesystem::path &folder, llvm::ArrayRef<std::string> documents,
                       Outputs &outputs, llvm::raw_ostream &list);

} // namespace gk::tool

#endif // GK_TOOLS_GKTRANSLATE_KERNELFOLDER_H

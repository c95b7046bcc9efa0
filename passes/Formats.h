// The formats that a target profile may name.

#ifndef GK_PASSES_FORMATS_H
#define GK_PASSES_FORMATS_H

#include "Expand/Target/Target.h"
#include "gk/Passes/Passes.h"

namespace gk {

/// A built-in profile, or else the one in the file of that name, in any format that has a writer.
llvm::Expected<Target> loadTarget(llvm::StringRef nameOrPath);

/// The templates that the target's profile names, and then those of the options.
std::vector<std::string> listLibraries(const ExpandPassOptions &options);

} // namespace gk

#endif // GK_PASSES_FORMATS_H

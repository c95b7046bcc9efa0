// Generates a large module's code on several threads.

#ifndef GK_LIB_ENGINE_SPLITCODEGEN_H
#define GK_LIB_ENGINE_SPLITCODEGEN_H

#include "Engine/Emit.h"
#include "Nest/Machine.h"

namespace gk {

/// Object files that together hold the module: one if it is small, and at most one for each core.
/// `target` is a target machine of `machine`. The module is used up.
std::vector<llvm::SmallString<0>> emitObjects(llvm::Module &module, llvm::TargetMachine &target,
                                              const Machine &machine, OnProgress onProgress);

} // namespace gk

#endif // GK_LIB_ENGINE_SPLITCODEGEN_H

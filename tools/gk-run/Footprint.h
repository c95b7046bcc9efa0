// Refuses a run that cannot fit in memory, before any of its work.

#ifndef GK_TOOLS_GKRUN_FOOTPRINT_H
#define GK_TOOLS_GKRUN_FOOTPRINT_H

#include "Common/Model.h"

namespace gk::tool {

/// Fails if the tensors do not fit, with what the flags make of them. One that has a size which is
/// still dynamic counts as empty.
void checkFootprint(const Model &model, llvm::ArrayRef<Parameter> inputs,
                    llvm::ArrayRef<Parameter> outputs);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_FOOTPRINT_H

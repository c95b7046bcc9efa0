// The flags of gk-run and gk-compile that are options of passes.

#ifndef GK_TOOLS_COMMON_PIPELINEFLAGS_H
#define GK_TOOLS_COMMON_PIPELINEFLAGS_H

#include "gk/Passes/Passes.h"

namespace gk::tool {

/// Adds a flag for each `Flag` of Passes.td.
void registerPipelineFlags(llvm::cl::OptionCategory &category);
/// What the command line made of them.
const PipelineOptions &getPipelineOptions();

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_PIPELINEFLAGS_H

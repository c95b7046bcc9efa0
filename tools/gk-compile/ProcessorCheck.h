// Lets a compiled model find out whether the processor has its instructions.

#ifndef GK_TOOLS_GKCOMPILE_PROCESSORCHECK_H
#define GK_TOOLS_GKCOMPILE_PROCESSORCHECK_H

#include "Nest/Machine.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace gk::tool {

/// Limits a function to the instructions that every processor of the architecture has.
void useBaseline(llvm::Function &function, const Machine &machine);

/// Adds a function of no arguments that returns null, or a message that names an extension which
/// `machine` has and the running processor lacks.
llvm::Function *addProcessorCheck(llvm::Module &module, const Machine &machine);

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_PROCESSORCHECK_H

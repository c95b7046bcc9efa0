// The name of a compilation in the cache.

#ifndef GK_TOOLS_CAPI_KEY_H
#define GK_TOOLS_CAPI_KEY_H

#include "Nest/Machine.h"
#include "gk/Passes/Passes.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk::capi {

/// A digest of all that decides the code: the graph with its weights and places, the options, the
/// processor, and the compiler's own build. Nothing if that build has no name.
std::optional<std::string> makeCacheKey(mlir::ModuleOp module, PipelineOptions options,
                                        const Machine &machine);

} // namespace gk::capi

#endif // GK_TOOLS_CAPI_KEY_H

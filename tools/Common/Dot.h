// Draws a fused graph for Graphviz.

#ifndef GK_TOOLS_COMMON_DOT_H
#define GK_TOOLS_COMMON_DOT_H

#include "gk/Engine/Signature.h"

namespace gk::tool {

/// Ops are nodes, kernels are clusters, and edges carry types.
std::string drawGraph(mlir::FunctionOpInterface function, const Signature &signature);

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_DOT_H

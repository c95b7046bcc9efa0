// Draws a fused or a partitioned graph for Graphviz.

#ifndef GK_PASSES_DOT_H
#define GK_PASSES_DOT_H

#include "gk/Engine/Signature.h"

namespace gk {

/// Ops are nodes, kernels are clusters, and edges carry types. A target's part is one node.
std::string drawGraph(mlir::FunctionOpInterface function, const Signature &signature);

} // namespace gk

#endif // GK_PASSES_DOT_H

// Puts the nodes of a graph in an order in which they can run.

#ifndef GK_LIB_TRANSLATE_ONNX_ORDER_H
#define GK_LIB_TRANSLATE_ONNX_ORDER_H

#include "NodeNames.h"

#include "llvm/Support/Error.h"

namespace gk::onnx_import {

/// Moves each node ahead of those that read its outputs, in the branches too. Nodes that are in
/// such an order stay as they are. A cycle is an error.
llvm::Error sortNodes(Nodes &nodes);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_ORDER_H

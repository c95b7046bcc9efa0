// ONNX as the format of a target.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_FORMAT_H
#define GK_LIB_TRANSLATE_ONNXWRITER_FORMAT_H

#include "Expand/Target/Format.h"
#include "Graph.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::onnx_export {

const Format &getFormat();

/// The nodes of a function whose ops are legal. Otherwise it emits an error.
mlir::FailureOr<Model> buildModel(mlir::func::FuncOp function, const Profile &profile,
                                  const Profile *host);

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_FORMAT_H

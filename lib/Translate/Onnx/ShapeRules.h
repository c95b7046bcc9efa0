// The rules that turn ONNX's conventions for shapes and axes into ours.

#ifndef GK_LIB_TRANSLATE_ONNX_SHAPERULES_H
#define GK_LIB_TRANSLATE_ONNX_SHAPERULES_H

#include "Node.h"

namespace gk::onnx_import {

Results importConstant(Node &op);
Results importConstantOfShape(Node &op);
Results importRange(Node &op);
Results importShape(Node &op);
Results importReshape(Node &op);
Results importExpand(Node &op);
Results importSqueeze(Node &op);
Results importUnsqueeze(Node &op);
Results importTranspose(Node &op);
Results importSlice(Node &op);
Results importSplit(Node &op);
Results importPad(Node &op);
Results importOneHot(Node &op);

/// Creates a `gk.dynamic_pad`. `value` is null unless the mode is "constant".
Tensor padDynamically(Tensor x, llvm::StringRef mode, Tensor value, llvm::ArrayRef<Size> low,
                      llvm::ArrayRef<Size> high);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_SHAPERULES_H

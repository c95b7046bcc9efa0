// The files beside a model.

#ifndef GK_LIB_TRANSLATE_ONNX_FILES_H
#define GK_LIB_TRANSLATE_ONNX_FILES_H

#include "mlir/IR/AsmState.h"
#include "llvm/Support/Error.h"

#include <onnx/onnx_pb.h>

#include <set>

namespace gk::onnx_import {

/// How the text starts that Git LFS leaves in place of a file that it has not fetched.
constexpr llvm::StringLiteral lfsPointerStart = "version https://git-lfs";
constexpr llvm::StringLiteral lfsPointerAdvice =
    "is a Git LFS pointer: fetch the real file with 'git lfs pull'";

/// Copies the `bytes` of `tensor` from its file, so that later changes to the file do not reach it.
/// The paths that the graph's initializers name for their data.
std::set<std::string> listDataFiles(const onnx::GraphProto &graph, llvm::StringRef modelPath);

/// `modelPath` is empty for a model in memory.
llvm::Expected<mlir::AsmResourceBlob> readExternalData(const onnx::TensorProto &tensor,
                                                       llvm::StringRef modelPath, uint64_t bytes);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_FILES_H

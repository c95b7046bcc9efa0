// ONNX models. docs/onnx.md describes what is supported.

#ifndef GK_LIB_TRANSLATE_ONNX_H
#define GK_LIB_TRANSLATE_ONNX_H

#include "Expand/Target/Profile.h"
#include "gk/Translate/OnnxOptions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gk {

/// Reads a model into a verified module with one function, and loads the dialects that it needs.
/// Large tensors become resources of the context. On bad input, it emits an error and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(llvm::StringRef path, mlir::MLIRContext &context,
                                             const OnnxOptions &options = {});
/// The same for a model in memory, which can have no external data.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(llvm::MemoryBufferRef model,
                                             mlir::MLIRContext &context,
                                             const OnnxOptions &options = {});

/// The file beside a model that holds its weights, if they take more than 2 GB.
struct OnnxDataFile {
  std::string name;
  /// Appends to it. Null if there can be no such file.
  std::function<void(llvm::StringRef)> write;
  /// Whether smaller weights go there too.
  bool isWanted = false;
};

/// Writes a function that is legal for a profile of the format "onnx", or else emits an error.
/// With a `host`, its own ops obey that, and only the functions that it calls obey `profile`.
mlir::LogicalResult writeOnnx(mlir::func::FuncOp function, const Profile &profile,
                              llvm::raw_ostream &stream, const OnnxDataFile &dataFile = {},
                              const Profile *host = nullptr);

/// Prints a Markdown table of the supported ops.
void printOnnxOps(llvm::raw_ostream &out);

} // namespace gk

#endif // GK_LIB_TRANSLATE_ONNX_H

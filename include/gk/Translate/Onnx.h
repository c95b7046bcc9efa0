// ONNX models. docs/onnx.md describes what is supported.

#ifndef GK_TRANSLATE_ONNX_H
#define GK_TRANSLATE_ONNX_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gk {

struct OnnxOptions {
  /// What the caller will pass as an input.
  struct Input {
    llvm::SmallVector<int64_t> shape;
    /// Optional: the elements, as they lie in memory. If they decide a shape, an axis or a branch,
    /// the function holds only for these values. They must outlive the import.
    llvm::ArrayRef<char> bytes;
  };

  /// Sizes to fix, as "SYMBOL=SIZE" or "INPUT.AXIS=SIZE". An unknown name is an error.
  std::vector<std::string> dims;
  /// Optional: is told the names of the inputs, and describes those to specialise the function on.
  std::function<std::map<std::string, Input>(llvm::ArrayRef<std::string> names)> describeInputs;
};

/// Reads a model into a verified module with one function, and loads the dialects that it needs.
/// Large tensors become resources of the context. On bad input, it emits an error and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(llvm::StringRef path, mlir::MLIRContext &context,
                                             const OnnxOptions &options = {});
/// The same for a model in memory, which can have no external data.
mlir::OwningOpRef<mlir::ModuleOp> importOnnx(llvm::MemoryBufferRef model,
                                             mlir::MLIRContext &context,
                                             const OnnxOptions &options = {});

/// Prints a Markdown table of the supported ops.
void printOnnxOps(llvm::raw_ostream &out);

} // namespace gk

#endif // GK_TRANSLATE_ONNX_H

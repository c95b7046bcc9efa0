// MindSpore's graph-kernel JSON, in and out. docs/kernel-json.md describes the format.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_H
#define GK_LIB_TRANSLATE_KERNELJSON_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <string>
#include <vector>

namespace gk {

/// Reads a kernel into a verified module with one function, and loads the dialects that it needs.
/// On bad input, it emits an error at the buffer's name and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importKernelJson(llvm::MemoryBufferRef file,
                                                   mlir::MLIRContext &context);

/// Prints a Markdown table of the ops that the importer knows.
void printKernelJsonOps(llvm::raw_ostream &out);

/// How many JSON documents a function becomes.
enum class KernelJsonFiles : uint8_t {
  One,
  /// One for each `gk.kernel`, to be run in order. Tensors keep their names between them.
  PerKernel,
};

/// The documents for the module's one function, in which the ops that the format lacks are
/// expanded. On failure, it emits an error.
mlir::FailureOr<std::vector<std::string>> exportKernelJson(mlir::ModuleOp module,
                                                           KernelJsonFiles files);

} // namespace gk

#endif // GK_LIB_TRANSLATE_KERNELJSON_H

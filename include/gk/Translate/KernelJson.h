// MindSpore's graph-kernel JSON, in and out. docs/kernel-json.md describes the format.

#ifndef GK_TRANSLATE_KERNELJSON_H
#define GK_TRANSLATE_KERNELJSON_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gk {

/// Reads a kernel into a verified module with one function, and loads the dialects that it needs.
/// On bad input, it emits an error at the buffer's name and returns null.
mlir::OwningOpRef<mlir::ModuleOp> importKernelJson(llvm::MemoryBufferRef file,
                                                   mlir::MLIRContext &context);

} // namespace gk

#endif // GK_TRANSLATE_KERNELJSON_H

// Reads a function's signature, in the runtime's terms.

#ifndef GK_ENGINE_SIGNATURE_H
#define GK_ENGINE_SIGNATURE_H

#include "gk/Runtime/Signature.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace gk {

/// It is an error to take or return anything but the dialect's tensors, or to give two inputs one
/// name.
mlir::FailureOr<Signature> readSignature(mlir::FunctionOpInterface function);
/// The same from the parts of a function. The attributes may be null.
mlir::FailureOr<Signature> readSignature(mlir::Location location, llvm::StringRef name,
                                         mlir::FunctionType type, mlir::ArrayAttr argumentAttrs,
                                         mlir::ArrayAttr resultAttrs);

} // namespace gk

#endif // GK_ENGINE_SIGNATURE_H

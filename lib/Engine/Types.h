// From MLIR's types to the runtime's.

#ifndef GK_LIB_ENGINE_TYPES_H
#define GK_LIB_ENGINE_TYPES_H

#include "gk/Engine/Signature.h"

namespace gk {

/// Nothing for a type that no tensor of the dialect holds.
std::optional<DType> getDType(mlir::Type element);

/// `Signature::get` from the parts of a function. The attributes may be null.
mlir::FailureOr<Signature> makeSignature(mlir::Location location, llvm::StringRef name,
                                         mlir::FunctionType type, mlir::ArrayAttr argumentAttrs,
                                         mlir::ArrayAttr resultAttrs);

} // namespace gk

#endif // GK_LIB_ENGINE_TYPES_H

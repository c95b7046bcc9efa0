// From MLIR's types to the runtime's.

#ifndef GK_LIB_ENGINE_TYPES_H
#define GK_LIB_ENGINE_TYPES_H

#include "gk/Runtime/Array.h"

#include "mlir/IR/Types.h"

namespace gk {

/// Nothing for a type that no tensor of the dialect holds.
std::optional<DType> getDType(mlir::Type element);

} // namespace gk

#endif // GK_LIB_ENGINE_TYPES_H

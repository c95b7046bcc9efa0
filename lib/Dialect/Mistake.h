// Errors about the user's input that have no op yet to stand on.

#ifndef GK_LIB_DIALECT_MISTAKE_H
#define GK_LIB_DIALECT_MISTAKE_H

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace gk {

template <typename... Args>
llvm::Error mistake(const char *format, const Args &...args) {
  return llvm::createStringError(llvm::formatv(format, args...));
}

/// Whether it is no mistake to require that two sizes be equal.
inline bool mayBeEqual(int64_t lhs, int64_t rhs) {
  return lhs == rhs || mlir::ShapedType::isDynamic(lhs) || mlir::ShapedType::isDynamic(rhs);
}

} // namespace gk

#endif // GK_LIB_DIALECT_MISTAKE_H

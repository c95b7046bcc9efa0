// Whether a number that a user wrote survives in an integer type.

#ifndef GK_LIB_DIALECT_EXACTNUMBERS_H
#define GK_LIB_DIALECT_EXACTNUMBERS_H

#include "OpSupport.h"

#include "llvm/ADT/APSInt.h"

namespace gk {

/// Whether `number` becomes an `element` without wrapping or losing a fraction. Floats round, and
/// every number has a truth value.
inline bool holdsExactly(mlir::Type element, mlir::Attribute number) {
  if (!element.isInteger() || element.isInteger(1))
    return true;
  auto toNumber = [](mlir::Attribute integer) {
    auto typed = llvm::cast<mlir::IntegerAttr>(integer);
    return llvm::APSInt(typed.getValue(), isUnsigned(typed.getType()));
  };
  if (auto real = llvm::dyn_cast<mlir::FloatAttr>(number)) {
    llvm::APSInt integer(element.getIntOrFloatBitWidth(), isUnsigned(element));
    bool isExact = false;
    return real.getValue().convertToInteger(integer, llvm::APFloat::rmTowardZero, &isExact) ==
           llvm::APFloat::opOK;
  }
  return llvm::APSInt::isSameValue(toNumber(convertElement(number, element)), toNumber(number));
}

} // namespace gk

#endif // GK_LIB_DIALECT_EXACTNUMBERS_H

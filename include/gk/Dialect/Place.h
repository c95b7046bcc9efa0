// A piece of memory that a kernel may write, as `#gk.buffers` names it.

#ifndef GK_DIALECT_PLACE_H
#define GK_DIALECT_PLACE_H

#include "mlir/IR/OpImplementation.h"

#include <compare>

namespace gk {

struct Place {
  enum class Kind : uint8_t { Argument, Result, Slot };
  Kind kind;
  /// Of the function's argument or result, or of the slot in the workspace.
  unsigned number;

  auto operator<=>(const Place &) const = default;
  /// Such as "slot 2".
  std::string str() const;
};

inline llvm::hash_code hash_value(Place place) {
  return llvm::hash_combine(place.kind, place.number);
}

mlir::FailureOr<llvm::SmallVector<Place>> parsePlaces(mlir::AsmParser &parser);
void printPlaces(mlir::AsmPrinter &printer, llvm::ArrayRef<Place> places);

} // namespace gk

#endif // GK_DIALECT_PLACE_H

// An entry of the `tiles` of `#gk.contraction`.

#ifndef GK_DIALECT_TILESHAPE_H
#define GK_DIALECT_TILESHAPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"

#include <string>

namespace gk {

/// A block of a product whose sums stay in registers.
struct TileShape {
  int64_t rows, columns;
  bool operator==(const TileShape &) const = default;
};

inline llvm::hash_code hash_value(const TileShape &tile) {
  return llvm::hash_combine(tile.rows, tile.columns);
}

/// As in "[6x16, 4x16]".
std::string formatTiles(llvm::ArrayRef<TileShape> tiles);

} // namespace gk

#endif // GK_DIALECT_TILESHAPE_H

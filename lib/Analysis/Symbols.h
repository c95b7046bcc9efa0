// What each symbol of an extent stands for.

#ifndef GK_LIB_ANALYSIS_SYMBOLS_H
#define GK_LIB_ANALYSIS_SYMBOLS_H

#include "Extent.h"

#include "mlir/IR/Value.h"

#include <map>

namespace gk {

/// A definition, in terms of earlier symbols only. It holds whatever else the checks establish.
struct Symbol {
  enum class Kind : uint8_t {
    Dim,       ///< Axis `axis` of the tensor `value`, which no primitive made.
    Index,     ///< The `index` value `value`, which is no polynomial.
    Broadcast, ///< What operands[0] and operands[1] broadcast to.
    IsNotOne,  ///< 0 if operands[0] is 1, else 1: the stride of an axis that may repeat.
    Blocks,    ///< How many blocks of operands[1] cover operands[0], which may be negative.
    IsWithin,  ///< 1 if operands[1] <= operands[0] <= operands[2], else 0.
    Local,     ///< Number operands[0] of those that a kernel defines. It is about operands[1].
  };
  Kind kind;
  mlir::Value value;
  int64_t axis = 0;
  Extents operands;
};

/// Some extents and what they are for, in a form that a `std::map` can look up.
using ExtentsKey = std::vector<int64_t>;
ExtentsKey makeKey(uint8_t kind, llvm::ArrayRef<Extent> extents);

class Symbols {
public:
  /// The one symbol with this definition.
  Extent get(const Symbol &symbol);
  const Symbol &operator[](SymbolId id) const { return symbols[id]; }

  /// Says that an axis of what a branch or loop hands over always has this size, or with none that
  /// it needs a symbol of its own.
  void defineSize(mlir::Value tensor, int64_t axis, std::optional<Extent> size) {
    definedSizes[{tensor, axis}] = std::move(size);
  }
  std::optional<Extent> findDefinedSize(mlir::Value tensor, int64_t axis) const {
    return definedSizes.lookup({tensor, axis});
  }

private:
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, std::optional<Extent>> definedSizes;
  std::vector<Symbol> symbols;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, SymbolId> ofValues;
  std::map<ExtentsKey, SymbolId> ofExtents;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SYMBOLS_H

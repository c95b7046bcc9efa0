// The innermost loops of contractions, as a table.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H
#define GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H

#include "Nest/Contraction.h"
#include "Nest/Machine.h"
#include "gk/Dialect/TileShape.h"

namespace gk {

/// Adds the products of a few scalars of one factor and a row of a panel of the other to a tile.
struct Microkernel {
  enum class Number : uint8_t { F16, BF16, F32, F64, I8, U8, I16, I32, I64 };

  /// Whether it can multiply `lhs`, as its scalars, by `rhs`, as its panels, without loss.
  bool multiplies(const Contraction &contraction) const;
  /// The types in which it reads them. Narrower factors are widened first.
  mlir::Type getScalarType(const Contraction &contraction) const;
  mlir::Type getPanelType(const Contraction &contraction) const;

  /// The accumulators in one register.
  int64_t countLanes() const;

  llvm::StringRef name;
  Instructions needs;
  Number scalars, panel, accumulator;
  int64_t registerBits;
  /// The largest tile that leaves registers for the factors.
  TileShape tile;
  /// The packed layout: so many terms of a column lie side by side in a panel.
  int64_t interleavedTerms = 1;
};

/// Best first.
llvm::ArrayRef<Microkernel> getMicrokernels();

/// The rows that the machine runs and that multiply these factors, best first. There is always one.
llvm::SmallVector<const Microkernel *>
listMicrokernels(const Contraction &contraction, const Machine &machine,
                 llvm::ArrayRef<Microkernel> table = getMicrokernels());

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H

// A contraction, with every decision on how it is multiplied. One factor is cut into panels a few
// vectors wide. The other is read where it lies, one element at a time, through any views: a
// convolution's windows are never copied.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_CONTRACTIONSTEP_H
#define GK_LIB_SCHEDULE_CONTRACTION_CONTRACTIONSTEP_H

#include "Microkernels.h"
#include "Schedule/Step.h"
#include "gk/Dialect/Attributes.h"

namespace gk {

enum class Panels : uint8_t {
  Copied,  ///< Each unit lays its own out.
  Packed,  ///< They are a constant, which is laid out at compile time.
  InPlace, ///< They are read where they lie. The matrix is at least one panel wide.
};

/// The tiles for panels of one width.
struct Tiles {
  /// More would run out of pointers.
  static constexpr int64_t maxRows = 8;
  static constexpr int64_t maxColumns = 128;

  int64_t width;
  /// Tallest first. The last tiles of a block of rows are as short as they can be.
  llvm::SmallVector<int64_t> heights;
};

/// The most that a unit takes of rows and of columns, and the terms of one pass over them.
struct ContractionBlocks {
  int64_t rows, columns, terms;
};

/// Its nest is the epilogue, with one axis for all the rows. A step along the innermost reduced
/// axis passes all the terms that the microkernel interleaves.
struct ContractionStep : StepOfKind<KernelStep::Kind::Contraction> {
  using StepOfKind::StepOfKind;

  /// One of the axes that make up the rows, and its stride in `scalars`.
  struct RowDigit {
    Extent extent, stride;
  };

  const Microkernel *microkernel = nullptr;
  /// The loads of the two factors. Packed panels give the start of a row, at a panel's first
  /// column.
  Node scalars, panel;
  /// The other operands of a gk.block_matmul, as loads or constants.
  llvm::SmallVector<Node, 0> blockFactors;
  /// The microkernel's types. Panels that are not copied may be narrower in memory.
  mlir::Type panelType, accumulator;
  AxisId rowAxis = 0, columnAxis = 0;
  /// Outermost first.
  llvm::SmallVector<RowDigit> rowDigits;

  Panels panels = Panels::Copied;
  /// What the buffer of packed panels must hold.
  PackingAttr packing;
  /// Widest first. The last panel is as narrow as it can be.
  llvm::SmallVector<Tiles, 1> tiles;
  ContractionBlocks blocks{};
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_CONTRACTIONSTEP_H

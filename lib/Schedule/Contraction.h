// Matrix products and convolutions.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_H
#define GK_LIB_SCHEDULE_CONTRACTION_H

#include "Scheduler.h"

namespace gk {

/// One of the axes that make up the rows.
struct RowDigit {
  Extent extent, stride;
};

/// The blocks of accumulators for panels of one width.
struct Tiles {
  int64_t width;
  /// Tallest first. For an unknown count of rows, the last tiles are as short as they can be.
  llvm::SmallVector<int64_t> heights;
};

struct ContractionStep : StepOfKind<KernelStep::Kind::Contraction> {
  using StepOfKind::StepOfKind;

  /// More would run out of pointers.
  static constexpr int64_t maxTileRows = 8;
  static constexpr int64_t maxPanelWidth = 128;
  /// So few rows do not repay the packing of a panel.
  static constexpr int64_t fewRows = 16;

  enum class Panels : uint8_t {
    Copied,   ///< Each unit packs its own.
    Packed,   ///< They are a constant, which was packed at compile time.
    Unpacked, ///< They are read where they lie. The matrix is at least one panel wide.
  };

  struct Product {
    Node scalars, panel;
    AxisId rowAxis, columnAxis;
    llvm::SmallVector<RowDigit> rowDigits;
    /// Widest first. For an unknown count of columns, the last panel is as narrow as it can be.
    llvm::SmallVector<Tiles, 1> tiles;
    Panels panels;
    mlir::Type accumulator;
  };

  Product product;
};

extern const ScheduleFamily contractionFamily;

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_H

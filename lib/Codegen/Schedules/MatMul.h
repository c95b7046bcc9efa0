// Matrix products and convolutions. One factor is cut into panels a few vectors wide. The other is
// read where it lies, one element at a time, through any views: a convolution's windows are never
// copied. A unit multiplies a block of rows by its panels, and then runs the epilogue on it.

#ifndef GK_LIB_CODEGEN_SCHEDULES_MATMUL_H
#define GK_LIB_CODEGEN_SCHEDULES_MATMUL_H

#include "BlockSums.h"
#include "Schedule.h"

#include "Nest/Contraction.h"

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

class MatMulSchedule : public Schedule {
public:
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

  MatMulSchedule(Nest epilogue, Product product, const KernelPlan &plan, const Setting &setting);

  Tiling divide(Code &code) const override;

private:
  struct Tile {
    Int firstRow;
    int64_t height, width;
  };
  /// Where a unit adds up its block of the result, and where it copies panels to.
  struct Scratch {
    mlir::Value sums, panels;
  };

  void emitUnit(Code &code, const Box &unit) const override;
  void multiply(Code &code, const Box &unit, llvm::ArrayRef<Tiles> choices,
                const Scratch &scratch) const;
  void multiply(Code &code, const Box &unit, const Tiles &tiles, const Scratch &scratch) const;
  void multiplyUnpacked(Code &code, const Box &unit, mlir::Value sums) const;
  static void forEachTile(Code &code, const Int &rows, const Tiles &tiles,
                          llvm::function_ref<void(const Tile &)> body);
  /// Nothing for integers, whose sums are exact.
  llvm::SmallVector<BlockSums, 1> describeSums(Code &code, const Box &unit, mlir::Value sums) const;
  void clearSums(Code &code, const Box &unit, const Tiles &tiles, mlir::Value sums) const;
  Memory pack(Code &code, const Box &block, int64_t width, mlir::Value room) const;
  void multiplyTile(Code &code, const Box &block, const Memory &panel, const Tile &tile,
                    mlir::Value sums, bool isOnlyBlock) const;
  llvm::SmallVector<int64_t> chooseDepths() const;
  Int getRowOffset(Code &code, Int row) const;

  Product product;
  mlir::Type type;
  int64_t bytes;
  /// Whether each unit packs or widens its panels into scratch.
  bool copiesPanels;
  /// The length of a row of sums, which bounds the columns of a unit.
  int64_t blockColumns;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_MATMUL_H

// Matrix products and convolutions. One factor is cut into panels a few vectors wide. The other is
// read where it lies, one element at a time, through any views: a convolution's windows are never
// copied. A unit multiplies a block of rows by its panels, and then runs the epilogue on it.

#ifndef GK_LIB_CODEGEN_CONTRACTION_MATMUL_H
#define GK_LIB_CODEGEN_CONTRACTION_MATMUL_H

#include "Codegen/Emit/BlockSums.h"
#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Contraction.h"

namespace gk {

class MatMulEmitter : public StepEmitter {
public:
  MatMulEmitter(const ContractionStep &step, const KernelPlan &plan);

  Tiling divide(Code &code) const override;

private:
  using Panels = ContractionStep::Panels;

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

  const ContractionStep::Product &product;
  const Widths &widths;
  mlir::Type type;
  int64_t bytes;
  /// Whether each unit packs or widens its panels into scratch.
  bool copiesPanels;
  /// The length of a row of sums, which bounds the columns of a unit.
  int64_t blockColumns;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_CONTRACTION_MATMUL_H

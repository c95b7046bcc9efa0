// The innermost loop of a contraction.

#ifndef GK_LIB_CODEGEN_CONTRACTION_MICROKERNEL_H
#define GK_LIB_CODEGEN_CONTRACTION_MICROKERNEL_H

#include "Codegen/Emit/Point.h"
#include "Schedule/Contraction/ContractionStep.h"

namespace gk {

/// Some rows of a block, and the width of the panel that they meet.
struct TileOfRows {
  Int firstRow;
  int64_t height, width;
  /// Whether tiles of other heights share the block.
  bool isMixed = false;
};

/// A matrix of accumulators in memory, with a row for each of the block's.
struct SumsInMemory {
  mlir::Value start;
  int64_t stride;
  /// Whether it holds nothing yet, so that a tile's sums are stored rather than added.
  bool isEmpty;
};

/// The start of each of the tile's rows of scalars. Past the last row, the last row repeats.
llvm::SmallVector<mlir::Value> listTileRows(Code &code, const ContractionStep &step, Point &corner,
                                            const Interval &range, const TileOfRows &tile);
/// Where a term lies in such a row.
Index getIndexAlongRow(const ContractionStep &step);

/// Adds up the products of one tile over the terms of `block`, in registers.
void emitMicrokernel(Code &code, const ContractionStep &step, const KernelPlan &plan,
                     const Box &block, const Memory &panel, const TileOfRows &tile,
                     const SumsInMemory &sums);
/// The same for a gk.block_matmul.
void emitBlockMicrokernel(Code &code, const ContractionStep &step, const KernelPlan &plan,
                          const Box &box, const TileOfRows &tile, const SumsInMemory &sums);

} // namespace gk

#endif // GK_LIB_CODEGEN_CONTRACTION_MICROKERNEL_H

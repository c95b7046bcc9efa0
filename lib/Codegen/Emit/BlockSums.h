// Keeps a sum of very many blocks from drifting.

#ifndef GK_LIB_CODEGEN_EMIT_BLOCKSUMS_H
#define GK_LIB_CODEGEN_EMIT_BLOCKSUMS_H

#include "Tiling.h"

namespace gk {

/// A matrix of floats, to which each block adds its own sums.
struct BlockSums {
  mlir::Value start;
  mlir::Type type;
  Interval rows;
  /// The length of a row, and how much of that is in use. The length is a multiple of `lanes`.
  int64_t stride;
  Int used;
  int64_t lanes;
};

/// Runs `body` on each block. Every so many blocks the sums move to a second array, and only what
/// that addition rounds away stays behind. They are back in place at the end.
void sumBlocks(Code &code, const Tiling &blocks, llvm::ArrayRef<BlockSums> arrays,
               llvm::function_ref<void(const Box &)> body);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_BLOCKSUMS_H

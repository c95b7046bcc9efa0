// The buffer plan that a function's kernels carry, verified and ready to be obeyed.

#ifndef GK_LIB_CODEGEN_MEMORY_LAYOUT_H
#define GK_LIB_CODEGEN_MEMORY_LAYOUT_H

#include "BufferPlan.h"

#include <map>

namespace gk {

/// A plan in which every tensor has a safe place, and each launch knows if it works in place.
struct MemoryLayout : BufferPlan {
  /// A missing or unsafe place is an error at its kernel.
  static mlir::FailureOr<MemoryLayout> read(mlir::func::FuncOp function, const Machine &machine,
                                            SizeAnalysis &sizes);

  /// For each slot, the sizes in bytes of which it takes the largest. There are several only if
  /// which one that is depends on the call.
  std::map<unsigned, Extents> slots;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_LAYOUT_H

// When a kernel may write over a tensor. The planner and the verifier both ask here.

#ifndef GK_LIB_CODEGEN_MEMORY_OVERWRITE_H
#define GK_LIB_CODEGEN_MEMORY_OVERWRITE_H

#include "BufferPlan.h"

namespace gk {

/// Why a place cannot be written yet.
struct Hazard {
  /// It continues "cannot write slot 0, because".
  llvm::StringRef reason;
  /// The later op that stands in the way, if there is one.
  mlir::Operation *op = nullptr;
};

/// What keeps the launch that writes `written` from putting it where `old` lives.
std::optional<Hazard> findHazard(const BufferPlan &plan, StorageId written, StorageId old);

/// Tells the launch that `written` takes the memory of `old`, which it may read too.
void markOverwrite(Launch &launch, StorageId written, StorageId old);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_OVERWRITE_H

// When a tensor may lose its memory. The planner and the verifier both ask here.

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

/// What keeps the event that writes `written` from putting it where `old` lives.
std::optional<Hazard> findHazard(const BufferPlan &plan, StorageId written, StorageId old);

/// The operand that a scatter or a concat starts by copying. In its place, they skip that.
std::optional<StorageId> findCopiedOperand(const Launch &launch);

/// Why the source of a move at this time cannot give up its memory. It continues "because".
std::optional<llvm::StringRef> findWhyUnmovable(const BufferPlan &plan, Time now, const Move &move);

/// Tells the launch that `written` takes the memory of `old`, which it may read too.
void markOverwrite(Launch &launch, StorageId written, StorageId old);

} // namespace gk

#endif // GK_LIB_CODEGEN_MEMORY_OVERWRITE_H

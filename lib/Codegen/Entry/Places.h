// Where each slot and each allocated result lies, as a call goes on.

#ifndef GK_LIB_CODEGEN_ENTRY_PLACES_H
#define GK_LIB_CODEGEN_ENTRY_PLACES_H

#include "Codegen/Emit/Code.h"
#include "Codegen/Memory/Layout.h"

namespace gk {

/// The function that makes an allocated place large enough.
class Reserver {
public:
  explicit Reserver(mlir::ModuleOp module) : module(module) {}
  /// Emits it on first use.
  mlir::LLVM::LLVMFuncOp get(const Setting &setting);

private:
  mlir::ModuleOp module;
  mlir::LLVM::LLVMFuncOp function;
};

/// A place that is traded or allocated has a *cell* on the stack: its address, and then its
/// capacity. An allocated one keeps its memory until the call ends, and only ever grows.
class Places {
public:
  /// From here on, the code may call `releaseAll`.
  Places(Code &code, const MemoryLayout &layout, mlir::Value context);
  /// From here on, it may use the slots.
  void start(mlir::Value memory, const std::map<unsigned, Int> &slotOffsets);

  bool allocates() const { return allocatedCount > 0; }
  mlir::Value locate(Place place);
  /// Each target gets the memory of its source, and the sources get what is left.
  void trade(llvm::ArrayRef<Move> moves);

  struct Growth {
    bool keepsData;
    /// Growing a little on each trip of a loop would take quadratic time.
    bool doubles;
  };
  /// Gives false if the allocator has no memory.
  mlir::Value reserve(mlir::LLVM::LLVMFuncOp reserver, Place place, const Int &bytes,
                      Growth growth);
  /// The address of an allocated place, which is then the caller's to release.
  mlir::Value giveAway(Place place);
  void releaseAll();

private:
  Code &code;
  const MemoryLayout &layout;
  mlir::Value context, workspace;
  std::map<unsigned, Int> offsets;
  std::map<Place, mlir::Value> cells;
  /// The cells of allocated places are one array.
  mlir::Value allocatedCells;
  int64_t allocatedCount = 0;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_PLACES_H

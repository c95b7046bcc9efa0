// The memory of large constants.

#ifndef GK_LIB_DIALECT_RESOURCES_H
#define GK_LIB_DIALECT_RESOURCES_H

#include "mlir/IR/AsmState.h"

#include <new>

namespace gk {

/// Aligned to a cache line. Where MLIR's own blobs would abort, this throws `std::bad_alloc`.
inline mlir::AsmResourceBlob allocateBlob(size_t bytes) {
  constexpr size_t cacheLineBytes = 64;
  auto *data = static_cast<char *>(::operator new(bytes, std::align_val_t(cacheLineBytes)));
  auto release = [](void *memory, size_t, size_t alignment) {
    ::operator delete(memory, std::align_val_t(alignment));
  };
  return {llvm::ArrayRef(data, bytes), cacheLineBytes, release, /*dataIsMutable=*/true};
}

inline mlir::AsmResourceBlob copyToBlob(llvm::ArrayRef<char> bytes) {
  mlir::AsmResourceBlob blob = allocateBlob(bytes.size());
  llvm::copy(bytes, blob.getMutableData().begin());
  return blob;
}

} // namespace gk

#endif // GK_LIB_DIALECT_RESOURCES_H

// The memory of large constants.

#ifndef GK_LIB_DIALECT_RESOURCES_H
#define GK_LIB_DIALECT_RESOURCES_H

#include "gk/Dialect/Dialect.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <new>

namespace gk {

/// The alignment that a blob states. Bytecode demands it of the buffer that it is read from, and
/// small files get no more than this.
inline constexpr size_t statedAlignment = 16;

/// Aligned to a cache line. Where MLIR's own blobs would abort, this throws `std::bad_alloc`.
inline mlir::AsmResourceBlob allocateBlob(size_t bytes) {
  constexpr size_t cacheLineBytes = 64;
  auto *data = static_cast<char *>(::operator new(bytes, std::align_val_t(cacheLineBytes)));
  auto release = [](void *memory, size_t, size_t) {
    ::operator delete(memory, std::align_val_t(cacheLineBytes));
  };
  return {llvm::ArrayRef(data, bytes), statedAlignment, release, /*dataIsMutable=*/true};
}

inline mlir::AsmResourceBlob copyToBlob(llvm::ArrayRef<char> bytes) {
  mlir::AsmResourceBlob blob = allocateBlob(bytes.size());
  llvm::copy(bytes, blob.getMutableData().begin());
  return blob;
}

/// A constant's elements where they lie. A splat has none, nor has a resource without data.
inline llvm::ArrayRef<char> getRawBytes(mlir::ElementsAttr constant) {
  if (auto dense = llvm::dyn_cast<mlir::DenseElementsAttr>(constant))
    return dense.isSplat() ? llvm::ArrayRef<char>() : dense.getRawData();
  auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(constant);
  return resource ? resource.getData() : llvm::ArrayRef<char>();
}

/// The constant whose elements are `bytes`, which has a byte for each i1.
inline mlir::DenseElementsAttr getDense(mlir::ShapedType type, llvm::ArrayRef<char> bytes) {
  if (bytes.empty())
    return mlir::DenseElementsAttr::get(type, llvm::ArrayRef<mlir::Attribute>());
  // MLIR packs i1 into bits.
  if (type.getElementType().isInteger(1))
    return mlir::DenseElementsAttr::get(
        type, llvm::ArrayRef(llvm::SmallVector<bool>(bytes.begin(), bytes.end())));
  return mlir::DenseElementsAttr::getFromRawBuffer(type, bytes);
}

/// A constant's elements, which are copied if it is a resource. Null for anything else, and for a
/// resource whose data is missing.
inline mlir::DenseElementsAttr toDense(mlir::Attribute constant) {
  auto resource = llvm::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(constant);
  if (resource && std::ssize(resource.getData()) ==
                      resource.getNumElements() * getElementBytes(resource.getElementType()))
    return getDense(resource.getType(), resource.getData());
  return llvm::dyn_cast_if_present<mlir::DenseElementsAttr>(constant);
}

} // namespace gk

#endif // GK_LIB_DIALECT_RESOURCES_H

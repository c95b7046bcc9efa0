// A tensor in the host's memory.

#ifndef GK_RUNTIME_ARRAY_H
#define GK_RUNTIME_ARRAY_H

#include "gk/Runtime/ABI.h"
#include "gk/Runtime/Error.h"

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gk {

/// An element type. A `Bool` is a byte that holds 0 or 1.
enum class DType : uint8_t {
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64,
  C64,
  C128
};

int64_t getByteWidth(DType type);

/// The type as MLIR spells it, such as "ui8" or "tensor<2x?xf32>". A negative size is a `?`.
std::string_view spell(DType type);
std::string spell(DType type, std::span<const int64_t> shape);

/// The bytes that such a tensor takes. Throws if a size is negative or the count overflows.
int64_t countBytes(DType type, std::span<const int64_t> shape);

/// An owning, dense, row-major tensor.
class Array {
public:
  enum class Placement : uint8_t {
    /// The data begins at a multiple of 64 bytes.
    Aligned,
    /// The data ends where an inaccessible page begins, so that an overrun faults.
    Guarded
  };

  /// Leaves the elements uninitialised. Throws if the memory cannot be had.
  Array(DType type, std::span<const int64_t> shape, Placement placement = Placement::Aligned);
  Array(DType type, std::initializer_list<int64_t> shape, Placement placement = Placement::Aligned)
      : Array(type, std::span(shape.begin(), shape.size()), placement) {}

  /// Takes over the memory of an array that has at least as many bytes.
  Array(DType type, std::span<const int64_t> shape, Array memory);

  Array clone(Placement placement = Placement::Aligned) const;

  DType dtype() const { return type; }
  const std::vector<int64_t> &shape() const { return sizes; }
  int64_t count() const { return byteCount / getByteWidth(type); }
  int64_t bytes() const { return byteCount; }

  /// Never null, even with no elements.
  void *data() { return storage.get(); }
  const void *data() const { return storage.get(); }

  /// The elements, as a type of their width.
  template <typename T>
  std::span<T> elements() {
    return {static_cast<T *>(data()), byteCount / sizeof(T)};
  }
  template <typename T>
  std::span<const T> elements() const {
    return {static_cast<const T *>(data()), byteCount / sizeof(T)};
  }

private:
  DType type;
  std::vector<int64_t> sizes;
  int64_t byteCount;
  struct Release {
    void operator()(void *data) const;
    std::span<std::byte> mapping; // On the heap, an empty one at the start of the block.
  };
  std::unique_ptr<void, Release> storage;
};

/// Its memory is freed with `free`. It refuses more than the process may have.
GkAllocator getHeapAllocator();

} // namespace gk

#endif // GK_RUNTIME_ARRAY_H

// Sizes and allocates host tensors.

#include "gk/Runtime/Array.h"

#include "Memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace gk {

namespace {
struct Element {
  std::string_view name;
  int64_t bytes;
};
} // namespace

static Element describe(DType type) {
  static constexpr auto elements = std::to_array<Element>({
      {"i1", 1},
      {"i8", 1},
      {"i16", 2},
      {"i32", 4},
      {"i64", 8},
      {"ui8", 1},
      {"ui16", 2},
      {"ui32", 4},
      {"ui64", 8},
      {"f16", 2},
      {"bf16", 2},
      {"f32", 4},
      {"f64", 8},
      {"complex<f32>", 8},
      {"complex<f64>", 16},
  });
  return elements[static_cast<size_t>(type)];
}

int64_t getByteWidth(DType type) { return describe(type).bytes; }

std::string_view spell(DType type) { return describe(type).name; }

std::string spell(DType type, std::span<const int64_t> shape) {
  std::string text = "tensor<";
  for (int64_t size : shape)
    text += (size < 0 ? "?" : std::to_string(size)) + "x";
  return text.append(spell(type)) + ">";
}

int64_t countBytes(DType type, std::span<const int64_t> shape) {
  // Strides must not overflow either, so a size of 0 does not excuse the others.
  int64_t bytes = getByteWidth(type);
  for (int64_t size : shape) {
    if (size < 0)
      throw RuntimeError("a tensor cannot have the size " + std::to_string(size));
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes))
      throw RuntimeError(spell(type, shape) + " is too large: its size in bytes overflows 63 bits");
  }
  return std::ranges::count(shape, 0) ? 0 : bytes;
}

static int64_t getPageSize() { return sysconf(_SC_PAGESIZE); }

static int64_t roundUp(int64_t value, int64_t step) { return (value + step - 1) / step * step; }

constexpr int64_t alignment = 64;

static void *allocateAligned(int64_t bytes) {
  void *data = std::aligned_alloc(alignment, roundUp(std::max(bytes, alignment), alignment));
#ifdef MADV_HUGEPAGE
  // Like NumPy, from the same size: streaming through small pages is bound by TLB misses.
  if (data && bytes >= (4 << 20)) {
    int64_t skipped = -reinterpret_cast<intptr_t>(data) & (getPageSize() - 1);
    madvise(static_cast<std::byte *>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
#endif
  return data;
}

/// Addresses this far apart share a set of the first-level cache.
constexpr int64_t cacheWay = 4096;

/// A start within `cacheWay` of `block`, in another set each time. The C library starts all large
/// blocks in one, and a kernel with many such operands then takes three times as long.
static std::byte *stagger(std::byte *block) {
  constexpr uintptr_t step = 5 * alignment;
  static std::atomic<uintptr_t> next;
  return block + (next.fetch_add(step) - reinterpret_cast<uintptr_t>(block)) % cacheWay;
}

/// Whole pages for `bytes`, and then an inaccessible one. Empty on failure.
static std::span<std::byte> mapWithGuard(int64_t bytes) {
  size_t usable = roundUp(bytes, getPageSize());
  size_t size = usable + getPageSize();
  void *start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return {};
  if (usable == 0 || mprotect(start, usable, PROT_READ | PROT_WRITE) == 0)
    return {static_cast<std::byte *>(start), size};
  munmap(start, size);
  return {};
}

Array::Array(DType type, std::span<const int64_t> shape, Placement placement)
    : type(type), sizes(shape.begin(), shape.end()), byteCount(countBytes(type, shape)),
      storage(nullptr, Release{}) {
  checkFitsInMemory(byteCount, spell(type, shape));
  if (placement == Placement::Aligned) {
    int64_t slack = byteCount >= 16 * cacheWay ? cacheWay : 0;
    if (auto *block = static_cast<std::byte *>(allocateAligned(byteCount + slack)))
      storage = {slack > 0 ? stagger(block) : block, Release{{block, block}}};
  } else if (std::span<std::byte> mapping = mapWithGuard(byteCount); !mapping.empty()) {
    storage = {mapping.last(byteCount + getPageSize()).data(), Release{mapping}};
  }
  if (!storage)
    throw RuntimeError("cannot allocate " + std::to_string(byteCount) + " bytes for " +
                       spell(type, shape) + ": out of memory");
}

Array::Array(DType type, std::span<const int64_t> shape, Array memory)
    : type(type), sizes(shape.begin(), shape.end()), byteCount(countBytes(type, shape)),
      storage(std::move(memory.storage)) {}

Array Array::clone(Placement placement) const {
  Array copy(type, sizes, placement);
  std::memcpy(copy.data(), data(), byteCount);
  return copy;
}

void Array::Release::operator()(void *) const {
  if (mapping.empty())
    std::free(mapping.data());
  else
    munmap(mapping.data(), mapping.size());
}

GkAllocator getHeapAllocator() {
  auto allocate = [](void *, int64_t bytes) {
    return fitsInMemory(bytes) ? allocateAligned(bytes) : nullptr;
  };
  return {allocate, [](void *, void *data) { std::free(data); }};
}

} // namespace gk

// Allocates outputs, and keeps the large ones that were freed last.

#include "Block.h"

#include "Runtime/Memory.h"
#include "Runtime/Pages.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <deque>
#include <mutex>

#include <pthread.h>
#include <sys/mman.h>

namespace gk::python {

/// Below this, malloc reuses memory well enough.
constexpr size_t leastKeptBytes = 64 << 10;
/// Below this, aligning a block to a cache line takes longer than it saves.
constexpr size_t leastAlignedBytes = 1 << 10;
constexpr size_t mostBytesInCache = 256 << 20;
constexpr size_t cacheLineBytes = 64, hugePageBytes = 2 << 20;

namespace {
class Cache {
public:
  /// It is never destroyed, as tensors may outlive every static object.
  static Cache &get() {
    static Cache &cache = *new Cache;
    return cache;
  }

  /// The block of this size that was freed last, or null.
  void *take(size_t size) {
    std::lock_guard lock(mutex);
    auto found = std::ranges::find(blocks, size, &Freed::size);
    used += size;
    peak = std::max(peak, used);
    if (found == blocks.end()) {
      trim();
      return nullptr;
    }
    void *memory = found->memory;
    blocks.erase(found);
    total -= size;
    return memory;
  }

  void keep(void *memory, size_t size) {
    std::lock_guard lock(mutex);
    blocks.push_front({memory, size});
    total += size;
    used -= size;
    trim();
  }

private:
  /// Holds no more than twice what was ever in use at once, however many sizes come.
  void trim() {
    for (; total > std::min(mostBytesInCache, 2 * peak - used); blocks.pop_back()) {
      total -= blocks.back().size;
      dropPages(blocks.back().memory, blocks.back().size);
      std::free(blocks.back().memory);
    }
  }

  Cache() {
    auto unlock = [] { get().mutex.unlock(); };
    pthread_atfork([] { get().mutex.lock(); }, unlock, unlock);
  }

  struct Freed {
    void *memory;
    size_t size;
  };
  std::mutex mutex;
  std::deque<Freed> blocks;
  /// Bytes that are kept, that are in use, and the most that were.
  size_t total = 0, used = 0, peak = 0;
};
} // namespace

/// Rounds up by at most an eighth, so that outputs of dynamic shapes can share blocks.
static size_t getCapacity(size_t bytes) {
  size_t step = std::max(std::bit_floor(bytes) / 8, cacheLineBytes);
  return std::max((bytes + step - 1) / step * step, step);
}

static bool isKept(size_t capacity) {
  return capacity >= leastKeptBytes && capacity <= mostBytesInCache;
}

static void *allocate(size_t capacity) {
  if (capacity < leastAlignedBytes)
    return std::malloc(capacity);
  if (void *kept = isKept(capacity) ? Cache::get().take(capacity) : nullptr)
    return kept;
  bool isHuge = capacity >= 2 * hugePageBytes;
  void *memory = nullptr;
  if (posix_memalign(&memory, isHuge ? hugePageBytes : cacheLineBytes, capacity) == 0 && isHuge)
    madvise(memory, capacity, MADV_HUGEPAGE);
  return memory;
}

Block::Block(size_t size) : memory(allocate(getCapacity(size))), bytes(size) {
  if (!memory)
    throw std::bad_alloc();
}

Block::~Block() {
  if (size_t capacity = getCapacity(bytes); isKept(capacity))
    Cache::get().keep(memory, capacity);
  else
    std::free(memory);
}

GkAllocator Blocks::getAllocator() {
  auto add = [](void *state, int64_t bytes) -> void * {
    try {
      checkFitsInMemory(bytes, "");
      auto block = std::make_unique<Block>(std::max<size_t>(bytes, leastAlignedBytes));
      void *data = block->data();
      static_cast<Blocks *>(state)->blocks.emplace(data, std::move(block));
      return data;
    } catch (const std::exception &) {
      return nullptr;
    }
  };
  return {add, [](void *state, void *data) { static_cast<Blocks *>(state)->take(data); }, this};
}

} // namespace gk::python

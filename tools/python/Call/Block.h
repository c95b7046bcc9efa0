// The memory of an output that is a NumPy array.

#ifndef GK_TOOLS_PYTHON_CALL_BLOCK_H
#define GK_TOOLS_PYTHON_CALL_BLOCK_H

#include "gk/Runtime/ABI.h"

#include <cstddef>
#include <map>
#include <memory>

namespace gk::python {

/// Uninitialised bytes. Large blocks are kept for reuse once they are freed: the system would hand
/// out fresh pages, whose faults take longer than most kernels. It needs no GIL.
class Block {
public:
  /// Throws `std::bad_alloc`.
  explicit Block(size_t size);
  Block(const Block &) = delete;
  ~Block();

  void *data() const { return memory; }
  size_t size() const { return bytes; }

private:
  void *memory;
  size_t bytes;
};

/// The blocks that one call has allocated for late sizes.
class Blocks {
public:
  GkAllocator getAllocator();
  std::unique_ptr<Block> take(void *data) { return std::move(blocks.extract(data).mapped()); }

private:
  std::map<void *, std::unique_ptr<Block>> blocks;
};

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_BLOCK_H

// The memory of an output that is a NumPy array.

#ifndef GK_TOOLS_PYTHON_CALL_BLOCK_H
#define GK_TOOLS_PYTHON_CALL_BLOCK_H

#include <cstddef>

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

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_BLOCK_H

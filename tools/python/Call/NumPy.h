// NumPy's arrays, through Python's buffer protocol.

#ifndef GK_TOOLS_PYTHON_CALL_NUMPY_H
#define GK_TOOLS_PYTHON_CALL_NUMPY_H

#include "Binding.h"
#include "Block.h"

namespace gk::python {

/// Keeps an array's memory in place while it lives.
class Buffer {
public:
  Buffer() = default;
  Buffer(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(&buffer); }

  /// Fails unless the object is an `ndarray` of row-major numbers in this machine's byte order.
  bool view(PyObject *object, bool writable, DLTensor &tensor);

private:
  Py_buffer buffer = {};
};

/// An array of NumPy's `dtype` and the tensor's shape, which lies in the block.
Object makeArray(std::unique_ptr<Block> block, const DLTensor &tensor, PyObject *dtype);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_NUMPY_H

// PyTorch's tensors and threads, through C interfaces that need none of its headers.

#ifndef GK_TOOLS_PYTHON_CALL_TORCH_H
#define GK_TOOLS_PYTHON_CALL_TORCH_H

#include "Binding.h"

namespace gk::python {

class Torch {
public:
  /// Null until the process has imported PyTorch 2.10 or later.
  static const Torch *find();

  bool isTensor(PyObject *object) const;
  /// Fails unless the tensor's memory holds its values, and no gradient would be lost.
  bool view(PyObject *object, DLTensor &tensor) const;
  /// Whether forward-mode differentiation is under way.
  bool mayHaveTangents() const;
  /// A new tensor of PyTorch's `dtype` and this shape, in PyTorch's own memory. It sets the data.
  Object allocate(DLTensor &tensor, size_t bytes, PyObject *dtype) const;
  /// Lets autograd notice a write to a tensor that it has saved.
  void markWritten(PyObject *tensor) const;

private:
  Torch(PyObject *module, Object tensorType);

  struct Exchange;
  const Exchange *exchange;
  Object tensorType, isNegated, isConjugated, requiresGrad, isGradEnabled, incrementVersion;
  Object forwardMode, currentLevel, allocateFresh, allocateKept;
};

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_TORCH_H

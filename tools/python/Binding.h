// What the extension's files share: references, errors, and work without the GIL.

#ifndef GK_TOOLS_PYTHON_BINDING_H
#define GK_TOOLS_PYTHON_BINDING_H

// The stable ABI, so that one build serves Python 3.11 and all later ones.
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include "gk/C/GraphKernel.h"

#include <Python.h>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace gk::python {

/// Thrown once Python's own exception is set.
struct PythonError {};

inline void check(bool succeeded) {
  if (!succeeded)
    throw PythonError();
}

/// Throws the error's message, if there is an error.
void check(GkError *error);

struct DropReference {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, DropReference>;

/// Takes over the result of a call to Python.
inline Object own(PyObject *object) {
  check(object != nullptr);
  return Object(object);
}

/// Names come from files, so the text need not be valid UTF-8.
Object makeString(std::string_view text);

template <typename Function>
Object makeTuple(size_t size, Function makeItem) {
  Object tuple = own(PyTuple_New(size));
  for (size_t i = 0; i < size; ++i)
    PyTuple_SetItem(tuple.get(), i, makeItem(i).release());
  return tuple;
}

Object makeShape(const int64_t *sizes, size_t rank);

/// Sets `graphkernel.Error`, or `MemoryError`.
void raise(const std::exception &error);

/// The function as Python calls it: what it throws becomes an exception.
template <auto function, typename... Args>
PyObject *bind(Args... args) {
  try {
    return function(args...).release();
  } catch (const PythonError &) {
    return nullptr;
  } catch (const std::exception &error) {
    raise(error);
    return nullptr;
  }
}

/// Releases the GIL while it lives. A fork waits for it, so that no child inherits a held lock.
class WithoutGil {
public:
  WithoutGil();
  WithoutGil(const WithoutGil &) = delete;
  ~WithoutGil();

private:
  PyThreadState *state;
};

/// The strings of a tuple of bytes, and then null. They live as long as the tuple.
std::vector<const char *> readOptions(PyObject *tuple);

/// A capsule that owns the model.
Object wrapModel(GkModel *model);
GkModel &unwrapModel(PyObject *capsule);

// Each adds its part of `graphkernel._native` to the module.
void addModelFunctions(PyObject *module);
void addSourceFunctions(PyObject *module);
void addCallableType(PyObject *module);
void addGraphFunctions(PyObject *module);
void addLegalFunctions(PyObject *module);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_BINDING_H

// Uses DLPack's table of C functions: `__dlpack__` alone takes longer than a small call may.

#include "Torch.h"

#include "Threads.h"

#include <dlfcn.h>

namespace gk::python {

/// Below this, malloc reuses memory well enough.
constexpr size_t leastKeptTensorBytes = 512 << 10;

/// DLPack 1's `DLPackExchangeAPI`. A function that fails sets Python's exception.
struct Torch::Exchange {
  uint32_t major, minor;
  const Exchange *older;
  void *allocate, *share, *wrap;
  int (*view)(PyObject *object, DLTensor *tensor);
};

constexpr const char *exchangeAttribute = "__dlpack_c_exchange_api__";

static Object getAttribute(PyObject *object, const char *name) {
  return own(PyObject_GetAttrString(object, name));
}

static Object importModule(const char *name) { return own(PyImport_ImportModule(name)); }

static bool isTrue(PyObject *result) { return own(result).get() == Py_True; }

static bool holds(const Object &method, PyObject *tensor) {
  return isTrue(PyObject_CallFunctionObjArgs(method.get(), tensor, nullptr));
}

Torch::Torch(PyObject *module, Object type) : tensorType(std::move(type)) {
  Object capsule = getAttribute(tensorType.get(), exchangeAttribute);
  exchange = static_cast<Exchange *>(PyCapsule_GetPointer(capsule.get(), "dlpack_exchange_api"));
  check(exchange != nullptr);
  while (exchange && exchange->major != 1)
    exchange = exchange->older;
  if (!exchange)
    throw std::runtime_error("this PyTorch does not speak version 1 of DLPack");

  Object core = getAttribute(module, "_C");
  isNegated = getAttribute(tensorType.get(), "is_neg");
  isConjugated = getAttribute(tensorType.get(), "is_conj");
  requiresGrad = own(PyUnicode_InternFromString("requires_grad"));
  isGradEnabled = getAttribute(core.get(), "is_grad_enabled");
  incrementVersion = getAttribute(core.get(), "_increment_version");
  forwardMode = importModule("torch.autograd.forward_ad");
  currentLevel = own(PyUnicode_InternFromString("_current_level"));
  allocateFresh = getAttribute(importModule("torch._C._dynamo.guards").get(), "_empty_strided_cpu");
  allocateKept = getAttribute(importModule("graphkernel._storage").get(), "allocate");

  Object file = own(PyUnicode_EncodeFSDefault(getAttribute(core.get(), "__file__").get()));
  if (void *library = dlopen(PyBytes_AsString(file.get()), RTLD_LAZY | RTLD_NOLOAD))
    useTorchThreads(library);
}

const Torch *Torch::find() {
  static const Torch *torch;
  static PyObject *name = PyUnicode_InternFromString("torch");
  PyObject *module = torch ? nullptr : PyDict_GetItem(PyImport_GetModuleDict(), name);
  if (module && PyObject_HasAttrString(module, "Tensor"))
    if (Object type = getAttribute(module, "Tensor");
        PyObject_HasAttrString(type.get(), exchangeAttribute))
      torch = new Torch(module, std::move(type));
  return torch;
}

bool Torch::isTensor(PyObject *object) const {
  return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject *>(tensorType.get()));
}

bool Torch::view(PyObject *object, DLTensor &tensor) const {
  if (exchange->view(object, &tensor) != 0) {
    PyErr_Clear();
    return false;
  }
  // DLPack carries neither a pending negation nor a pending conjugation.
  if (holds(isNegated, object) || (tensor.dtype.code == kDLComplex && holds(isConjugated, object)))
    return false;
  return !isTrue(PyObject_GetAttr(object, requiresGrad.get())) ||
         !isTrue(PyObject_CallNoArgs(isGradEnabled.get()));
}

bool Torch::mayHaveTangents() const {
  return PyLong_AsLong(own(PyObject_GetAttr(forwardMode.get(), currentLevel.get())).get()) >= 0;
}

Object Torch::allocate(DLTensor &tensor, size_t bytes, PyObject *dtype) const {
  Object shape = makeShape(tensor.shape, tensor.ndim);
  Object strides = makeTuple(tensor.ndim, [&](int axis) {
    int64_t stride = 1;
    while (++axis < tensor.ndim)
      stride *= std::max<int64_t>(tensor.shape[axis], 1);
    return own(PyLong_FromLongLong(stride));
  });
  const Object &function = bytes < leastKeptTensorBytes ? allocateFresh : allocateKept;
  Object result =
      own(PyObject_CallFunctionObjArgs(function.get(), shape.get(), strides.get(), dtype, nullptr));
  DLTensor made;
  check(exchange->view(result.get(), &made) == 0);
  tensor.data = made.data;
  return result;
}

void Torch::markWritten(PyObject *tensor) const {
  own(PyObject_CallFunction(incrementVersion.get(), "((O))", tensor));
}

} // namespace gk::python

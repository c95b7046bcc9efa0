// The module `graphkernel._native`, which graphkernel/_native.pyi describes.

#include "Binding.h"

#include "Runtime/Failure.h"

#include <atomic>
#include <cstring>
#include <thread>

#include <pthread.h>
#include <unistd.h>

namespace gk::python {

static PyObject *errorType, *outOfRangeType, *badValueType;
static std::atomic<int> threadsWithoutGil;

void check(GkError *error) {
  if (std::unique_ptr<GkError, void (*)(GkError *)> owner{error, gkFreeError})
    throw Failure(gkErrorMessage(error), gkErrorStatus(error));
}

Object makeString(std::string_view text) {
  return own(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

Object makeShape(const int64_t *sizes, size_t rank) {
  return makeTuple(rank, [&](size_t axis) { return own(PyLong_FromLongLong(sizes[axis])); });
}

void raise(const std::exception &error) {
  if (dynamic_cast<const std::bad_alloc *>(&error)) {
    PyErr_NoMemory();
    return;
  }
  const auto *failure = dynamic_cast<const Failure *>(&error);
  int32_t status = failure ? failure->status : GK_ARGUMENT_ERROR;
  PyObject *type = status == GK_INDEX_ERROR    ? outOfRangeType
                   : status == GK_MEMORY_ERROR ? PyExc_MemoryError
                   : status == GK_VALUE_ERROR  ? badValueType
                                               : errorType;
  PyErr_Format(type, "%s", error.what());
}

WithoutGil::WithoutGil() {
  ++threadsWithoutGil;
  state = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --threadsWithoutGil;
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Python is exiting, and ends this daemon thread by unwinding, which would abort here.
    while (true)
      pause();
  }
}

/// The thread that forks holds the GIL, so no new work begins meanwhile.
static void waitForWork() {
  while (threadsWithoutGil > 0)
    std::this_thread::yield();
}

std::vector<const char *> readOptions(PyObject *tuple) {
  std::vector<const char *> options(PyTuple_Size(tuple) + 1);
  for (size_t i = 0; i + 1 < options.size(); ++i)
    check(PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &options[i]));
  return options;
}

static PyObject *addErrorType(PyObject *module, const char *name, const char *meaning,
                              PyObject *bases) {
  PyObject *type = PyErr_NewExceptionWithDoc(name, meaning, bases, nullptr);
  check(PyModule_AddObjectRef(module, std::strrchr(name, '.') + 1, type) == 0);
  return type;
}

static void addErrorTypes(PyObject *module) {
  errorType =
      addErrorType(module, "graphkernel.Error",
                   "A graph cannot be built, compiled or called. The message says why.", nullptr);
  // For some ops, PyTorch raises a RuntimeError where NumPy raises one of these.
  auto alsoBeing = [](PyObject *usual) {
    return own(PyTuple_Pack(3, errorType, usual, PyExc_RuntimeError));
  };
  outOfRangeType = addErrorType(module, "graphkernel._native.OutOfRange",
                                "An index is out of range.", alsoBeing(PyExc_IndexError).get());
  badValueType =
      addErrorType(module, "graphkernel._native.BadValue", "An op has no result for an element.",
                   alsoBeing(PyExc_ValueError).get());
}

static Object createModule() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "graphkernel._native", nullptr, -1};
  Object module = own(PyModule_Create(&definition));
  addErrorTypes(module.get());
  addModelFunctions(module.get());
  addSourceFunctions(module.get());
  addCallableType(module.get());
  addGraphFunctions(module.get());
  addLegalFunctions(module.get());
  pthread_atfork(waitForWork, nullptr, nullptr);
  return module;
}

} // namespace gk::python

PyMODINIT_FUNC PyInit__native() { return gk::python::bind<gk::python::createModule>(); }

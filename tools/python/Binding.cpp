// The module `graphkernel._native`, which graphkernel/_native.pyi describes.

#include "Binding.h"

#include <atomic>
#include <thread>

#include <pthread.h>
#include <unistd.h>

namespace gk::python {

static PyObject *errorType;
static std::atomic<int> threadsWithoutGil;

void check(GkError *error) {
  if (std::unique_ptr<GkError, void (*)(GkError *)> owner{error, gkFreeError})
    throw std::runtime_error(gkErrorMessage(error));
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
  // Whichever step fails sets its own exception.
  Object errors(PyImport_ImportModule("graphkernel._errors"));
  Object message(errors ? PyUnicode_FromFormat("%s", error.what()) : nullptr);
  if (Object made{message ? PyObject_CallMethod(errors.get(), "make_error", "O", message.get())
                          : nullptr})
    PyErr_SetObject(errorType, made.get());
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

void addErrorType(PyObject *module) {
  errorType = PyErr_NewExceptionWithDoc(
      "graphkernel.Error", "A graph cannot be built, compiled or called. The message says why.",
      nullptr, nullptr);
  check(PyModule_AddObjectRef(module, "Error", errorType) == 0);
}

static Object createModule() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "graphkernel._native", nullptr, -1};
  Object module = own(PyModule_Create(&definition));
  addErrorType(module.get());
  addModelFunctions(module.get());
  addCallableType(module.get());
  addGraphFunctions(module.get());
  pthread_atfork(waitForWork, nullptr, nullptr);
  return module;
}

} // namespace gk::python

PyMODINIT_FUNC PyInit__native() { return gk::python::bind<gk::python::createModule>(); }

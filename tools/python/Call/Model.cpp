// Loading, saving and describing a model, through the C API.

#include "Binding.h"

namespace gk::python {

constexpr const char *modelCapsule = "GkModel";

GkModel &unwrapModel(PyObject *capsule) {
  void *model = PyCapsule_GetPointer(capsule, modelCapsule);
  check(model != nullptr);
  return *static_cast<GkModel *>(model);
}

Object wrapModel(GkModel *model) {
  auto destroy = [](PyObject *capsule) { gkFreeModel(&unwrapModel(capsule)); };
  return own(PyCapsule_New(model, modelCapsule, destroy));
}

static Object loadModel(PyObject *, PyObject *args) {
  const char *path = nullptr;
  PyObject *settings = nullptr;
  check(PyArg_ParseTuple(args, "O!y", &PyTuple_Type, &settings, &path));
  std::vector<const char *> options = readOptions(settings);
  GkModel *model = nullptr;
  {
    WithoutGil released;
    check(gkLoadModel(path, options.data(), &model));
  }
  return wrapModel(model);
}

static Object saveModel(PyObject *, PyObject *args) {
  PyObject *capsule = nullptr;
  const char *path = nullptr;
  check(PyArg_ParseTuple(args, "Oy", &capsule, &path));
  const GkModel &model = unwrapModel(capsule);
  {
    WithoutGil released;
    check(gkSaveModel(&model, path));
  }
  return Object(Py_NewRef(Py_None));
}

static Object describeModel(PyObject *, PyObject *args) {
  PyObject *capsule = nullptr;
  const char *what = nullptr;
  check(PyArg_ParseTuple(args, "Os", &capsule, &what));
  const GkModel &model = unwrapModel(capsule);
  char *text = nullptr;
  {
    WithoutGil released;
    check(gkDescribeModel(&model, what, &text));
  }
  std::unique_ptr<char, void (*)(void *)> owner(text, free);
  return makeString(text);
}

template <auto count, auto get>
static Object listParameters(PyObject *, PyObject *capsule) {
  const GkModel &model = unwrapModel(capsule);
  return makeTuple(count(&model), [&](size_t index) {
    const GkParameter &parameter = *get(&model, index);
    return own(Py_BuildValue("O(ii)Oi", makeString(parameter.name).get(), parameter.dtype.code,
                             parameter.dtype.bits, makeShape(parameter.shape, parameter.ndim).get(),
                             parameter.overwrites));
  });
}

void addModelFunctions(PyObject *module) {
  static PyMethodDef functions[] = {
      {"load_model", bind<loadModel>, METH_VARARGS},
      {"save_model", bind<saveModel>, METH_VARARGS},
      {"describe_model", bind<describeModel>, METH_VARARGS},
      {"list_inputs", bind<listParameters<gkCountInputs, gkGetInput>>, METH_O},
      {"list_outputs", bind<listParameters<gkCountOutputs, gkGetOutput>>, METH_O},
      {}};
  check(PyModule_AddFunctions(module, functions) == 0);
}

} // namespace gk::python

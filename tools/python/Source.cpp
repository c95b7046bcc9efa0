// A session reads its model once, and compiles it for each set of outputs that is asked for.

#include "Source.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace gk::python {

constexpr const char *sourceCapsule = "Source";

FileArguments::FileArguments(PyObject *args) {
  PyObject *settings = nullptr;
  check(PyArg_ParseTuple(args, "O!y|y#", &PyTuple_Type, &settings, &path, &data, &size));
  options = readOptions(settings);
}

capi::Source FileArguments::read(function_ref<void(OnnxOptions &)> adjust) const {
  auto readFile = [&](MLIRContext &context, OnnxOptions onnx) {
    if (adjust)
      adjust(onnx);
    return data ? readModule(llvm::MemoryBufferRef(StringRef(data, size), path), context, onnx)
                : readModule(path, context, onnx);
  };
  return capi::readSource(std::make_shared<capi::Context>(path), options.data(), readFile);
}

Object compileSource(function_ref<capi::Source()> read) {
  std::unique_ptr<GkModel> model;
  {
    WithoutGil released;
    model = capi::compileModel(read(), capi::ShowProgress::OnTerminal);
  }
  return wrapModel(model.release());
}

static Object compileFile(PyObject *, PyObject *args) {
  return compileSource([file = FileArguments(args)] { return file.read(); });
}

static std::map<std::string, OnnxOptions::Input> readGivenInputs(PyObject *tuple) {
  std::map<std::string, OnnxOptions::Input> inputs;
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); ++i) {
    const char *name = nullptr, *bytes = nullptr;
    Py_ssize_t count = 0;
    PyObject *shape = nullptr;
    check(PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sO!y#", &name, &PyTuple_Type, &shape, &bytes,
                           &count));
    OnnxOptions::Input &input = inputs[name];
    input.bytes = {bytes, static_cast<size_t>(count)};
    for (Py_ssize_t axis = 0; axis < PyTuple_Size(shape); ++axis)
      input.shape.push_back(PyLong_AsLongLong(PyTuple_GetItem(shape, axis)));
  }
  return inputs;
}

static Object readOnnx(PyObject *, PyObject *args) {
  PyObject *named = nullptr, *described = nullptr;
  check(PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &named, &PyTuple_Type, &described));
  FileArguments file(named);
  std::map<std::string, OnnxOptions::Input> given = readGivenInputs(described);
  std::string interface;
  std::vector<std::string> decisive;
  auto adjust = [&](OnnxOptions &onnx) {
    onnx.isOnnx = true;
    onnx.describeInputs = [&](ArrayRef<std::string>) { return given; };
    onnx.onInterface = [&](const std::string &json) { interface = json; };
    onnx.onElementsUsed = [&](const std::string &name) { decisive.push_back(name); };
  };
  Object outcome;
  try {
    auto source = [&] {
      WithoutGil released;
      return std::make_unique<capi::Source>(file.read(adjust));
    }();
    auto destroy = [](PyObject *capsule) {
      delete static_cast<capi::Source *>(PyCapsule_GetPointer(capsule, sourceCapsule));
    };
    outcome = own(PyCapsule_New(source.release(), sourceCapsule, destroy));
  } catch (const RuntimeError &error) {
    if (interface.empty())
      throw;
    outcome = makeString(error.what());
  }
  Object names = makeTuple(decisive.size(), [&](size_t i) { return makeString(decisive[i]); });
  return own(PyTuple_Pack(3, outcome.get(), makeString(interface).get(), names.get()));
}

/// A copy that has only the results of these names.
static capi::Source selectResults(const capi::Source &source, ArrayRef<const char *> names) {
  capi::Source selected{source.context, nullptr, source.options, source.threads};
  source.context->use([&](MLIRContext &) {
    selected.module = source.module.get().clone();
    func::FuncOp function = *selected.module->getOps<func::FuncOp>().begin();
    llvm::StringSet<> wanted(llvm::from_range, names);
    llvm::BitVector unwanted(function.getNumResults());
    for (unsigned result : llvm::seq(function.getNumResults()))
      unwanted[result] = !wanted.contains(
          function.getResultAttrOfType<StringAttr>(result, GkDialect::nameAttr).getValue());
    function.front().getTerminator()->eraseOperands(unwanted);
    return function.eraseResults(unwanted);
  });
  return selected;
}

static Object compileOutputs(PyObject *, PyObject *args) {
  PyObject *capsule = nullptr, *outputs = nullptr;
  check(PyArg_ParseTuple(args, "OO!", &capsule, &PyTuple_Type, &outputs));
  const auto *source = static_cast<capi::Source *>(PyCapsule_GetPointer(capsule, sourceCapsule));
  check(source != nullptr);
  std::vector<const char *> names = readOptions(outputs);
  return compileSource([&] { return selectResults(*source, ArrayRef(names).drop_back()); });
}

void addSourceFunctions(PyObject *module) {
  static PyMethodDef functions[] = {{"compile_file", bind<compileFile>, METH_VARARGS},
                                    {"read_onnx", bind<readOnnx>, METH_VARARGS},
                                    {"compile_outputs", bind<compileOutputs>, METH_VARARGS},
                                    {}};
  check(PyModule_AddFunctions(module, functions) == 0);
}

} // namespace gk::python

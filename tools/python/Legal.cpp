// Keeps the source beside the legal graph, for checks.

#include "Legal.h"

#include "Compile/Export.h"
#include "Source.h"
#include "Trace/Graph.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"

#include <cstring>

using namespace mlir;

namespace gk::python {

constexpr const char *legalCapsule = "Legal";

namespace {
struct Legal {
  capi::Source source;
  OwningOpRef<ModuleOp> rewritten;
  std::optional<LegalModule> module;

  void use(function_ref<LogicalResult()> work) const {
    WithoutGil released;
    source.context->use([&](MLIRContext &) { return work(); });
  }
};
} // namespace

static int readLegal(PyObject *capsule, Legal **legal) {
  *legal = static_cast<Legal *>(PyCapsule_GetPointer(capsule, legalCapsule));
  return *legal != nullptr;
}

Object legalize(function_ref<capi::Source()> read) {
  auto legal = std::make_unique<Legal>();
  {
    WithoutGil released;
    legal->source = read();
  }
  std::string report;
  PipelineOptions options = legal->source.options;
  options.onReport = [&](const TargetReport &found) { report = found.toJson(); };
  try {
    legal->use([&] {
      legal->rewritten = legal->source.module->clone();
      legal->module = LegalModule::get(*legal->rewritten, options);
      return success(legal->module.has_value());
    });
  } catch (const RuntimeError &error) {
    if (report.empty())
      throw;
    return own(PyTuple_Pack(2, makeString(error.what()).get(), makeString(report).get()));
  }
  auto destroy = [](PyObject *capsule) {
    delete static_cast<Legal *>(PyCapsule_GetPointer(capsule, legalCapsule));
  };
  Object handle = own(PyCapsule_New(legal.release(), legalCapsule, destroy));
  return own(PyTuple_Pack(2, handle.get(), makeString(report).get()));
}

static Object legalizeFile(PyObject *, PyObject *args) {
  return legalize([file = FileArguments(args)] { return file.read(); });
}

static Object printLegal(PyObject *, PyObject *args) {
  Legal *legal = nullptr;
  int elide = 0;
  check(PyArg_ParseTuple(args, "O&p", readLegal, &legal, &elide));
  std::string text;
  legal->use([&] {
    OwningOpRef<ModuleOp> whole = legal->module->split();
    llvm::raw_string_ostream stream(text);
    if (whole)
      whole->print(stream, getPrintingFlags(elide));
    return success(whole.get());
  });
  return makeString(text);
}

static Object drawLegal(PyObject *, PyObject *args) {
  Legal *legal = nullptr;
  check(PyArg_ParseTuple(args, "O&", readLegal, &legal));
  FailureOr<std::string> picture;
  legal->use([&]() -> LogicalResult { return picture = legal->module->draw(); });
  return makeString(*picture);
}

static Object saveLegal(PyObject *, PyObject *args) {
  Legal *legal = nullptr;
  const char *path = nullptr;
  check(PyArg_ParseTuple(args, "O&y", readLegal, &legal, &path));
  legal->use([&] { return legal->module->save(path); });
  return Object(Py_NewRef(Py_None));
}

static Object listLegalInputs(PyObject *, PyObject *args) {
  Legal *legal = nullptr;
  check(PyArg_ParseTuple(args, "O&", readLegal, &legal));
  FailureOr<Signature> signature;
  legal->use([&]() -> LogicalResult {
    return signature = readSignature(*legal->source.module->getOps<func::FuncOp>().begin());
  });
  return makeTuple(signature->inputs.size(),
                   [&](size_t index) { return makeString(signature->inputs[index].name); });
}

/// From an element type as MLIR spells it, a shape and bytes.
static Array readArray(PyObject *tuple) {
  const char *spelling = nullptr;
  PyObject *sizes = nullptr;
  Py_buffer data;
  check(PyArg_ParseTuple(tuple, "sO!y*", &spelling, &PyTuple_Type, &sizes, &data));
  llvm::scope_exit release([&] { PyBuffer_Release(&data); });
  std::vector<int64_t> shape(PyTuple_Size(sizes));
  for (auto [axis, size] : llvm::enumerate(shape))
    size = PyLong_AsLongLong(PyTuple_GetItem(sizes, static_cast<Py_ssize_t>(axis)));
  for (DType type : llvm::enum_seq_inclusive(DType::Bool, DType::C128,
                                             llvm::force_iteration_on_noniterable_enum))
    if (spell(type) == spelling && countBytes(type, shape) == data.len) {
      Array array(type, shape);
      std::memcpy(array.data(), data.buf, data.len);
      return array;
    }
  capi::fail("the bytes are no tensor of " + std::string(spelling));
}

static Object checkLegal(PyObject *, PyObject *args) {
  Legal *legal = nullptr;
  PyObject *arrays = nullptr;
  check(PyArg_ParseTuple(args, "O&O!", readLegal, &legal, &PyTuple_Type, &arrays));
  std::vector<Array> inputs;
  for (Py_ssize_t index : llvm::seq(PyTuple_Size(arrays)))
    inputs.push_back(readArray(PyTuple_GetItem(arrays, index)));
  legal->use([&] { return checkTarget(*legal->source.module, legal->source.options, inputs); });
  return Object(Py_NewRef(Py_None));
}

void addLegalFunctions(PyObject *module) {
  static PyMethodDef functions[] = {{"legalize_file", bind<legalizeFile>, METH_VARARGS},
                                    {"print_legal", bind<printLegal>, METH_VARARGS},
                                    {"draw_legal", bind<drawLegal>, METH_VARARGS},
                                    {"save_legal", bind<saveLegal>, METH_VARARGS},
                                    {"list_legal_inputs", bind<listLegalInputs>, METH_VARARGS},
                                    {"check_legal", bind<checkLegal>, METH_VARARGS},
                                    {}};
  check(PyModule_AddFunctions(module, functions) == 0);
}

} // namespace gk::python

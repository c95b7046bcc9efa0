// `Graph`, as functions that Python can call.

#include "Binding.h"
#include "Dialect/Sizes.h"
#include "Graph.h"
#include "Legal.h"
#include "Source.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

namespace gk::python {

constexpr const char *graphCapsule = "Graph";

// Converters for `PyArg_ParseTuple`, which return whether they succeeded.

static int readGraph(PyObject *capsule, Graph **graph) {
  *graph = static_cast<Graph *>(PyCapsule_GetPointer(capsule, graphCapsule));
  return *graph != nullptr;
}

static int readPlace(PyObject *tuple, Place *place) {
  const char *name = "";
  int succeeded = PyArg_ParseTuple(tuple, "yII", &name, &place->line, &place->column);
  place->name = name;
  return succeeded;
}

template <typename Function>
static auto readList(PyObject *list, Function readItem) {
  std::vector<decltype(readItem(list))> items;
  Py_ssize_t count = PyList_Size(list);
  check(count >= 0);
  items.reserve(count);
  for (Py_ssize_t i = 0; i < count; ++i)
    items.push_back(readItem(PyList_GetItem(list, i)));
  check(!PyErr_Occurred());
  return items;
}

/// A tensor as its id, element type and shape. A size as its id, or if it is static, its value.
static Object describeValue(const Graph &graph, Graph::Id id) {
  mlir::Value value = graph.getValue(id);
  auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(value.getType());
  if (!tensor) {
    SizeSource source = findSizeSource(value);
    return own(source.value ? Py_BuildValue("nss", id, "index", nullptr)
                            : Py_BuildValue("nsL", id, "index", source.number));
  }
  std::string element = llvm::formatv("{0}", tensor.getElementType());
  Object shape = makeShape(tensor.getShape().data(), tensor.getRank());
  return own(Py_BuildValue("nsO", id, element.c_str(), shape.get()));
}

static Object createGraph(PyObject *, PyObject *args) {
  const char *name = nullptr;
  Place place;
  check(PyArg_ParseTuple(args, "sO&", &name, readPlace, &place));
  auto destroy = [](PyObject *capsule) {
    delete static_cast<Graph *>(PyCapsule_GetPointer(capsule, graphCapsule));
  };
  return own(PyCapsule_New(new Graph(name, place), graphCapsule, destroy));
}

static Object addInput(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  const char *type = nullptr, *name = nullptr;
  Place place;
  check(PyArg_ParseTuple(args, "O&ssO&", readGraph, &graph, &type, &name, readPlace, &place));
  return describeValue(*graph, graph->addInput(type, name, place));
}

static Object addConstant(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  const char *type = nullptr;
  Py_buffer data;
  Place place;
  check(PyArg_ParseTuple(args, "O&sy*O&", readGraph, &graph, &type, &data, readPlace, &place));
  llvm::scope_exit release([&] { PyBuffer_Release(&data); });
  llvm::ArrayRef bytes(static_cast<const char *>(data.buf), data.len);
  return describeValue(*graph, graph->addConstant(type, bytes, place));
}

static Object addOp(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  const char *name = nullptr, *attributes = nullptr;
  PyObject *groups = nullptr, *types = nullptr;
  Place place;
  check(PyArg_ParseTuple(args, "O&sOsOO&", readGraph, &graph, &name, &groups, &attributes, &types,
                         readPlace, &place));
  auto operands = readList(groups, [](PyObject *ids) { return readList(ids, PyLong_AsSize_t); });
  auto elements =
      readList(types, [](PyObject *text) { return PyUnicode_AsUTF8AndSize(text, nullptr); });
  std::vector<Graph::Id> ids = graph->addOp(name, operands, attributes, elements, place);
  return makeTuple(ids.size(), [&](size_t index) { return describeValue(*graph, ids[index]); });
}

static Object addOutput(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  Py_ssize_t id = 0;
  const char *attributes = nullptr;
  check(PyArg_ParseTuple(args, "O&ns", readGraph, &graph, &id, &attributes));
  graph->addOutput(id, attributes);
  return Object(Py_NewRef(Py_None));
}

static Object printGraph(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  int elide = 0;
  check(PyArg_ParseTuple(args, "O&p", readGraph, &graph, &elide));
  return makeString(graph->print(elide));
}

static Object compileGraph(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  PyObject *settings = nullptr;
  int consumes = 0;
  check(PyArg_ParseTuple(args, "O&O!p", readGraph, &graph, &PyTuple_Type, &settings, &consumes));
  std::vector<const char *> options = readOptions(settings);
  return compileSource([&] {
    capi::Source source = graph->read(options.data());
    source.options.lower.releaseWeights = consumes != 0;
    return source;
  });
}

static Object legalizeGraph(PyObject *, PyObject *args) {
  Graph *graph = nullptr;
  PyObject *settings = nullptr;
  check(PyArg_ParseTuple(args, "O&O!", readGraph, &graph, &PyTuple_Type, &settings));
  std::vector<const char *> options = readOptions(settings);
  return legalize([&] { return graph->read(options.data()); });
}

void addGraphFunctions(PyObject *module) {
  static PyMethodDef functions[] = {{"create_graph", bind<createGraph>, METH_VARARGS},
                                    {"add_input", bind<addInput>, METH_VARARGS},
                                    {"add_constant", bind<addConstant>, METH_VARARGS},
                                    {"add_op", bind<addOp>, METH_VARARGS},
                                    {"add_output", bind<addOutput>, METH_VARARGS},
                                    {"print_graph", bind<printGraph>, METH_VARARGS},
                                    {"compile_graph", bind<compileGraph>, METH_VARARGS},
                                    {"legalize_graph", bind<legalizeGraph>, METH_VARARGS},
                                    {}};
  check(PyModule_AddFunctions(module, functions) == 0);
}

} // namespace gk::python

// The base class of `graphkernel.Model`. It calls a model on arguments that the C API takes as they
// are, and leaves all others to Python, which converts them or says what is wrong.

#include "Binding.h"
#include "NumPy.h"
#include "Torch.h"

#include <array>
#include <memory_resource>

namespace gk::python {

static size_t countElements(const DLTensor &tensor) {
  size_t count = 1;
  for (int axis = 0; axis < tensor.ndim; ++axis)
    count *= tensor.shape[axis];
  return count;
}

/// Whether `gkRun` takes the tensor for this input, its shape aside.
static bool isUsable(const DLTensor &tensor, const GkParameter &input) {
  DLDataType type = tensor.dtype;
  if (tensor.device.device_type != kDLCPU || type.code != input.dtype.code ||
      type.bits != input.dtype.bits)
    return false;
  if (countElements(tensor) == 0)
    return true;
  int64_t stride = 1;
  for (int axis = tensor.ndim; tensor.strides && axis-- > 0; stride *= tensor.shape[axis])
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride)
      return false;
  return tensor.data != nullptr;
}

namespace {

/// What a call needs to know of a model.
struct Layout {
  explicit Layout(PyObject *owner)
      : capsule(Py_NewRef(owner)), model(&unwrapModel(owner)), isWritten(gkCountInputs(model)) {
    for (size_t i = 0; i < gkCountInputs(model); ++i)
      inputs.push_back(*gkGetInput(model, i));
    for (size_t i = 0; i < gkCountOutputs(model); ++i) {
      const GkParameter &output = outputs.emplace_back(*gkGetOutput(model, i));
      outputAxes += output.ndim;
      if (output.overwrites >= 0)
        isWritten[output.overwrites] = true;
    }
  }

  Object capsule;
  const GkModel *model;
  std::vector<GkParameter> inputs, outputs;
  std::vector<bool> isWritten;
  size_t outputAxes = 0;
};

struct Callable {
  PyObject base;
  Layout *layout;

  static Callable &of(PyObject *self) { return *reinterpret_cast<Callable *>(self); }
};

class Call {
public:
  Call(PyObject *self, PyObject *arguments, bool givesTensors)
      : self(self), arguments(arguments), layout(*Callable::of(self).layout),
        givesTensors(givesTensors) {}

  /// Fails unless every argument can be used as it is. No buffer has the type bfloat16, so Python
  /// passes such an array as uint16 once it has `checked` the types.
  bool viewArguments(bool checked) {
    if (PyTuple_Size(arguments) != std::ssize(inputs))
      return false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      PyObject *argument = PyTuple_GetItem(arguments, i);
      bool isTensor = torch && torch->isTensor(argument);
      givesTensors |= isTensor;
      if (!(isTensor ? torch->view(argument, inputs[i])
                     : buffers[i].view(argument, layout.isWritten[i], inputs[i])))
        return false;
      if (checked)
        inputs[i].dtype = layout.inputs[i].dtype;
      if (!isUsable(inputs[i], layout.inputs[i]))
        return false;
    }
    return !givesTensors || (torch && (checked || !torch->mayHaveTangents()));
  }

  /// Gives a tuple of the outputs.
  Object run() {
    int64_t *room = sizes.data();
    for (size_t i = 0; i < outputs.size(); room += layout.outputs[i++].ndim)
      outputs[i].shape = room;
    check(
        gkInferOutputs(layout.model, inputs.data(), inputs.size(), outputs.data(), outputs.size()));
    Object results = makeTuple(outputs.size(), [&](size_t index) {
      return layout.outputs[index].isLate ? Object(Py_NewRef(Py_None)) : makeOutput(index);
    });
    {
      WithoutGil released;
      GkAllocator allocator = blocks.getAllocator();
      check(gkRunAndAllocate(layout.model, inputs.data(), inputs.size(), outputs.data(),
                             outputs.size(), &allocator));
    }
    for (size_t index = 0; index < outputs.size(); ++index)
      if (layout.outputs[index].isLate)
        PyTuple_SetItem(results.get(), index, makeOutput(index).release());
    return results;
  }

private:
  /// One with a late size has its data already.
  Object makeOutput(size_t index) {
    if (int input = layout.outputs[index].overwrites; input >= 0) {
      PyObject *argument = PyTuple_GetItem(arguments, input);
      if (torch && torch->isTensor(argument))
        torch->markWritten(argument);
      return Object(Py_NewRef(argument));
    }
    DLTensor &output = outputs[index];
    size_t bytes = countElements(output) * (output.dtype.bits / 8);
    static PyObject *ofNumPy = PyUnicode_InternFromString("_numpy_dtypes");
    static PyObject *ofTorch = PyUnicode_InternFromString("_torch_dtypes");
    Object dtypes = own(PyObject_GetAttr(self, givesTensors ? ofTorch : ofNumPy));
    PyObject *dtype = PyTuple_GetItem(dtypes.get(), index);
    std::unique_ptr<Block> block = output.data ? blocks.take(output.data) : nullptr;
    if (givesTensors) {
      // A tensor can be resized only in PyTorch's own memory.
      Object tensor = torch->allocate(output, bytes, dtype);
      if (block && bytes > 0)
        std::memcpy(output.data, block->data(), bytes);
      return tensor;
    }
    if (!block)
      block = std::make_unique<Block>(bytes);
    output.data = block->data();
    return makeArray(std::move(block), output, dtype);
  }

  PyObject *self, *arguments;
  const Layout &layout;
  const Torch *torch = Torch::find();
  bool givesTensors;
  Blocks blocks;
  // A small call should not wait for malloc.
  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource arena{stack.data(), stack.size()};
  std::pmr::vector<Buffer> buffers{layout.inputs.size(), &arena};
  std::pmr::vector<DLTensor> inputs{layout.inputs.size(), &arena};
  std::pmr::vector<DLTensor> outputs{layout.outputs.size(), &arena};
  std::pmr::vector<int64_t> sizes{layout.outputAxes, &arena};
};

} // namespace

static Object callForTuple(PyObject *self, PyObject *args, PyObject *kwargs, bool givesTensors) {
  if (!kwargs || PyDict_Size(kwargs) == 0)
    if (Call call(self, args, givesTensors); call.viewArguments(/*checked=*/false))
      return call.run();
  return own(PyObject_CallMethod(self, "_convert_and_call", "OOi", args, kwargs ? kwargs : Py_None,
                                 givesTensors));
}

static Object callModel(PyObject *self, PyObject *args, PyObject *kwargs) {
  Object results = callForTuple(self, args, kwargs, /*givesTensors=*/false);
  if (PyTuple_Size(results.get()) != 1)
    return results;
  return Object(Py_NewRef(PyTuple_GetItem(results.get(), 0)));
}

static Object callTorch(PyObject *self, PyObject *args) {
  return callForTuple(self, args, nullptr, /*givesTensors=*/true);
}

static Object callConverted(PyObject *self, PyObject *args) {
  PyObject *arguments = nullptr;
  int givesTensors = 0;
  check(PyArg_ParseTuple(args, "O!p", &PyTuple_Type, &arguments, &givesTensors));
  Call call(self, arguments, givesTensors);
  if (!call.viewArguments(/*checked=*/true))
    throw std::runtime_error("an input has no memory that a kernel could read");
  return call.run();
}

static Object createCallable(PyTypeObject *type, PyObject *args, PyObject *) {
  PyObject *capsule = nullptr;
  check(PyArg_ParseTuple(args, "O", &capsule));
  Object self = own(PyType_GenericAlloc(type, 0));
  Callable::of(self.get()).layout = new Layout(capsule);
  return self;
}

static void destroyCallable(PyObject *self) {
  Object type(reinterpret_cast<PyObject *>(Py_TYPE(self)));
  delete Callable::of(self).layout;
  reinterpret_cast<freefunc>(PyType_GetSlot(Py_TYPE(self), Py_tp_free))(self);
}

void addCallableType(PyObject *module) {
  static PyMethodDef methods[] = {{"_call_torch", bind<callTorch>, METH_VARARGS},
                                  {"_call_converted", bind<callConverted>, METH_VARARGS},
                                  {}};
  newfunc create = bind<createCallable>;
  ternaryfunc call = bind<callModel>;
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void *>(create)},
                         {Py_tp_dealloc, reinterpret_cast<void *>(destroyCallable)},
                         {Py_tp_call, reinterpret_cast<void *>(call)},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec = {"graphkernel._native.Callable", sizeof(Callable), 0, Py_TPFLAGS_BASETYPE,
                      slots};
  check(PyModule_AddObjectRef(module, "Callable", own(PyType_FromSpec(&spec)).get()) == 0);
}

} // namespace gk::python

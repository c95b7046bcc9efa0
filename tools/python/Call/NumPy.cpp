// Buffers stand in for NumPy's DLPack, which before version 2.1 refuses a read-only array.

#include "NumPy.h"

#include <optional>

namespace gk::python {

/// The kind of number that a format of Python's `struct` module names.
static std::optional<uint8_t> getTypeCode(std::string_view format) {
  if (format.starts_with('@') || format.starts_with('='))
    format.remove_prefix(1);
  auto isOneOf = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format.front()) != std::string_view::npos;
  };
  if (isOneOf("efd"))
    return kDLFloat;
  if (isOneOf("bhilq"))
    return kDLInt;
  if (isOneOf("BHILQ"))
    return kDLUInt;
  if (format == "?")
    return GK_DL_BOOL;
  if (format == "Zf" || format == "Zd")
    return kDLComplex;
  return std::nullopt;
}

static PyObject *getArrayType() {
  // The GIL guards it. A static's own guard could deadlock with the GIL.
  static PyObject *type;
  if (!type)
    type =
        own(PyObject_GetAttrString(own(PyImport_ImportModule("numpy")).get(), "ndarray")).release();
  return type;
}

bool Buffer::view(PyObject *object, bool writable, DLTensor &tensor) {
  // A subclass, such as a masked array, may mean more than its buffer says.
  if (reinterpret_cast<PyObject *>(Py_TYPE(object)) != getArrayType())
    return false;
  int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0);
  if (PyObject_GetBuffer(object, &buffer, flags) != 0) {
    PyErr_Clear();
    return false;
  }
  std::optional<uint8_t> code = getTypeCode(buffer.format);
  if (code)
    tensor = {buffer.buf,
              {kDLCPU, 0},
              buffer.ndim,
              {*code, static_cast<uint8_t>(8 * buffer.itemsize), 1},
              buffer.shape};
  return code.has_value();
}

namespace {
/// An array's base: it owns a block, and exports it as bytes.
struct Memory {
  PyObject base;
  Block *block;

  static Memory &of(PyObject *self) { return *reinterpret_cast<Memory *>(self); }

  static int getBuffer(PyObject *self, Py_buffer *buffer, int flags) {
    const Block &block = *of(self).block;
    return PyBuffer_FillInfo(buffer, self, block.data(), block.size(), /*readonly=*/0, flags);
  }

  static void destroy(PyObject *self) {
    Object type(reinterpret_cast<PyObject *>(Py_TYPE(self)));
    delete of(self).block;
    PyObject_Free(self);
  }

  static PyTypeObject *createType() {
    PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void *>(getBuffer)},
                           {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
                           {}};
    PyType_Spec spec = {"graphkernel._native.Memory", sizeof(Memory), 0,
                        Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    return reinterpret_cast<PyTypeObject *>(own(PyType_FromSpec(&spec)).release());
  }
};
} // namespace

Object makeArray(std::unique_ptr<Block> block, const DLTensor &tensor, PyObject *dtype) {
  static PyTypeObject *memoryType = Memory::createType();
  Object memory = own(PyType_GenericAlloc(memoryType, 0));
  Memory::of(memory.get()).block = block.release();
  Object shape = makeShape(tensor.shape, tensor.ndim);
  return own(
      PyObject_CallFunctionObjArgs(getArrayType(), shape.get(), dtype, memory.get(), nullptr));
}

} // namespace gk::python

// Reading the files that Python names.

#ifndef GK_TOOLS_PYTHON_SOURCE_H
#define GK_TOOLS_PYTHON_SOURCE_H

#include "Binding.h"
#include "capi/Source.h"

namespace gk::python {

/// The arguments (options, path) or (options, name, contents), which must outlive it.
class FileArguments {
public:
  explicit FileArguments(PyObject *args);

  /// It needs no GIL. `adjust` may add to the options for an ONNX model.
  capi::Source read(llvm::function_ref<void(OnnxOptions &)> adjust = nullptr) const;

private:
  std::vector<const char *> options;
  const char *path = nullptr, *data = nullptr;
  Py_ssize_t size = 0;
};

/// Compiles what `read` gives, without the GIL.
Object compileSource(llvm::function_ref<capi::Source()> read);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_SOURCE_H

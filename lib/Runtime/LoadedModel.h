// A compiled model whose code this process can call.

#ifndef GK_LIB_RUNTIME_LOADEDMODEL_H
#define GK_LIB_RUNTIME_LOADEDMODEL_H

#include "CompiledModel.h"

namespace gk {

/// Many threads may call it at once.
class LoadedModel {
public:
  using Symbols = std::span<const std::pair<std::string, void *>>;

  /// The code finds other functions among `symbols`, or else in the process. It throws if one is
  /// missing, or if this processor cannot run the code.
  explicit LoadedModel(CompiledModel model, Symbols symbols = {});

  /// The two entry points of gk/Runtime/ABI.h, which throw a `Failure` for a failed check. `run`
  /// supplies the context's constants, and `getHeapAllocator()` if it has no allocator.
  /// `inferShapes` gives the bytes of workspace.
  int64_t inferShapes(const GkBuffer *inputs, GkBuffer *outputs) const;
  void run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
           void *workspace) const;

  const CompiledModel compiled;

private:
  std::shared_ptr<char> code;
  std::vector<const void *> constants;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_LOADEDMODEL_H

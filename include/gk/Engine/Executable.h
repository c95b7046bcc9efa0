// A function's machine code, loaded into this process.

#ifndef GK_ENGINE_EXECUTABLE_H
#define GK_ENGINE_EXECUTABLE_H

#include "gk/Engine/Signature.h"
#include "gk/Runtime/ABI.h"
#include "gk/Runtime/KernelReport.h"

#include "llvm/Support/Error.h"

namespace gk {

class LoadedModel;

struct LoadOptions {
  /// Which function to load, if not the only public one, or else `main`.
  std::string function;
  /// Addresses for external functions that the code calls, such as the kernel hook.
  std::vector<std::pair<std::string, void *>> symbols;
};

/// A check in compiled code has failed.
struct CallError : llvm::ErrorInfo<CallError> {
  CallError(int32_t status, std::string text) : status(status), text(std::move(text)) {}
  void log(llvm::raw_ostream &out) const override;
  std::error_code convertToErrorCode() const override;

  static char ID;
  /// One of gk/Runtime/ABI.h.
  int32_t status;
  std::string text;
};

/// What `compile` gives. Copies share the code, and many threads may call it at once. It reads
/// constants where the module's MLIR context keeps them, so it must not outlive that context.
/// `Call` is the simple way to run it.
class Executable {
public:
  explicit Executable(std::shared_ptr<const LoadedModel> loaded) : loaded(std::move(loaded)) {}

  const std::shared_ptr<const LoadedModel> &getLoaded() const { return loaded; }
  const Signature &getSignature() const;
  llvm::ArrayRef<KernelReport> getKernels() const;

  /// The two entry points of gk/Runtime/ABI.h, with a `CallError` for a failed check. They
  /// allocate nothing otherwise, but for late sizes. `run` supplies the context's constants, and
  /// `getHeapAllocator()` if it has no allocator.
  llvm::Error inferShapes(const GkBuffer *inputs, GkBuffer *outputs, int64_t &workspaceBytes) const;
  llvm::Error run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                  void *workspace) const;

private:
  std::shared_ptr<const LoadedModel> loaded;
};

} // namespace gk

#endif // GK_ENGINE_EXECUTABLE_H

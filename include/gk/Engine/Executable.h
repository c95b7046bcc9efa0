// A function's machine code, loaded into this process.

#ifndef GK_ENGINE_EXECUTABLE_H
#define GK_ENGINE_EXECUTABLE_H

#include "gk/Codegen/Machine.h"
#include "gk/Engine/LoweredFunction.h"
#include "gk/Runtime/ABI.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace gk {

struct LoadOptions {
  /// Which function to load, if not the first.
  std::string function;
  /// Addresses for external functions that the code calls, such as the kernel hook.
  std::vector<std::pair<std::string, void *>> symbols;
};

/// Many threads may call it at once. It reads constants where the module's MLIR context keeps them,
/// so it must not outlive that context. `Call` is the simple way to run it.
class Executable {
public:
  /// Compiles a module that was lowered for `machine`. It is an error if the host cannot run that.
  static mlir::FailureOr<Executable> load(mlir::ModuleOp lowered, const Machine &machine,
                                          const LoadOptions &options = {});
  /// The same for the module that `lower` gives, or null on failure. LLVM starts up meanwhile.
  static mlir::FailureOr<Executable> load(llvm::function_ref<mlir::ModuleOp()> lower,
                                          const Machine &machine, const LoadOptions &options = {});

  const Signature &getSignature() const { return function.signature; }
  llvm::ArrayRef<KernelReport> getKernels() const { return function.kernels; }

  /// The two entry points of gk/Runtime/ABI.h, with a failed size check as the error. They
  /// allocate nothing otherwise. `run` supplies the context's constants.
  llvm::Error inferShapes(const GkBuffer *inputs, GkBuffer *outputs, int64_t &workspaceBytes) const;
  llvm::Error run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                  void *workspace) const;

private:
  explicit Executable(LoweredFunction function);

  LoweredFunction function;
  std::vector<const void *> constants;
  std::shared_ptr<llvm::orc::LLJIT> jit;
  GkShapesFunction shapesFunction = nullptr;
  GkRunFunction runFunction = nullptr;
};

} // namespace gk

#endif // GK_ENGINE_EXECUTABLE_H

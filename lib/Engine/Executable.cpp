// Calls loaded code, and turns its failures into errors.

#include "gk/Engine/Executable.h"

#include "Runtime/Failure.h"
#include "Runtime/LoadedModel.h"

using namespace mlir;
using namespace gk;

const Signature &Executable::getSignature() const { return loaded->compiled.signature; }

ArrayRef<KernelReport> Executable::getKernels() const { return loaded->compiled.kernels; }

char CallError::ID;

void CallError::log(llvm::raw_ostream &out) const { out << text; }

std::error_code CallError::convertToErrorCode() const {
  return std::make_error_code(std::errc::invalid_argument);
}

static llvm::Error catchFailure(function_ref<void()> call) {
  try {
    call();
    return llvm::Error::success();
  } catch (const Failure &failure) {
    return llvm::make_error<CallError>(failure.status, failure.what());
  }
}

llvm::Error Executable::inferShapes(const GkBuffer *inputs, GkBuffer *outputs,
                                    int64_t &workspaceBytes) const {
  return catchFailure([&] { workspaceBytes = loaded->inferShapes(inputs, outputs); });
}

llvm::Error Executable::run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                            void *workspace) const {
  return catchFailure([&] { loaded->run(context, inputs, outputs, workspace); });
}

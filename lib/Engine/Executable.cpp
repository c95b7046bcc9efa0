// Calls loaded code, and turns its statuses into errors.

#include "gk/Engine/Executable.h"

#include "LoadedFunction.h"

#include <cinttypes>

using namespace mlir;
using namespace gk;

const Signature &Executable::getSignature() const { return loaded->function.signature; }

ArrayRef<KernelReport> Executable::getKernels() const { return loaded->function.kernels; }

static llvm::Error toError(int32_t status, const GkSizeError &error) {
  if (status == GK_OK)
    return llvm::Error::success();
  if (status == GK_ARGUMENT_ERROR)
    return llvm::createStringError(Twine(error.message));
  std::errc kind =
      status == GK_INDEX_ERROR ? std::errc::result_out_of_range : std::errc::invalid_argument;
  return llvm::createStringError(kind, "%s: %" PRId64 " and %" PRId64, error.message,
                                 error.sizes[0], error.sizes[1]);
}

llvm::Error Executable::inferShapes(const GkBuffer *inputs, GkBuffer *outputs,
                                    int64_t &workspaceBytes) const {
  GkSizeError error = {};
  return toError(loaded->shapes(inputs, outputs, &workspaceBytes, &error), error);
}

llvm::Error Executable::run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                            void *workspace) const {
  context.constants = loaded->constants.data();
  GkSizeError error = {};
  return toError(loaded->run(&context, inputs, outputs, workspace, &error), error);
}

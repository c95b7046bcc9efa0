// Calls loaded code, and turns its statuses into errors.

#include "gk/Engine/Executable.h"

#include "LoadedFunction.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

const Signature &Executable::getSignature() const { return loaded->function.signature; }

ArrayRef<KernelReport> Executable::getKernels() const { return loaded->function.kernels; }

char CallError::ID;

void CallError::log(llvm::raw_ostream &out) const { out << text; }

std::error_code CallError::convertToErrorCode() const {
  return std::make_error_code(std::errc::invalid_argument);
}

static llvm::Error toError(int32_t status, const GkSizeError &error) {
  if (status == GK_OK)
    return llvm::Error::success();
  std::string text = error.message;
  if (status == GK_SIZE_ERROR || status == GK_INDEX_ERROR)
    text += llvm::formatv(": {0} and {1}", error.sizes[0], error.sizes[1]);
  if (status == GK_MEMORY_ERROR)
    text += llvm::formatv(": {0}", error.sizes[0]);
  return llvm::make_error<CallError>(status, std::move(text));
}

llvm::Error Executable::inferShapes(const GkBuffer *inputs, GkBuffer *outputs,
                                    int64_t &workspaceBytes) const {
  GkSizeError error = {};
  return toError(loaded->shapes(inputs, outputs, &workspaceBytes, &error), error);
}

llvm::Error Executable::run(GkContext context, const GkBuffer *inputs, const GkBuffer *outputs,
                            void *workspace) const {
  context.constants = loaded->constants.data();
  if (loaded->function.allocates && !context.allocator.allocate)
    context.allocator = getHeapAllocator();
  GkSizeError error = {};
  return toError(loaded->run(&context, inputs, outputs, workspace, &error), error);
}

// Checks a call's inputs, and allocates the rest of its buffers.

#include "gk/Engine/Call.h"

#include "Runtime/Memory.h"

#include "llvm/Support/MathExtras.h"

using namespace gk;

/// Generated code does not write the shapes of buffers that exist.
static GkBuffer toBuffer(Array &array) {
  return {array.data(), const_cast<int64_t *>(array.shape().data())};
}

llvm::Expected<Call> Call::prepare(const Executable &executable,
                                   llvm::MutableArrayRef<Array> inputs, GkContext context,
                                   Array::Placement placement) {
  const Signature &signature = executable.getSignature();
  if (inputs.size() != signature.inputs.size())
    return llvm::createStringError("'" + signature.name + "' takes " +
                                   llvm::Twine(signature.inputs.size()) + " inputs, but got " +
                                   llvm::Twine(inputs.size()));
  Call call(executable, context);
  for (auto [input, parameter] : llvm::zip_equal(inputs, signature.inputs)) {
    if (llvm::Error error = parameter.check(input.dtype(), input.shape()))
      return error;
    call.inputBuffers.push_back(toBuffer(input));
  }
  try {
    if (llvm::Error error = call.allocate(inputs, placement))
      return error;
  } catch (const RuntimeError &error) {
    return llvm::createStringError(error.what());
  }
  return call;
}

llvm::Error Call::allocate(llvm::MutableArrayRef<Array> inputs, Array::Placement placement) {
  std::vector<Parameter> results = executable->getSignature().outputs;
  for (Parameter &result : results)
    outputBuffers.push_back({nullptr, result.shape.data()});
  int64_t workspaceBytes = 0;
  if (llvm::Error error =
          executable->inferShapes(inputBuffers.data(), outputBuffers.data(), workspaceBytes))
    return error;

  owned.reserve(results.size() + 1); // `outputs` points into it.
  for (auto [result, buffer] : llvm::zip_equal(results, outputBuffers)) {
    outputs.push_back(result.overwrites
                          ? &inputs[*result.overwrites]
                          : &owned.emplace_back(result.dtype, result.shape, placement));
    buffer = toBuffer(*outputs.back());
  }
  // In whole lines, it is aligned before a guard page too.
  checkFitsInMemory(workspaceBytes, "the workspace");
  auto lines = llvm::divideCeilSigned<int64_t, int64_t>(workspaceBytes, GK_WORKSPACE_ALIGNMENT);
  owned.push_back(Array(DType::U8, {lines, GK_WORKSPACE_ALIGNMENT}, placement));
  workspace = owned.back().data();

  // No page is touched yet.
  int64_t total = 0;
  for (const Array &array : llvm::concat<Array>(inputs, owned))
    total += array.bytes();
  checkFitsInMemory(total, "the inputs, outputs and workspace");
  return llvm::Error::success();
}

void Call::poison(uint8_t byte) {
  for (Array &array : owned)
    std::memset(array.data(), byte, array.bytes());
}

// Checks a call's inputs, and allocates the rest of its buffers.

#include "gk/Engine/Call.h"

#include "Runtime/Memory.h"

#include "llvm/Support/MathExtras.h"

#include <map>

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
  Call call(executable, context, placement);
  for (auto [input, parameter] : llvm::zip_equal(inputs, signature.inputs)) {
    if (llvm::Error error = parameter.check(input.dtype(), input.shape()))
      return error;
    call.inputBuffers.push_back(toBuffer(input));
  }
  try {
    if (llvm::Error error = call.allocate(inputs))
      return error;
  } catch (const RuntimeError &error) {
    return llvm::createStringError(error.what());
  }
  return call;
}

llvm::Error Call::allocate(llvm::MutableArrayRef<Array> inputs) {
  std::vector<Parameter> results = executable->getSignature().outputs;
  for (Parameter &result : results)
    outputBuffers.push_back({nullptr, result.shape.data()});
  int64_t workspaceBytes = 0;
  if (llvm::Error error =
          executable->inferShapes(inputBuffers.data(), outputBuffers.data(), workspaceBytes))
    return error;

  owned.reserve(results.size() + 1); // `outputs` points into it.
  for (auto [result, buffer] : llvm::zip_equal(results, outputBuffers)) {
    if (result.isLate) {
      llvm::replace(result.shape, int64_t{GK_LATE_SIZE}, int64_t{0});
      lateOutputs.push_back({outputs.size(), result.shape});
    }
    outputs.push_back(result.overwrites
                          ? &inputs[*result.overwrites]
                          : &owned.emplace_back(result.dtype, result.shape, placement));
    buffer = toBuffer(*outputs.back());
  }
  for (LateOutput &late : lateOutputs)
    outputBuffers[late.index] = {static_cast<void *>(&late.data), late.shape.data()};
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

namespace {
/// Allocates arrays for one run.
struct ArrayHeap {
  static void *allocate(void *state, int64_t bytes) {
    auto &heap = *static_cast<ArrayHeap *>(state);
    try {
      Array array(DType::U8, {bytes}, heap.placement);
      checkFitsInMemory(heap.total + bytes, "");
      heap.total += bytes;
      void *data = array.data();
      if (heap.poisonByte)
        std::memset(data, *heap.poisonByte, bytes);
      heap.arrays.emplace(data, std::move(array));
      return data;
    } catch (const std::exception &) {
      return nullptr;
    }
  }

  static void release(void *state, void *data) { static_cast<ArrayHeap *>(state)->take(data); }

  Array take(void *data) {
    Array array = std::move(arrays.extract(data).mapped());
    total -= array.bytes();
    return array;
  }

  Array::Placement placement;
  std::optional<uint8_t> poisonByte;
  std::map<void *, Array> arrays;
  int64_t total = 0;
};
} // namespace

llvm::Error Call::run() {
  ArrayHeap heap{placement, std::exchange(poisonByte, std::nullopt)};
  context.allocator = {ArrayHeap::allocate, ArrayHeap::release, &heap};
  if (llvm::Error error =
          executable->run(context, inputBuffers.data(), outputBuffers.data(), workspace))
    return error;
  for (const LateOutput &late : lateOutputs) {
    Array &output = *outputs[late.index];
    output = late.data ? Array(output.dtype(), late.shape, heap.take(late.data))
                       : Array(output.dtype(), late.shape);
  }
  assert(heap.arrays.empty() && "a call releases all that it does not return");
  return llvm::Error::success();
}

void Call::poison(uint8_t byte) {
  poisonByte = byte;
  for (Array &array : owned)
    std::memset(array.data(), byte, array.bytes());
}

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
  Call call(executable, inputs, context, placement);
  for (auto [input, parameter] : llvm::zip_equal(inputs, signature.inputs)) {
    if (auto mismatch = parameter.findMismatch(input.dtype(), input.shape()))
      return llvm::createStringError(*mismatch);
    call.inputBuffers.push_back(toBuffer(input));
    call.readsSizes |= parameter.holdsSizes;
  }
  for (const Parameter &output : signature.outputs)
    call.inferred.outputs.push_back(output.shape);
  for (std::vector<int64_t> &shape : call.inferred.outputs)
    call.shapeBuffers.push_back({nullptr, shape.data()});
  if (llvm::Error error = call.fit())
    return error;
  return call;
}

llvm::Error Call::fit() {
  if (llvm::Error error =
          executable->inferShapes(inputBuffers.data(), shapeBuffers.data(), inferred.workspace))
    return error;
  try {
    if (inferred != allocated)
      allocate();
    return llvm::Error::success();
  } catch (const RuntimeError &error) {
    return llvm::createStringError(error.what());
  }
}

void Call::allocate() {
  const std::vector<Parameter> &results = executable->getSignature().outputs;
  // If this throws, the call keeps what it had.
  std::vector<Array> arrays;
  for (auto [result, given] : llvm::zip_equal(results, inferred.outputs)) {
    std::vector<int64_t> shape = result.overwrites ? std::vector<int64_t>{0} : given;
    llvm::replace(shape, int64_t{GK_LATE_SIZE}, int64_t{0});
    arrays.emplace_back(result.dtype, shape, placement);
  }
  // In whole lines, it is aligned before a guard page too.
  checkFitsInMemory(inferred.workspace, "the workspace");
  auto lines = llvm::divideCeilSigned<int64_t, int64_t>(inferred.workspace, GK_WORKSPACE_ALIGNMENT);
  arrays.push_back(Array(DType::U8, {lines, GK_WORKSPACE_ALIGNMENT}, placement));
  // No page is touched yet.
  int64_t total = 0;
  for (const Array &array : llvm::concat<Array>(inputs, arrays))
    total += array.bytes();
  checkFitsInMemory(total, "the inputs, outputs and workspace");

  owned = std::move(arrays);
  allocated = inferred;
  outputBuffers.clear();
  lateOutputs.clear();
  for (auto [index, result] : llvm::enumerate(results)) {
    outputBuffers.push_back(toBuffer(getOutput(index)));
    if (result.isLate)
      lateOutputs.push_back({index, result.shape});
  }
  for (LateOutput &late : lateOutputs)
    outputBuffers[late.index] = {static_cast<void *>(&late.data), late.shape.data()};
}

Array &Call::getOutput(size_t index) {
  std::optional<unsigned> input = executable->getSignature().outputs[index].overwrites;
  return input ? inputs[*input] : owned[index];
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
  if (llvm::Error error = readsSizes ? fit() : llvm::Error::success())
    return error;
  ArrayHeap heap{placement, std::exchange(poisonByte, std::nullopt)};
  context.allocator = {ArrayHeap::allocate, ArrayHeap::release, &heap};
  if (llvm::Error error =
          executable->run(context, inputBuffers.data(), outputBuffers.data(), owned.back().data()))
    return error;
  for (const LateOutput &late : lateOutputs) {
    Array &output = owned[late.index];
    output = late.data ? Array(output.dtype(), late.shape, heap.take(late.data))
                       : Array(output.dtype(), late.shape);
  }
  assert(heap.arrays.empty() && "a call releases all that it does not return");
  return llvm::Error::success();
}

void Call::poison(uint8_t byte, bool fillsWorkspace) {
  poisonByte = byte;
  for (Array &array : llvm::drop_end(owned, fillsWorkspace ? 0 : 1))
    std::memset(array.data(), byte, array.bytes());
}

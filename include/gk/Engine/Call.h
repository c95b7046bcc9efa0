// A call whose checks and allocations are done beforehand.

#ifndef GK_ENGINE_CALL_H
#define GK_ENGINE_CALL_H

#include "gk/Engine/Executable.h"
#include "gk/Runtime/Threads.h"

namespace gk {

/// Owns the outputs and the workspace. The executable and the inputs must outlive it, in place.
class Call {
public:
  /// Fails if an input does not fit the signature, if sizes disagree, or if memory runs out. The
  /// call has an allocator of its own.
  static llvm::Expected<Call> prepare(const Executable &executable,
                                      llvm::MutableArrayRef<Array> inputs,
                                      GkContext context = makeContext(),
                                      Array::Placement placement = Array::Placement::Aligned);

  /// Computes every output from what the inputs hold now, and allocates only for late sizes. Inputs
  /// that hold sizes must not have changed since `prepare`.
  llvm::Error run();

  /// For an output that is written in place, this is the input. One with a late size is empty until
  /// a run succeeds, and each run replaces it.
  Array &getOutput(size_t index) { return *outputs[index]; }

  /// Fills the workspace, the outputs that the call owns, and what the next run allocates, so that
  /// unwritten elements show.
  void poison(uint8_t byte);

private:
  Call(const Executable &executable, GkContext context, Array::Placement placement)
      : executable(&executable), context(context), placement(placement) {}

  llvm::Error allocate(llvm::MutableArrayRef<Array> inputs);

  const Executable *executable;
  GkContext context;
  Array::Placement placement;
  std::vector<GkBuffer> inputBuffers, outputBuffers;
  std::vector<Array *> outputs;
  std::vector<Array> owned;
  void *workspace = nullptr;
  std::optional<uint8_t> poisonByte;

  /// What a run says of an output with a late size.
  struct LateOutput {
    size_t index;
    std::vector<int64_t> shape;
    void *data = nullptr;
  };
  std::vector<LateOutput> lateOutputs;
};

} // namespace gk

#endif // GK_ENGINE_CALL_H

// A call whose checks and allocations are done beforehand.

#ifndef GK_ENGINE_CALL_H
#define GK_ENGINE_CALL_H

#include "gk/Engine/Executable.h"
#include "gk/Runtime/Threads.h"

namespace gk {

/// Owns the outputs and the workspace. The executable and the inputs must outlive it, in place.
class Call {
public:
  /// Fails if an input does not fit the signature, if sizes disagree, or if memory runs out.
  static llvm::Expected<Call> prepare(const Executable &executable,
                                      llvm::MutableArrayRef<Array> inputs,
                                      GkContext context = makeContext(),
                                      Array::Placement placement = Array::Placement::Aligned);

  /// Computes every output from what the inputs hold now, and allocates nothing. Inputs that hold
  /// sizes must not have changed since `prepare`.
  llvm::Error run() {
    return executable->run(context, inputBuffers.data(), outputBuffers.data(), workspace);
  }

  /// For an output that is written in place, this is the input.
  Array &getOutput(size_t index) { return *outputs[index]; }

  /// Fills the workspace and the outputs that the call owns, so that unwritten elements show.
  void poison(uint8_t byte);

private:
  Call(const Executable &executable, GkContext context)
      : executable(&executable), context(context) {}

  llvm::Error allocate(llvm::MutableArrayRef<Array> inputs, Array::Placement placement);

  const Executable *executable;
  GkContext context;
  std::vector<GkBuffer> inputBuffers, outputBuffers;
  std::vector<Array *> outputs;
  std::vector<Array> owned;
  void *workspace = nullptr;
};

} // namespace gk

#endif // GK_ENGINE_CALL_H

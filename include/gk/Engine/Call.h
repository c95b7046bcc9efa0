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

  /// Computes every output from what the inputs hold now. It allocates only for late sizes, or if
  /// inputs that hold sizes have changed so that it must replace the outputs and the workspace.
  llvm::Error run();

  /// For an output that is written in place, this is the input. One with a late size is empty until
  /// a run succeeds, and each run replaces it.
  Array &getOutput(size_t index);

  /// Fills the workspace, the outputs that the call owns, and what the next run allocates, so that
  /// unwritten elements show. A call on few threads never touches much of the workspace, so filling
  /// that can cost memory.
  void poison(uint8_t byte, bool fillsWorkspace = true);

private:
  Call(const Executable &executable, llvm::MutableArrayRef<Array> inputs, GkContext context,
       Array::Placement placement)
      : executable(&executable), inputs(inputs), context(context), placement(placement) {}

  /// Gives the call outputs and a workspace for the inputs, unless it has them.
  llvm::Error fit();
  void allocate();

  struct Sizes {
    std::vector<std::vector<int64_t>> outputs;
    int64_t workspace = -1;

    bool operator==(const Sizes &) const = default;
  };

  const Executable *executable;
  llvm::MutableArrayRef<Array> inputs;
  GkContext context;
  Array::Placement placement;
  bool readsSizes = false;
  /// `shapeBuffers` points into the first.
  Sizes inferred, allocated;
  std::vector<GkBuffer> inputBuffers, outputBuffers, shapeBuffers;
  /// The outputs, with an empty array for one that is written in place, and then the workspace.
  std::vector<Array> owned;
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

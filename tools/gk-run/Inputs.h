// The inputs that the command line asks for.

#ifndef GK_TOOLS_GKRUN_INPUTS_H
#define GK_TOOLS_GKRUN_INPUTS_H

#include "Common/Model.h"
#include "gk/Translate/OnnxOptions.h"

namespace gk::tool {

/// Specialises an ONNX model on --dim, and on the files that --input names.
OnnxOptions getOnnxOptions();

/// Makes one call, and leaves its inputs as they are. A failure is a diagnostic.
using Runner = llvm::function_ref<mlir::FailureOr<llvm::SmallVector<Array>>(llvm::ArrayRef<Array>)>;

/// An array for each of the model's inputs: read from its file, or random.
class Inputs {
public:
  /// The random ones get their memory, but stay untouched until all else is known to fit.
  explicit Inputs(const Model &model);

  bool isRandom(size_t index) const { return randomness[index]; }
  bool hasRandom(bool (*isWanted)(DType)) const;

  /// Fills only the random ones from which the compiled code takes sizes.
  void fillSizes(const Signature &compiled);
  /// Fills all that are random. Integers that index a short axis get a range with which `run`
  /// works.
  void fill(Runner run);

  std::vector<Array> arrays;

private:
  void fillOne(size_t index, uint64_t integerCount);
  void narrowIntegers(Runner run);

  const Model &model;
  std::vector<bool> randomness;
  uint64_t lowestInteger = 0;
};

std::vector<Array> cloneAll(llvm::ArrayRef<Array> arrays);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_INPUTS_H

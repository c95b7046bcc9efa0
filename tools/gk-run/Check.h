// Judges results by the interpreter.

#ifndef GK_TOOLS_GKRUN_CHECK_H
#define GK_TOOLS_GKRUN_CHECK_H

#include "Common/Model.h"
#include "Inputs.h"

namespace gk::tool {

using Results = llvm::ArrayRef<const Array *>;

/// The source, for the interpreter. Only ops that have no definition are expanded.
Module makeReference(const Model &model);

/// Fails unless the results of `inputs` are the interpreter's, and then names the first kernel that
/// is off. `run` makes another call, if the random inputs show nothing.
void checkResults(const Model &model, const Inputs &origins, llvm::ArrayRef<Array> inputs,
                  Results results, Runner run);

/// Whether the flags or the model allow more rounding than any tolerance would cover.
bool roundsLayers(const Model &model);

struct ResultError {
  std::string name;
  /// The norm of the difference from the interpreter's result, over the norm of that result.
  double relative;
};
/// Fails only if an error is as large as half its result.
std::vector<ResultError> measureErrors(const Model &model, llvm::ArrayRef<Array> inputs,
                                       Results results);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_CHECK_H

// Judges results by the interpreter.

#ifndef GK_TOOLS_GKRUN_CHECK_H
#define GK_TOOLS_GKRUN_CHECK_H

#include "Common/Model.h"

namespace gk::tool {

using Results = llvm::ArrayRef<const Array *>;

/// Compares within --rtol and --atol, whose defaults follow from the model's narrowest floats.
class Comparer {
public:
  explicit Comparer(const Model &model);

  /// How the arrays differ, if they do.
  std::optional<std::string> compare(const Array &actual, const Array &expected) const;

private:
  double relative;
};

/// Evaluates each op by its definition. Only ops that have none are expanded first.
llvm::SmallVector<Array> interpretSource(const Model &model, llvm::ArrayRef<Array> inputs);

/// Fails unless the results are the interpreter's, and then names the first kernel that is off.
void checkResults(const Model &model, llvm::ArrayRef<Array> inputs, Results results);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_CHECK_H

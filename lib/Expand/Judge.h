// Says whether an op may stay as it is, and what it then costs.

#ifndef GK_LIB_EXPAND_JUDGE_H
#define GK_LIB_EXPAND_JUDGE_H

#include "Options.h"
#include "gk/Expand/Registry.h"

namespace gk {

class Judge {
public:
  explicit Judge(const ExpandOptions &options)
      : options(options), allTypes(options.target.getProfile().getAllTypes()) {}

  /// The format's verdict, unless `op` needs none or will be folded.
  Verdict judge(mlir::Operation *op) const;
  /// The same for an op that will not be folded.
  Verdict judgeAsWritten(mlir::Operation *op) const;
  bool willBeFolded(mlir::Operation *op) const;

  /// A *seam* leads into or out of a rank that the target lacks, or complex numbers, and is illegal
  /// only for that. It cancels against the next op's seam. If `op` is one, this is its illegal
  /// side.
  mlir::Value findSeam(mlir::Operation *op, const Verdict &verdict) const;

  /// What the expanders of an op with these violations learn. It refers to them, and to the judge.
  TargetFacts getFacts(llvm::ArrayRef<Violation> violations) const;

private:
  bool isDoneByHost(mlir::Operation *op) const;

  const ExpandOptions &options;
  TypeSet allTypes;
};

} // namespace gk

#endif // GK_LIB_EXPAND_JUDGE_H

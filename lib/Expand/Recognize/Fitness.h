// Whether a target gains from a match.

#ifndef GK_LIB_EXPAND_RECOGNIZE_FITNESS_H
#define GK_LIB_EXPAND_RECOGNIZE_FITNESS_H

#include "Expand/Planner.h"
#include "Match.h"

namespace gk::recognition {

class Fitness {
public:
  Fitness(const ExpanderRegistry &registry, const ExpandOptions &given);

  /// Whether the match can be made legal, and the target gains: it runs the op, or needs its
  /// careful form, or cannot run the ops that it covers. Every match suits the CPU.
  bool suits(const Match &match);

private:
  bool canBeLegal(mlir::Operation *op);
  bool staysWhole(mlir::Block &block, llvm::StringRef opName, int depth = 0);

  ExpandOptions options;
  Judge judge;
  Planner planner;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_FITNESS_H

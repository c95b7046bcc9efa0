// Finds the cheapest legal form of an op, among expanders that may lead in any direction.

#ifndef GK_LIB_EXPAND_PLANNER_H
#define GK_LIB_EXPAND_PLANNER_H

#include "Draft.h"
#include "Judge.h"
#include "Kind.h"

#include <deque>

namespace gk {

/// Each kind of illegal op is a *problem*, and each of its expanders a *way*, which leaves further
/// problems. A problem that has not been opened is assumed to cost little. The planner opens
/// only those on the cheapest solution, until that has none left, as A* does. So it opens each kind
/// once, and a cycle is only a dear way.
class Planner {
public:
  Planner(const ExpanderRegistry &registry, const ExpandOptions &options)
      : registry(registry), options(options), judge(options) {}

  /// The first step to the cheapest legal form of `op`, which is illegal. Null if there is none.
  const Expander *choose(mlir::Operation *op);
  /// What was tried, for an op for which `choose` gives null.
  std::unique_ptr<DeadEnd> explain(mlir::Operation *op);
  /// Runs the expander, and simplifies what it emits.
  std::optional<Refusal> build(Draft &draft, mlir::Operation *op, const Expander &expander) const;
  /// For when two ops of one kind turn out to differ.
  void forget() { problems.clear(); }

private:
  struct Problem;
  struct Way {
    const Expander *expander;
    std::optional<Refusal> refusal;
    /// Of the legal ops that it emits.
    double cost = 0;
    llvm::SmallVector<Problem *> parts;
  };
  struct Problem {
    /// Null once the answer is final.
    mlir::Operation *sample;
    std::string name;
    std::vector<Violation> violations;
    /// While `sample` is not null: its kind, and the problem whose way first led to it.
    const Kind *kind = nullptr;
    Problem *parent = nullptr;
    bool isOpen = false;
    std::vector<Way> ways;
    double cost = 0;
    const Way *best = nullptr;
  };

  Problem &findProblem(mlir::Operation *op, Problem *parent = nullptr);
  Problem &solve(mlir::Operation *op);
  void open(Problem &problem);
  void appraise(Draft &draft, Problem &problem, Way &way);
  void updateCosts();
  void settle(Problem &root);
  static void listPlan(Problem &problem, llvm::SetVector<Problem *> &plan);
  static std::unique_ptr<DeadEnd> explain(const Problem &problem, mlir::Location location,
                                          llvm::DenseSet<const Problem *> &explained);

  const ExpanderRegistry &registry;
  const ExpandOptions &options;
  Judge judge;
  std::map<Kind, Problem> problems;
  /// Of the op that is being solved: the problems that it has led to, and their samples' homes.
  std::vector<Problem *> pending;
  std::deque<Draft> drafts;
};

} // namespace gk

#endif // GK_LIB_EXPAND_PLANNER_H

// A step is a nest, with every decision on how it becomes loops, vectors and units of work.

#ifndef GK_LIB_SCHEDULE_STEP_H
#define GK_LIB_SCHEDULE_STEP_H

#include "Analysis/SizeAnalysis.h"
#include "VectorLoop.h"

namespace gk {

/// One side of a choice between versions.
struct Branch {
  Extent condition; ///< 0 or 1.
  bool holds;

  bool operator==(const Branch &) const = default;
};

struct KernelStep {
  enum class Kind : uint8_t {
    Map,
    Tile,
    Reduction,
    Window,
    Scan,
    Scatter,
    Sort,
    Contraction,
    Chain
  };

  KernelStep(Kind kind, llvm::StringRef name, Nest nest, const KernelPlan &plan,
             const Machine &machine, const SizeAnalysis &sizes);
  virtual ~KernelStep() = default;

  /// A call is worth a thread for every so many points, or for every so many touched bytes.
  int64_t countPointsPerThread() const;
  static int64_t countBytesPerThread();

  const Kind kind;
  /// The schedule, as `gk-run --explain` calls it.
  llvm::StringRef name;
  const Nest nest;
  /// The nest of the plan that it comes from.
  unsigned origin = 0;
  /// The branches that lead to it, outermost first. Where a condition fails comes before where it
  /// holds.
  llvm::SmallVector<Branch, 0> path;

  Widths widths;
  /// What each point costs, and how many there are.
  double pointCycles;
  Extent points;
  /// What its loads and stores cover.
  Extent touchedBytes;
  /// Whether its inner loops are so short that their address arithmetic is worth optimising.
  bool hasShortLoops;
};

/// They run in order.
using KernelSteps = std::vector<std::unique_ptr<KernelStep>>;

/// The base of the steps of one kind, which `llvm::cast` can then find.
template <KernelStep::Kind Own>
struct StepOfKind : KernelStep {
  StepOfKind(llvm::StringRef name, Nest nest, const KernelPlan &plan, const Machine &machine,
             const SizeAnalysis &sizes)
      : KernelStep(Own, name, std::move(nest), plan, machine, sizes) {}
  static bool classof(const KernelStep *step) { return step->kind == Own; }
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_STEP_H

// What a family of schedules works with, and what it provides.

#ifndef GK_LIB_SCHEDULE_SCHEDULER_H
#define GK_LIB_SCHEDULE_SCHEDULER_H

#include "Step.h"
#include "gk/Dialect/Attributes.h"

namespace gk {

/// Collects the steps of one kernel.
class Scheduler {
public:
  Scheduler(KernelPlan &plan, const Machine &machine, SizeAnalysis &sizes,
            mlir::MLIRContext *context);
  virtual ~Scheduler() = default;

  /// Adds the steps for a nest of any family, and gives its schedule with every field filled in.
  /// A null `schedule` is chosen. After a refusal, neither the steps nor the result mean anything.
  virtual mlir::Attribute apply(Nest nest, mlir::Attribute schedule) = 0;

  /// Adds a step, whose decisions the caller then fills in.
  template <typename Step>
  Step &add(llvm::StringRef name, Nest nest) {
    steps.push_back(std::make_unique<Step>(name, std::move(nest), plan, machine, sizes));
    steps.back()->path = path;
    return static_cast<Step &>(*steps.back());
  }

  /// Says why the schedule cannot be obeyed, unless that has been said. Gives null.
  mlir::Attribute refuse(const llvm::Twine &reason);
  /// `schedule` is none of the `accepted` ones, which suit the nest that `what` describes.
  mlir::Attribute refuseKind(mlir::Attribute schedule, llvm::StringRef what,
                             llvm::StringRef accepted);

  /// What `size` can be in the calls that get here, as far as their versions say.
  SizeRange getRange(const Extent &size) const;
  /// 1 in the calls in which every earlier version's condition fails, and otherwise 0. A temporary
  /// with this factor takes no room in other calls, but shares its place less readily.
  Extent isLeftOver();

  KernelPlan &plan;
  const Machine &machine;
  SizeAnalysis &sizes;
  mlir::MLIRContext *context;

  /// Whether the nests are those of one tile of a chain, which one thread runs.
  bool isWithinTile = false;

  KernelSteps steps;
  /// Empty while all is well.
  std::string refusal;

  /// The branches that lead to the steps that are added now, and what they establish.
  llvm::SmallVector<Branch, 0> path;
  llvm::SmallVector<std::pair<Extent, SizeRange>> facts;
};

/// As in "#gk.map".
std::string describeKind(mlir::Attribute schedule);

/// A size of a nest that a condition can name.
struct Quantity {
  llvm::StringRef name;
  Extent count;
  /// The axes whose points it counts, if that is what it does. Where it is 1, they are dropped.
  AxisSet axes = 0;
  /// What `count` is divided by, rounding down.
  std::optional<Extent> divisor;

  static Quantity ofAxes(llvm::StringRef name, const Nest &nest, AxisSet axes) {
    return {name, nest.countPoints(axes), axes};
  }
};
using Quantities = llvm::SmallVector<Quantity, 3>;

/// The schedules for one kind of nest. Schedule.cpp lists the families.
struct ScheduleFamily {
  Quantities (*listQuantities)(const Nest &nest, Scheduler &scheduler);
  /// Chooses the kind of schedule and its versions. It may leave every field out.
  mlir::Attribute (*choose)(const Nest &nest, Scheduler &scheduler);
  /// As `Scheduler::apply`, for a schedule that is neither null nor `#gk.versions`.
  mlir::Attribute (*apply)(Nest nest, mlir::Attribute schedule, Scheduler &scheduler);
};

} // namespace gk

#endif // GK_LIB_SCHEDULE_SCHEDULER_H

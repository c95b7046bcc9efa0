// Which factor of a contraction is cut into panels, and how those are read.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_ROLES_H
#define GK_LIB_SCHEDULE_CONTRACTION_ROLES_H

#include "ContractionStep.h"
#include "Schedule/Scheduler.h"

namespace gk {

/// The parts that the axes and factors of a nest play.
struct Roles {
  /// With `isSwapped`, panels are cut from the nest's left factor.
  Roles(const Nest &nest, bool isSwapped, const Scheduler &scheduler);

  /// The roles that waste the least time.
  static Roles choose(const Nest &nest, const Scheduler &scheduler);

  bool isSwapped;
  /// Turned so that the panels are of its `rhs`.
  Contraction contraction;
  Node scalars, panel;
  /// Those that suit it, best first.
  llvm::SmallVector<const Microkernel *> microkernels;

  AxisId columnAxis;
  /// The innermost axes of rows, as far as all but `scalars` walk them as one. Outermost first.
  llvm::SmallVector<AxisId> rowAxes;
  /// The points of those axes, and of the reduced ones.
  Extent columns, rows = 1, terms;

  bool canPack;
  bool hasConsecutiveColumns() const { return panel.index.strides[columnAxis] == 1; }
};

/// A size, and the values that it should have.
using SizeWish = std::pair<Extent, SizeRange>;

/// The sizes with which panels are better read in place than copied, if there are any.
std::optional<std::array<SizeWish, 3>> findSizesForInPlace(const Roles &roles,
                                                           const Machine &machine);

/// The best way to read panels that suits every call that gets here.
Panels choosePanels(const Roles &roles, const Scheduler &scheduler);

/// So few rows do not repay the copying of a panel.
constexpr int64_t fewRows = 16;

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_ROLES_H

// Either factor can be cut into panels. A rough model of the time decides.

#include "Roles.h"

#include "Packing.h"

#include "llvm/Support/DebugLog.h"

#include <cmath>

#define DEBUG_TYPE "gk-schedule"

using namespace mlir;
using namespace gk;

static SmallVector<AxisId> findRowAxes(const Nest &nest, const Contraction &contraction) {
  const Index &scalars = nest.nodes[contraction.lhs.load].index;
  SmallVector<AxisId> axes;
  AxisId axis = getInnermost(contraction.rows);
  for (bool walksAsOne = true; walksAsOne; --axis) {
    axes.insert(axes.begin(), axis);
    if (axis == 0 || !(contraction.rows & axisBit(axis - 1)))
      break;
    nest.forEachIndex([&](const Index &index) {
      walksAsOne &= &index == &scalars ||
                    index.strides[axis - 1] == index.strides[axis] * nest.axes[axis].extent;
    });
  }
  return axes;
}

static AxisId findColumnAxis(const Nest &nest, const Contraction &contraction) {
  const Extents &strides = nest.nodes[contraction.rhs.load].index.strides;
  return contraction.hasBlocks ? llvm::find(strides, 1) - strides.begin()
                               : getInnermost(contraction.columns);
}

Roles::Roles(const Nest &nest, bool isSwapped, const Scheduler &scheduler)
    : isSwapped(isSwapped),
      contraction(isSwapped ? Contraction::find(nest)->transpose() : *Contraction::find(nest)),
      scalars(nest.nodes[contraction.lhs.load]), panel(nest.nodes[contraction.rhs.load]),
      microkernels(listMicrokernels(contraction, scheduler.machine)),
      columnAxis(findColumnAxis(nest, contraction)), rowAxes(findRowAxes(nest, contraction)),
      columns(nest.axes[columnAxis].extent), terms(nest.countPoints(contraction.reduced)),
      canPack(!contraction.hasBlocks && isPackable(panel, nest, scheduler.plan)) {
  for (AxisId axis : rowAxes)
    rows *= nest.axes[axis].extent;
  // A dot product reads a few scalars at once.
  AxisId inner = getInnermost(contraction.reduced);
  const Extent &run = nest.axes[inner].extent;
  llvm::erase_if(microkernels, [&](const Microkernel *row) {
    return row->interleavedTerms > 1 && (scalars.index.strides[inner] != 1 || !run.isStatic() ||
                                         run.getConstant() % row->interleavedTerms != 0);
  });
}

std::optional<std::array<SizeWish, 3>> gk::findSizesForInPlace(const Roles &roles,
                                                               const Machine &machine) {
  // A square result cannot be both short and wide.
  if (roles.canPack || !roles.hasConsecutiveColumns() ||
      !std::has_single_bit(roles.contraction.reduced) || roles.rows == roles.columns)
    return std::nullopt;
  // Each tile of rows widens the panel again, which is slow in software.
  bool widensSlowly = roles.panel.element.isF16() && !machine.hasHalfConversion;
  // Its blocks are shallow, so a deep product would have very many to add up.
  constexpr int64_t maxTerms = 1 << 14;
  return std::array{SizeWish{roles.terms, {1, maxTerms}},
                    SizeWish{roles.rows, {1, widensSlowly ? 4 : fewRows}},
                    SizeWish{roles.columns, {Tiles::maxColumns}}};
}

Panels gk::choosePanels(const Roles &roles, const Scheduler &scheduler) {
  if (roles.contraction.hasBlocks)
    return Panels::InPlace;
  // Other versions would need the original too.
  if (roles.canPack && scheduler.path.empty())
    return Panels::Packed;
  // A chain's tile has too few rows to repay a copy, and the tile before it has fetched the panels.
  const Microkernel &microkernel = *roles.microkernels.front();
  if (scheduler.isWithinTile && roles.hasConsecutiveColumns() &&
      microkernel.interleavedTerms == 1 &&
      roles.panel.element == microkernel.getPanelType(roles.contraction) &&
      roles.columns.isStatic() &&
      (roles.columns.getConstant() >= microkernel.tile.columns ||
       roles.columns == microkernel.tile.columns / 2))
    return Panels::InPlace;
  auto isGranted = [&](const SizeWish &wish) {
    SizeRange known = scheduler.getRange(wish.first);
    return wish.second.least <= known.least && known.most <= wish.second.most;
  };
  auto wishes = findSizesForInPlace(roles, scheduler.machine);
  return wishes && llvm::all_of(*wishes, isGranted) ? Panels::InPlace : Panels::Copied;
}

/// The share of the time that would go to useful multiplications, times the terms of each.
static double rateRoles(const Roles &roles, const Nest &nest, const Scheduler &scheduler) {
  auto estimate = [&](const Extent &size) { return std::max(scheduler.sizes.estimate(size), 1.0); };
  auto lanes = static_cast<double>(roles.microkernels.front()->countLanes());
  double columns = estimate(roles.columns), rows = 1;
  for (AxisId axis : roles.rowAxes)
    rows *= estimate(nest.axes[axis].extent);
  // Each cost is a share of the time that multiplying takes.
  double copyingRows = roles.hasConsecutiveColumns() ? 8 : 16;
  if (choosePanels(roles, scheduler) != Panels::Copied)
    copyingRows = 1;
  double turning =
      roles.columnAxis == getInnermost(nest.getKeptAxes()) ? 0 : 16 / estimate(roles.terms);
  double narrowness = 0.5 * lanes / std::min(columns, 4 * lanes);
  auto speed = static_cast<double>(roles.microkernels.front()->interleavedTerms);
  return speed * columns / (std::ceil(columns / lanes) * lanes) /
         (1 + copyingRows / std::min(rows, 192.0) + turning + narrowness);
}

Roles Roles::choose(const Nest &nest, const Scheduler &scheduler) {
  Roles straight(nest, /*isSwapped=*/false, scheduler);
  if (straight.contraction.hasBlocks)
    return straight;
  Roles swapped(nest, /*isSwapped=*/true, scheduler);
  double ofRhs = rateRoles(straight, nest, scheduler), ofLhs = rateRoles(swapped, nest, scheduler);
  LDBG() << llvm::formatv("share of useful work: {0:P0} with panels of lhs, {1:P0} of rhs", ofLhs,
                          ofRhs);
  return ofLhs > ofRhs ? swapped : straight;
}

#undef DEBUG_TYPE

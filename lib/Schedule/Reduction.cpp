// A reduction with too few results for the threads is split, and one of a single row is a map.

#include "Reduction.h"

#include "Nest/Contraction.h"
#include "ReductionStep.h"
#include "Split.h"
#include "Versions.h"
#include "Window.h"

using namespace mlir;
using namespace gk;

static bool mayBecomeMap(const Nest &nest) {
  return nest.find(Node::Kind::Reduce) && !hasContraction(nest);
}

void gk::dropTrivialReductions(Nest &nest, const SizeAnalysis &sizes) {
  if (!mayBecomeMap(nest) || nest.countPoints(nest.getReducedAxes()) != 1)
    return;
  // A sum starts from 0, which turns -0 into 0.
  for (Node &node : nest.nodes)
    if (node.kind == Node::Kind::Reduce && node.combiner == Combiner::Sum && node.element.isFloat())
      node.kind = Node::Kind::Compute;
  auto skip = [&](NodeId &id) {
    if (nest.nodes[id].kind == Node::Kind::Reduce)
      id = nest.nodes[id].operands.front();
  };
  for (Node &node : nest.nodes)
    llvm::for_each(node.operands, skip);
  for (Store &store : nest.stores)
    skip(store.value);
  nest = dropAxes(nest, nest.getReducedAxes(), sizes);
}

static Quantities listReductionQuantities(const Nest &nest, Scheduler &scheduler) {
  AxisSet kept = nest.getKeptAxes();
  Quantities quantities{Quantity::ofAxes("results", nest, kept),
                        Quantity::ofAxes("terms", nest, nest.getReducedAxes())};
  if (AxisId inner = getInnermost(kept); !prefersRows(nest, scheduler.sizes))
    quantities.push_back({"column_groups", nest.countPoints(kept & ~axisBit(inner)) *
                                               scheduler.sizes.countBlocks(nest.axes[inner].extent,
                                                                           maxChosenColumns)});
  return quantities;
}

/// False if the axes share their sizes so that a single result has at most one term, as in a
/// square.
static bool oneResultMayHaveTerms(const Nest &nest, const SizeAnalysis &sizes) {
  Nest single = dropAxes(nest, nest.getKeptAxes(), sizes);
  Extent terms = single.countPoints(single.getReducedAxes());
  return !terms.isStatic() || terms.getConstant() > 1;
}

static Attribute chooseReduction(const Nest &nest, Scheduler &scheduler) {
  if (prefersWindows(nest, scheduler.machine))
    return getBlank<WindowAttr>(scheduler.context);
  bool hasRows = prefersRows(nest, scheduler.sizes);
  // Each further sweep of a split nest goes through memory again.
  int64_t fewUnits = planSweeps(nest).size() == 1 ? 15 : 1;
  SizeCondition hasFewUnits{hasRows ? "results" : "column_groups", {{1, fewUnits}}};
  SizeCondition hasTwoChunks{"terms", {{2 * findLeastChunk(nest, scheduler.sizes)}}};
  Versions versions;
  if (!scheduler.isWithinTile &&
      (!hasRows || fewUnits > 1 || oneResultMayHaveTerms(nest, scheduler.sizes)))
    versions.push_back({{hasFewUnits, hasTwoChunks}, getBlank<SplitAttr>(scheduler.context)});
  // A single row has no columns to add up.
  if (!hasRows && mayBecomeMap(nest))
    versions.push_back({{isOne("terms")}, nullptr});
  return chooseVersions(listReductionQuantities(nest, scheduler), versions,
                        chooseRowsOrColumns(nest, scheduler), scheduler);
}

static Attribute applyReduction(Nest nest, Attribute schedule, Scheduler &scheduler) {
  if (isa<RowAttr, ColumnAttr>(schedule))
    return applyRowsOrColumns(std::move(nest), schedule, scheduler);
  if (nest.countPoints(nest.getReducedAxes()) == 0)
    return scheduler.refuseKind(schedule, "a reduction of no terms", "#gk.row or #gk.column");
  if (auto windows = dyn_cast<WindowAttr>(schedule))
    return applyWindows(std::move(nest), windows, scheduler);
  if (auto split = dyn_cast<SplitAttr>(schedule))
    return applySplit(std::move(nest), split, scheduler);
  return scheduler.refuseKind(schedule, "a reduction",
                              "#gk.row, #gk.column, #gk.window or #gk.split");
}

const ScheduleFamily gk::reductionFamily{listReductionQuantities, chooseReduction, applyReduction};

// Chooses the versions of a contraction, and turns `#gk.contraction` into steps.

#include "Family.h"

#include "Blocking.h"
#include "Packing.h"
#include "Schedule/Versions.h"

using namespace mlir;
using namespace gk;

/// In the order of `Panels`.
constexpr std::array<StringRef, 3> panelsKeywords{"copied", "packed", "in_place"};

static StringRef getPanelFactor(const Roles &roles) { return roles.isSwapped ? "lhs" : "rhs"; }

static Quantities listContractionQuantities(const Nest &nest, Scheduler &) {
  Contraction contraction = *Contraction::find(nest);
  return {Quantity::ofAxes("rows", nest, contraction.rows),
          Quantity::ofAxes("columns", nest, contraction.columns),
          Quantity::ofAxes("terms", nest, contraction.reduced),
          {"inner_rows", nest.axes[getInnermost(contraction.rows)].extent},
          {"inner_columns", nest.axes[getInnermost(contraction.columns)].extent}};
}

/// The quantity that counts the points of the left or the right factor's own axes: of all of them,
/// unless `count` is that of the innermost alone.
static std::string nameCount(const Nest &nest, const Extent &count, bool isOfLhs) {
  Contraction contraction = *Contraction::find(nest);
  AxisSet axes = isOfLhs ? contraction.rows : contraction.columns;
  bool isInner = count != nest.countPoints(axes) && count == nest.axes[getInnermost(axes)].extent;
  return std::string(isInner ? "inner_" : "") + (isOfLhs ? "rows" : "columns");
}

static ContractionAttr makeSchedule(const Roles &roles, Panels panels, MLIRContext *context) {
  return ContractionAttr::get(context, nullptr, StringAttr::get(context, getPanelFactor(roles)),
                              StringAttr::get(context, panelsKeywords[llvm::to_underlying(panels)]),
                              {}, std::nullopt, std::nullopt, std::nullopt, nullptr, nullptr);
}

/// Ends `versions` with those that give the factors these roles.
static Attribute chooseLastVersions(Versions versions, const Roles &roles, const Nest &nest,
                                    Scheduler &scheduler) {
  Panels panels = choosePanels(roles, scheduler);
  if (auto wishes = findSizesForInPlace(roles, scheduler.machine);
      wishes && panels == Panels::Copied) {
    auto [terms, rows, columns] = *wishes;
    versions.push_back({{{"terms", {terms.second}},
                         {nameCount(nest, rows.first, !roles.isSwapped), {rows.second}},
                         {nameCount(nest, columns.first, roles.isSwapped), {columns.second}}},
                        makeSchedule(roles, Panels::InPlace, scheduler.context)});
  }
  return chooseVersions(listContractionQuantities(nest, scheduler), versions,
                        makeSchedule(roles, panels, scheduler.context), scheduler);
}

static Attribute chooseContraction(const Nest &nest, Scheduler &scheduler) {
  Roles roles = Roles::choose(nest, scheduler);
  if (roles.contraction.hasBlocks)
    return makeSchedule(roles, Panels::InPlace, scheduler.context);
  Roles other(nest, !roles.isSwapped, scheduler);
  // Other versions would need the original of a packed constant too.
  if (roles.canPack || other.canPack)
    return chooseLastVersions({}, roles, nest, scheduler);

  // A factor that turns out to be a vector leaves a reduction, which needs no panels.
  StringRef rows = roles.isSwapped ? "columns" : "rows";
  // A tile's code is all in one function, which takes long to compile. Decoding needs this one.
  if (scheduler.isWithinTile)
    return chooseLastVersions({{{isOne("rows")}, nullptr}}, roles, nest, scheduler);
  Versions versions{{{isOne(roles.isSwapped ? "rows" : "columns")}, nullptr}};
  // With as many rows as columns, few rows are little work.
  Extent rowCount = nest.countPoints(roles.contraction.rows);
  if (rowCount == nest.countPoints(roles.contraction.columns))
    return chooseLastVersions(versions, roles, nest, scheduler);
  versions.push_back({{isOne(rows)}, nullptr});

  // Rows that nearly fill a register or two are cheaper to copy than all the columns to transpose.
  if (!rowCount.isStatic() && std::has_single_bit(roles.contraction.rows) &&
      !roles.hasConsecutiveColumns()) {
    int64_t lanes = roles.microkernels.front()->countLanes();
    auto nearly = [](int64_t full) { return SizeRange{full * 3 / 4 + 1, full}; };
    versions.push_back({{{rows.str(), {nearly(lanes), nearly(2 * lanes)}}},
                        chooseLastVersions({}, other, nest, scheduler)});
  }
  return chooseLastVersions(versions, roles, nest, scheduler);
}

static Roles settleRoles(const Nest &nest, ContractionAttr given, const Scheduler &scheduler,
                         Fields &fields) {
  if (Contraction::find(nest)->hasBlocks)
    fields.keyword("panel_factor", given.getPanelFactor(), "rhs", {"rhs"}, "it holds the codes");
  if (!given.getPanelFactor() || Contraction::find(nest)->hasBlocks)
    return Roles::choose(nest, scheduler);
  return {nest,
          fields.keyword("panel_factor", given.getPanelFactor(), "rhs", {"lhs", "rhs"}) == "lhs",
          scheduler};
}

static const Microkernel &settleMicrokernel(const Roles &roles, ContractionAttr given,
                                            Panels panels, const Machine &machine, Fields &fields) {
  // No matrix in memory has its terms interleaved.
  auto rows = llvm::filter_to_vector(roles.microkernels, [&](const Microkernel *row) {
    return panels != Panels::InPlace || row->interleavedTerms == 1;
  });
  auto names = llvm::map_to_vector(rows, std::mem_fn(&Microkernel::name));
  const Contraction &types = roles.contraction;
  std::string why = llvm::formatv("on {0}, those add up products of {1} and {2} in {3}",
                                  machine.cpu, types.lhs.type, types.rhs.type, types.accumulator);
  StringRef name = fields.keyword("microkernel", given.getMicrokernel(), names.front(), names, why);
  return *rows[llvm::find(names, name) - names.begin()];
}

static Panels settlePanels(const Roles &roles, ContractionAttr given, const Scheduler &scheduler,
                           Fields &fields) {
  StringRef chosen = panelsKeywords[llvm::to_underlying(choosePanels(roles, scheduler))];
  StringRef keyword =
      fields.keyword("panels", given.getPanels(), chosen,
                     roles.contraction.hasBlocks ? ArrayRef(chosen) : panelsKeywords);
  auto panels = static_cast<Panels>(llvm::find(panelsKeywords, keyword) - panelsKeywords.begin());
  StringRef lack;
  if (panels == Panels::Packed && !roles.canPack)
    lack = "is no constant that the kernel reads just once, at static places";
  if (panels == Panels::InPlace && !roles.hasConsecutiveColumns())
    lack = "has no consecutive columns in memory";
  if (lack.empty())
    return panels;
  fields.refuse("panels", keyword, "copied, since " + getPanelFactor(roles) + " " + lack);
  return Panels::Copied;
}

/// The last panel that is read in place reaches back over its neighbour.
static void requireWholePanel(const Roles &roles, const Nest &nest, int64_t width,
                              const Scheduler &scheduler, Fields &fields) {
  if (scheduler.getRange(roles.columns).least < width)
    fields.refuse("panels", "in_place",
                  llvm::formatv("copied, unless the types or a version say that {0} is at least "
                                "{1}, the width of a tile",
                                nameCount(nest, roles.columns, roles.isSwapped), width));
}

/// A factor's prologue, where it runs as a step of its own: each element is used many times, so it
/// is widened once, into a temporary. Gives that step's schedule.
static Attribute widenFactor(Node &factor, Type type, StringRef field, Attribute given,
                             Scheduler &scheduler, Fields &fields) {
  if (factor.element == type) {
    if (given)
      fields.refuse(field, llvm::formatv("{0}", given),
                    "none, since that factor is not widened first");
    return nullptr;
  }
  KernelPlan &plan = scheduler.plan;
  BufferId copy = plan.add({Buffer::Kind::Temporary, type, plan.buffers[factor.buffer].size});
  Attribute schedule = scheduler.apply(makeCopy(plan, factor.buffer, copy), given);
  factor.buffer = copy;
  factor.element = type;
  return schedule;
}

/// Adds the step, whose nest is the epilogue with one axis for all the rows.
static ContractionStep &addContractionStep(const Nest &nest, Roles roles, int64_t interleavedTerms,
                                           Scheduler &scheduler) {
  Nest epilogue = roles.contraction.getEpilogue(nest);
  auto blockFactors =
      llvm::map_to_vector<0>(llvm::drop_begin(nest.nodes[roles.contraction.sum].operands, 2),
                             [&](NodeId id) { return nest.nodes[id]; });
  SmallVector<Node *> factors{&roles.scalars, &roles.panel};
  AxisId inner = getInnermost(roles.contraction.reduced);
  epilogue.axes[inner].extent = *epilogue.axes[inner].extent.divideExactly(interleavedTerms);
  for (Node *factor : factors)
    factor->index.strides[inner] *= interleavedTerms;
  for (Node &factor : blockFactors)
    if (factor.hasIndex())
      factors.push_back(&factor);

  AxisId rowAxis = roles.rowAxes.front();
  SmallVector<ContractionStep::RowDigit> digits;
  for (AxisId axis : roles.rowAxes)
    digits.push_back({nest.axes[axis].extent, std::exchange(roles.scalars.index.strides[axis], 0)});
  for (size_t merged = 1; merged < roles.rowAxes.size(); ++merged) {
    epilogue.eraseAxis(rowAxis);
    for (Node *factor : factors)
      factor->index.strides.erase(factor->index.strides.begin() + rowAxis);
    roles.columnAxis -= roles.columnAxis > rowAxis ? 1 : 0;
  }
  epilogue.axes[rowAxis].extent = roles.rows;
  epilogue.update();

  auto &step = scheduler.add<ContractionStep>("matmul", std::move(epilogue));
  // A few rows wait for each word of codes to come from memory.
  step.pointCycles =
      0.5 / static_cast<double>(roles.contraction.hasBlocks ? 1 : step.widths.native);
  step.blockFactors = blockFactors;
  step.scalars = roles.scalars;
  step.panel = roles.panel;
  step.accumulator = roles.contraction.accumulator;
  step.rowAxis = rowAxis;
  step.columnAxis = roles.columnAxis;
  step.rowDigits = digits;
  return step;
}

static SmallVector<Tiles, 1> groupByWidth(ArrayRef<TileShape> shapes) {
  SmallVector<Tiles, 1> groups;
  for (auto [rows, columns] : shapes) {
    if (groups.empty() || groups.back().width != columns)
      groups.push_back({columns});
    groups.back().heights.push_back(rows);
  }
  return groups;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as every family takes it.
static Attribute applyContraction(Nest nest, Attribute schedule, Scheduler &scheduler) {
  auto given = dyn_cast<ContractionAttr>(schedule);
  if (!given)
    return scheduler.refuseKind(schedule, "a contraction", "#gk.contraction");
  Fields fields(scheduler, given);
  Roles roles = settleRoles(nest, given, scheduler, fields);
  Panels panels = settlePanels(roles, given, scheduler, fields);
  const Microkernel &microkernel =
      settleMicrokernel(roles, given, panels, scheduler.machine, fields);
  SmallVector<TileShape> tiles =
      settleTiles(given.getTiles(), roles, microkernel, panels, scheduler, fields);
  int64_t width = tiles.front().columns;
  if (panels == Panels::InPlace)
    requireWholePanel(roles, nest, width, scheduler, fields);
  ContractionBlocks blocks =
      settleBlocks(given, roles, microkernel, panels, width, scheduler, fields);

  Type panelType = microkernel.getPanelType(roles.contraction);
  std::array widenings{given.getWidenLhs(), given.getWidenRhs()};
  auto widen = [&](Node &factor, Type type, bool isRhs) {
    widenings[isRhs] = widenFactor(factor, type, isRhs ? "widen_rhs" : "widen_lhs",
                                   widenings[isRhs], scheduler, fields);
  };
  widen(roles.scalars, microkernel.getScalarType(roles.contraction), roles.isSwapped);
  // Other panels are widened as they are read.
  widen(roles.panel, panels == Panels::Copied ? panelType : roles.panel.element, !roles.isSwapped);
  PackingAttr packing;
  if (panels == Panels::Packed)
    packing = packPanels(roles.panel, nest, roles.columnAxis, width, microkernel);

  ContractionStep &step = addContractionStep(nest, roles, microkernel.interleavedTerms, scheduler);
  step.microkernel = &microkernel;
  step.panelType = panelType;
  step.panels = panels;
  step.packing = packing;
  step.tiles = groupByWidth(tiles);
  step.blocks = blocks;

  ContractionAttr keywords = makeSchedule(roles, panels, scheduler.context);
  return ContractionAttr::get(
      scheduler.context, StringAttr::get(scheduler.context, microkernel.name),
      keywords.getPanelFactor(), keywords.getPanels(), tiles, blocks.rows,
      keepIf(panels == Panels::InPlace, given.getBlockColumns(), blocks.columns), blocks.terms,
      widenings[0], widenings[1]);
}

const ScheduleFamily gk::contractionFamily{listContractionQuantities, chooseContraction,
                                           applyContraction};

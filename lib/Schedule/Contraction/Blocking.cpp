// The limits on what may be given keep the code and the scratch memory small.

#include "Blocking.h"

#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

/// In a block, if there are so many.
constexpr int64_t leastRows = 64, mostRows = 192, shallowRows = 48;

/// The tallest tile of this width that takes about as many registers as the microkernel's own.
static int64_t findMostRows(const Microkernel &microkernel, int64_t width) {
  return std::min((microkernel.tile.rows * microkernel.tile.columns + microkernel.countLanes()) /
                      width,
                  Tiles::maxRows);
}

/// Of the heights from `most` down to `least`, the one that wastes the least of `rows`.
static int64_t chooseHeight(int64_t rows, int64_t least, int64_t most) {
  int64_t count = std::max<int64_t>(rows, 1), best = std::min(most, count);
  for (int64_t height = best; height >= least; --height)
    if (static_cast<double>(roundUp(count, height)) <
        0.96 * static_cast<double>(roundUp(count, best)))
      best = height;
  return best;
}

/// Only then can the last panel be narrower than the others, and gain by it.
static bool mayNarrow(const Roles &roles, Panels panels) {
  return !roles.columns.isStatic() && panels == Panels::Copied;
}

/// Only then can a panel be any number of registers wide.
static bool takesAnyWidth(const Roles &roles, const Microkernel &microkernel, Panels panels) {
  return panels == Panels::Packed &&
         (microkernel.interleavedTerms > 1 ||
          roles.panel.element == microkernel.getPanelType(roles.contraction));
}

/// The time for one row and one term, in multiplications of one lane.
static double rateWidth(const Roles &roles, const Microkernel &microkernel, int64_t width) {
  auto registers = static_cast<double>(width) / static_cast<double>(microkernel.countLanes());
  auto rows = static_cast<double>(findMostRows(microkernel, width));
  int64_t panels = llvm::divideCeilSigned(roles.columns.getConstant(), width);
  // With one block of rows, an odd panel leaves a thread idle.
  if ((!roles.rows.isStatic() || roles.rows.getConstant() <= leastRows) && panels > 1)
    panels = roundUp(panels, 2);
  double loadsForEachProduct = 1 / rows + 1 / registers;
  return static_cast<double>(panels * width) * (1 + 0.3 * loadsForEachProduct);
}

static int64_t chooseWidth(const Roles &roles, const Microkernel &microkernel, Panels panels) {
  int64_t lanes = microkernel.countLanes(), best = microkernel.tile.columns;
  if (!roles.columns.isStatic())
    return best;
  if (!takesAnyWidth(roles, microkernel, panels)) {
    int64_t columns = roles.columns.getConstant();
    while (best > lanes && 4 * roundUp(columns, best) > 5 * roundUp(columns, best / 2))
      best /= 2;
    return best;
  }
  for (int64_t width = best + (best > 2 * lanes ? lanes : 0); width > 0; width -= lanes)
    if (width <= Tiles::maxColumns &&
        rateWidth(roles, microkernel, width) < 0.98 * rateWidth(roles, microkernel, best))
      best = width;
  return best;
}

static SmallVector<TileShape> chooseTiles(const Roles &roles, const Microkernel &microkernel,
                                          Panels panels) {
  int64_t lanes = microkernel.countLanes(), width = chooseWidth(roles, microkernel, panels);
  SmallVector<TileShape> tiles;
  for (int64_t least = mayNarrow(roles, panels) ? lanes : width; width >= least; width /= 2) {
    int64_t most = findMostRows(microkernel, width);
    if (roles.rows.isStatic())
      tiles.push_back({chooseHeight(roles.rows.getConstant(), most * 2 / 3, most), width});
    else
      for (int64_t height = most; height > 1; height -= height > 4 ? 2 : 1)
        tiles.push_back({height, width});
  }
  return tiles;
}

SmallVector<TileShape> gk::settleTiles(ArrayRef<TileShape> given, const Roles &roles,
                                       const Microkernel &microkernel, Panels panels,
                                       const Scheduler &scheduler, Fields &fields) {
  auto refuse = [&](const Twine &needs) {
    fields.refuse("tiles", formatTiles(given), needs);
    return chooseTiles(roles, microkernel, panels);
  };
  int64_t lanes = microkernel.countLanes();
  int64_t widest = std::min(2 * microkernel.tile.columns, Tiles::maxColumns);
  for (auto [rows, columns] : given) {
    bool isAny = takesAnyWidth(roles, microkernel, panels);
    if (columns < lanes || columns > widest ||
        (isAny ? columns % lanes != 0 : !llvm::isPowerOf2_64(columns)))
      return refuse(llvm::formatv(
          "{3} in [{0}, {1}] as columns, for the registers of {2}", lanes, widest, microkernel.name,
          isAny ? "a multiple of " + std::to_string(lanes) : "a power of two"));
    if (int64_t most = findMostRows(microkernel, columns); rows < 1 || rows > most)
      return refuse(llvm::formatv("rows in [1, {0}] with {1} columns, for the registers of {2}",
                                  most, columns, microkernel.name));
  }
  auto isOutOfOrder = [](TileShape first, TileShape second) {
    return std::pair(first.columns, first.rows) <= std::pair(second.columns, second.rows);
  };
  if (std::ranges::adjacent_find(given, isOutOfOrder) != given.end())
    return refuse("each tile once, the widest first, and of those the tallest first");
  if (given.empty()) {
    SmallVector<TileShape> tiles = chooseTiles(roles, microkernel, panels);
    // Smaller tiles gain only on small matrices, which are not what a chain is for.
    tiles.truncate(scheduler.isWithinTile ? 1 : tiles.size());
    return tiles;
  }
  if (given.front().columns != given.back().columns && !mayNarrow(roles, panels))
    return refuse("one number of columns, unless panels are copied and their columns are dynamic");
  return llvm::to_vector(given);
}

static ContractionBlocks chooseBlocksInPlace(const Caches &caches, int64_t sumBytes) {
  // Memory is slow to give a panel a line of each row, so a block is wide and shallow. The sums of
  // the tallest tiles along it fill the first-level cache.
  auto rowBytes = static_cast<int64_t>(std::bit_floor<uint64_t>(caches.first / Tiles::maxRows));
  return {.rows = fewRows, .columns = rowBytes / sumBytes, .terms = 16};
}

/// In the steps of a microkernel, of which each may add several terms to a float.
static int64_t findMostTerms(const Roles &roles, const Microkernel &microkernel) {
  const Contraction &product = roles.contraction;
  if (product.hasBlocks)
    return maxTermsInRun / roles.scalars.index.strides[getInnermost(product.reduced)].getConstant();
  return maxTermsInRun / (product.accumulator.isFloat() ? microkernel.interleavedTerms : 1);
}

static ContractionBlocks chooseBlocksOfPanels(const Roles &roles, const Microkernel &microkernel,
                                              Panels panels, int64_t width,
                                              const Scheduler &scheduler) {
  // A block of a panel, and the rows that meet it, share half the second-level cache: a core may
  // run two threads. Blocks do not shrink for a small one, since the next level then serves the
  // rows.
  int64_t cache = std::max<int64_t>(scheduler.machine.caches.second / 2, 512 << 10);
  int64_t panelBytes = cache * 3 / 16, rowsBytes = cache * 3 / 4;
  Type panelType = microkernel.getPanelType(roles.contraction);
  int64_t terms = panelBytes / getElementBytes(panelType) / microkernel.interleavedTerms / width;
  terms = std::min(terms, findMostTerms(roles, microkernel));
  if (roles.contraction.hasBlocks)
    return {leastRows, roles.columns.getConstant(), terms};

  if (panels == Panels::InPlace)
    return {shallowRows, width, terms};
  // A panel that a unit copies or widens should serve as many rows as can be.
  double rows = mostRows;
  if (takesAnyWidth(roles, microkernel, panels)) {
    Extent row = roles.terms * getElementBytes(microkernel.getScalarType(roles.contraction));
    rows = static_cast<double>(rowsBytes) / std::max(scheduler.sizes.estimate(row), 1.0);
    // A shallow panel stays in the first-level cache, and then so should the sums.
    if (roles.terms.getConstant() * width * getElementBytes(panelType) <=
        scheduler.machine.caches.first / 2)
      return {shallowRows, width, terms};
  }
  return {static_cast<int64_t>(std::clamp<double>(rows, leastRows, mostRows)), width, terms};
}

ContractionBlocks gk::settleBlocks(ContractionAttr given, const Roles &roles,
                                   const Microkernel &microkernel, Panels panels, int64_t width,
                                   const Scheduler &scheduler, Fields &fields) {
  int64_t sumBytes = getElementBytes(roles.contraction.accumulator);
  bool isInPlace = panels == Panels::InPlace;
  ContractionBlocks blocks =
      isInPlace && !scheduler.isWithinTile && !roles.contraction.hasBlocks
          ? chooseBlocksInPlace(scheduler.machine.caches, sumBytes)
          : chooseBlocksOfPanels(roles, microkernel, panels, width, scheduler);
  constexpr int64_t maxRowBytes = 16 << 10;
  blocks.rows =
      fields.number("block_rows", given.getBlockRows(), blocks.rows, {1, isInPlace ? 64 : 1024});
  blocks.columns =
      isInPlace ? fields.powerOfTwo("block_columns", given.getBlockColumns(), blocks.columns,
                                    {width, maxRowBytes / sumBytes}, "a block has whole panels")
                : fields.number("block_columns", given.getBlockColumns(), width, {width, width},
                                "only a block in place has several panels");
  blocks.terms = fields.number("block_terms", given.getBlockTerms(), blocks.terms,
                               {1, findMostTerms(roles, microkernel)});
  return blocks;
}

// The limits on what may be given keep the code and the scratch memory small.

#include "Blocking.h"

#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

/// The tallest tile of this width that takes no more registers than the microkernel's own.
static int64_t findMostRows(const Microkernel &microkernel, int64_t width) {
  return std::min(microkernel.tile.rows * microkernel.tile.columns / width, Tiles::maxRows);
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

static SmallVector<TileShape> chooseTiles(const Roles &roles, const Microkernel &microkernel,
                                          Panels panels) {
  int64_t lanes = microkernel.countLanes(), width = microkernel.tile.columns;
  if (int64_t columns = roles.columns.getConstant(); roles.columns.isStatic())
    while (width > lanes && 4 * roundUp(columns, width) > 5 * roundUp(columns, width / 2))
      width /= 2;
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
                                       Fields &fields) {
  auto refuse = [&](const Twine &needs) {
    fields.refuse("tiles", formatTiles(given), needs);
    return chooseTiles(roles, microkernel, panels);
  };
  int64_t lanes = microkernel.countLanes();
  int64_t widest = std::min(2 * microkernel.tile.columns, Tiles::maxColumns);
  for (auto [rows, columns] : given) {
    if (columns < lanes || columns > widest || !llvm::isPowerOf2_64(columns))
      return refuse(
          llvm::formatv("a power of two in [{0}, {1}] as columns, for the registers of {2}", lanes,
                        widest, microkernel.name));
    if (int64_t most = findMostRows(microkernel, columns); rows < 1 || rows > most)
      return refuse(llvm::formatv("rows in [1, {0}] with {1} columns, for the registers of {2}",
                                  most, columns, microkernel.name));
  }
  auto isOutOfOrder = [](TileShape first, TileShape second) {
    return std::pair(first.columns, first.rows) <= std::pair(second.columns, second.rows);
  };
  if (std::ranges::adjacent_find(given, isOutOfOrder) != given.end())
    return refuse("each tile once, the widest first, and of those the tallest first");
  if (given.empty())
    return chooseTiles(roles, microkernel, panels);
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

static ContractionBlocks chooseBlocksOfPanels(const Roles &roles, const Microkernel &microkernel,
                                              Panels panels, int64_t width,
                                              const Scheduler &scheduler) {
  // A block of a panel, and the rows that meet it, share half the second-level cache: a core may
  // run two threads. Blocks do not shrink for a small one, since the next level then serves the
  // rows.
  int64_t cache = std::max<int64_t>(scheduler.machine.caches.second / 2, 512 << 10);
  int64_t panelBytes = cache * 3 / 16, rowsBytes = cache * 3 / 4;
  Type panelType = microkernel.getPanelType(roles.contraction);
  int64_t terms = std::min(panelBytes / getElementBytes(panelType) / width, maxTermsInRun);

  // A panel that a unit copies or widens should serve as many rows as can be.
  constexpr double leastRows = 64, mostRows = 192;
  double rows = mostRows;
  if (panels == Panels::Packed && roles.panel.element == panelType) {
    Extent row = roles.terms * getElementBytes(microkernel.getScalarType(roles.contraction));
    rows = static_cast<double>(rowsBytes) / std::max(scheduler.sizes.estimate(row), 1.0);
  }
  return {static_cast<int64_t>(std::clamp(rows, leastRows, mostRows)), width, terms};
}

ContractionBlocks gk::settleBlocks(ContractionAttr given, const Roles &roles,
                                   const Microkernel &microkernel, Panels panels, int64_t width,
                                   const Scheduler &scheduler, Fields &fields) {
  int64_t sumBytes = getElementBytes(roles.contraction.accumulator);
  bool isInPlace = panels == Panels::InPlace;
  ContractionBlocks blocks =
      isInPlace ? chooseBlocksInPlace(scheduler.machine.caches, sumBytes)
                : chooseBlocksOfPanels(roles, microkernel, panels, width, scheduler);
  constexpr int64_t maxRowBytes = 16 << 10;
  blocks.rows =
      fields.number("block_rows", given.getBlockRows(), blocks.rows, {1, isInPlace ? 64 : 1024});
  blocks.columns = fields.powerOfTwo("block_columns", given.getBlockColumns(), blocks.columns,
                                     {width, isInPlace ? maxRowBytes / sumBytes : width},
                                     isInPlace ? "a block has whole panels"
                                               : "only a block in place has several panels");
  blocks.terms =
      fields.number("block_terms", given.getBlockTerms(), blocks.terms, {1, maxTermsInRun});
  return blocks;
}

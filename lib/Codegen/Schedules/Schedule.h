// A schedule is the way in which one nest becomes loops, vectors and units of work for threads.

#ifndef GK_LIB_CODEGEN_SCHEDULES_SCHEDULE_H
#define GK_LIB_CODEGEN_SCHEDULES_SCHEDULE_H

#include "Codegen/Emit/Point.h"

namespace gk {

/// The lanes of one register of a nest's widest element, and of the vectors in its main loops.
/// Those are several registers long where that hides latency.
struct Widths {
  Widths(const Nest &nest, const Machine &machine);
  int64_t native, wide;
  bool hasShortBody;
};

/// One side of a choice between versions.
struct Branch {
  Extent condition; ///< 0 or 1.
  bool holds;

  bool operator==(const Branch &) const = default;
};

class Schedule {
public:
  Schedule(llvm::StringRef name, Nest nest, const KernelPlan &plan, const Setting &setting);
  virtual ~Schedule() = default;

  /// The units of work. They depend on sizes alone, so results do not depend on the threads.
  virtual Tiling divide(Code &code) const = 0;
  virtual void emitUnits(Code &code, const Int &begin, const Int &end) const;

  llvm::StringRef name;
  const Nest nest;
  const KernelPlan &plan;
  /// The branches that lead to it, outermost first.
  llvm::SmallVector<Branch, 0> path;
  Widths widths;
  /// What each point costs. An axis that counts chunks is the first, and adds no points.
  double pointCycles;
  bool hasChunkAxis = false;
  /// What its loads and stores cover.
  Extent touchedBytes;
  /// Whether its inner loops are so short that their address arithmetic is worth optimising.
  bool hasShortLoops;

protected:
  virtual void emitUnit(Code &code, const Box &unit) const = 0;

  AxisSet getAllAxes() const { return axisBit(nest.axes.size()) - 1; }
  /// Walks `axis` in vectors no longer than it needs.
  VectorLoop walk(AxisId axis, int64_t lanes) const;
  /// Walks the nest's last axes, which are in `axes`. Rows that would leave lanes idle share a
  /// vector.
  VectorLoop walkInnermost(AxisSet axes) const;
  /// Lets the loop's tail reach back, if that is faster and no store overwrites an input.
  VectorLoop allowRepeats(Code &code, VectorLoop loop) const;
  /// Whether every access stays compact when these lanes take in several axes.
  bool canShareVectors(const Lanes &lanes) const;

  /// An access that walks through a large buffer once.
  struct Stream {
    BufferId buffer;
    Index index;
    bool isWritten;
  };
  /// 1 if the streams outgrow the second-level cache, and otherwise 0: what it holds needs no help.
  Int needsPrefetching(Code &code) const;
  /// Emits loops, telling them whether to call `prefetchStreams`.
  void choosePrefetching(Code &code, llvm::function_ref<void(bool)> emitLoops) const;
  /// Keeps more lines in flight than the processor's own prefetcher does.
  void prefetchStreams(Code &code, Point &point, bool reads = true, bool writes = true) const;

  llvm::SmallVector<Stream, 0> streams;
  double streamBytesPerPoint = 0;
};

using Schedules = std::vector<std::unique_ptr<Schedule>>;

/// The type in which a node accumulates. Products of many floats run in f64: blocks do not help.
mlir::Type getAccumulatorType(const Nest &nest, const Node &reduction);
/// a * b + c, for floats and integers.
mlir::Value multiplyAdd(Code &code, mlir::Value a, mlir::Value b, mlir::Value c);

// Each of these appends the schedules of one nest, and may add buffers to the plan.
void scheduleMap(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules);
void scheduleReduction(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules);
void scheduleMatMul(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules);
void scheduleScan(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules);
void scheduleScatter(Nest nest, KernelPlan &plan, const Setting &setting, Schedules &schedules);

/// The schedules of a kernel, which run in order.
Schedules scheduleKernel(KernelPlan &plan, const Setting &setting);

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_SCHEDULE_H

// The code for one batch of a reduction.

#ifndef GK_LIB_CODEGEN_SCHEDULES_BATCH_H
#define GK_LIB_CODEGEN_SCHEDULES_BATCH_H

#include "Reduction.h"

namespace gk {

class ReductionSchedule::Batch {
public:
  /// `scratchPoints` is a bound on the padded batch where the box has none, or 0.
  Batch(const ReductionSchedule &schedule, Code &code, const Box &box, int64_t scratchPoints = 0,
        std::optional<AxisId> usualAxis = {})
      : schedule(schedule), nest(schedule.nest), code(code), box(box), scratchPoints(scratchPoints),
        usualAxis(usualAxis), batchLanes(std::min(roundUpToPowerOfTwo(box[schedule.batchAxis].most),
                                                  schedule.widths.wide)),
        batchSize(roundUp(box[schedule.batchAxis].most,
                          schedule.form == Form::Rows
                              ? roundUpToPowerOfTwo(box[schedule.batchAxis].most)
                              : batchLanes)) {}

  void emit();

private:
  struct Reduction {
    NodeId node;
    mlir::Type type;
    Combiner combiner;
    /// One element for each column, or one vector for each row.
    mlir::Value totals;
  };

  void emitSweep(const Sweep &sweep);
  void accumulateBlock(Point &point, const Sweep &sweep, bool isOnlyBlock, bool prefetches);
  void accumulate(Point &point, const Reduction &reduction, mlir::Value &accumulator);
  mlir::Value foldLanes(const Reduction &reduction, mlir::Value accumulator);
  void finishRows(const Reduction &reduction, const Int &firstRow, int64_t rows);
  void conclude(const Sweep &sweep);
  std::optional<Memory> findRoom(mlir::Type element);
  std::optional<Memory> borrowOutput(mlir::Type element);
  std::optional<Memory> allocateRows(mlir::Type element);
  void prefetchNextBatch(Point &point, const Sweep &sweep);
  Tiling cutIntoBlocks() const;
  VectorLoop getLoop(const Sweep &sweep) const;

  bool isFirst(const Sweep &sweep) const { return &sweep == &schedule.sweeps.front(); }
  bool isLast(const Sweep &sweep) const { return &sweep == &schedule.sweeps.back(); }
  /// Whether each vector of totals goes straight to the results.
  bool concludesInRegisters() const {
    return schedule.form == Form::Columns && schedule.sweeps.size() == 1 &&
           cutIntoBlocks().countBlocks().is(1);
  }
  bool isUnusual() const { return schedule.hasOpenRows() && !usualAxis; }
  Memory inScratch(mlir::Value start, mlir::Type element, int64_t stride = 1) const {
    Index index = Index::zero(box.size());
    index.strides[schedule.batchAxis] = stride;
    Memory memory = Memory::forBox(code, start, element, index, box);
    memory.isPadded = true;
    return memory;
  }
  mlir::Value getIdentity(const Reduction &reduction, int64_t lanes) const {
    return code.math.constant(ElementMath::identity(reduction.combiner, reduction.type), lanes);
  }
  mlir::Value combine(const Reduction &reduction, mlir::Value a, mlir::Value b) const {
    return code.math.combine(reduction.combiner, reduction.type, a, b);
  }
  /// The elements of `totals` for each point of the batch.
  int64_t countPartials() const {
    return schedule.form == Form::Rows
               ? std::min(schedule.loop.getWholeLanes().count(), schedule.widths.native)
               : 1;
  }

  const ReductionSchedule &schedule;
  const Nest &nest;
  Code &code;
  const Box &box;
  int64_t scratchPoints;
  std::optional<AxisId> usualAxis;
  int64_t batchLanes, batchSize;
  HeldNodes held;
  llvm::SmallVector<Reduction> reductions;
  llvm::SmallVector<Point::Write, 2> writes;
  llvm::DenseSet<BufferId> borrowed;
  int64_t keptBytes = 0;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_BATCH_H

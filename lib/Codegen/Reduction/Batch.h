// The code for one batch of a reduction. Each sweep leaves its totals in scratch, and what follows
// from them is computed for the whole batch in vectors.

#ifndef GK_LIB_CODEGEN_REDUCTION_BATCH_H
#define GK_LIB_CODEGEN_REDUCTION_BATCH_H

#include "Codegen/Emit/Point.h"
#include "Schedule/ReductionStep.h"

namespace gk {

class Batch {
public:
  /// `scratchPoints` is a bound on the padded batch where the box has none, or 0.
  Batch(const ReductionStep &step, const KernelPlan &plan, Code &code, const Box &box,
        int64_t scratchPoints = 0, std::optional<AxisId> usualAxis = {})
      : step(step), nest(step.nest), plan(plan), code(code), box(box), scratchPoints(scratchPoints),
        usualAxis(usualAxis),
        batchLanes(std::min(roundUpToPowerOfTwo(box[step.batchAxis].most), step.widths.wide)),
        batchSize(roundUp(box[step.batchAxis].most,
                          step.form == Form::Rows ? roundUpToPowerOfTwo(box[step.batchAxis].most)
                                                  : batchLanes)) {}

  void emit();

private:
  using Form = ReductionStep::Form;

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

  bool isFirst(const Sweep &sweep) const { return &sweep == &step.sweeps.front(); }
  bool isLast(const Sweep &sweep) const { return &sweep == &step.sweeps.back(); }
  /// Whether each vector of totals goes straight to the results.
  bool concludesInRegisters() const {
    return step.form == Form::Columns && step.sweeps.size() == 1 &&
           cutIntoBlocks().countBlocks().is(1);
  }
  bool hasOpenRows() const { return step.form == Form::Rows && step.shortTerms != 0; }
  bool isUnusual() const { return hasOpenRows() && !usualAxis; }
  Memory inScratch(mlir::Value start, mlir::Type element, int64_t stride = 1) const {
    Index index = Index::zero(box.size());
    index.strides[step.batchAxis] = stride;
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
    return step.form == Form::Rows ? std::min(step.loop.countLanes(), step.widths.native) : 1;
  }

  const ReductionStep &step;
  const Nest &nest;
  const KernelPlan &plan;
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

#endif // GK_LIB_CODEGEN_REDUCTION_BATCH_H

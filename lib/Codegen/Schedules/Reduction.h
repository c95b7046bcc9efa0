// The row and column schedules. A unit is a batch of kept points: rows that fit the first-level
// cache together, or a block of columns. Each sweep leaves its totals in scratch, and what
// follows from them is computed for the whole batch in vectors.

#ifndef GK_LIB_CODEGEN_SCHEDULES_REDUCTION_H
#define GK_LIB_CODEGEN_SCHEDULES_REDUCTION_H

#include "Schedule.h"
#include "Sweeps.h"

namespace gk {

class ReductionSchedule : public Schedule {
public:
  /// With `chunks`, the sizes of blocks of the reduced axes, axis 0 counts those blocks and each
  /// reduction covers one of them.
  ReductionSchedule(Nest nest, const KernelPlan &plan, const Setting &setting,
                    llvm::ArrayRef<int64_t> chunks = {});

  Tiling divide(Code &code) const override;

  /// Whether vectors run along a reduced axis.
  static bool hasRows(const Nest &nest, const SizeAnalysis &sizes);
  static constexpr int64_t maxRows = 16, maxColumns = 1024;

private:
  enum class Form : uint8_t {
    Rows,         ///< Lanes run along a reduced axis.
    Columns,      ///< Lanes run along a kept axis.
    ShortColumns, ///< Lanes hold all the columns of several rows.
  };
  class Batch;

  static constexpr int64_t maxKeptBytes = 128 << 10;
  static constexpr int64_t termsPerLane = 512;
  /// The rows of a block of columns, each of which is a stream for the prefetcher. Twice as many
  /// may be one block, if they are all there is.
  static constexpr int64_t blockRows = 16;

  void emitUnit(Code &code, const Box &unit) const override;
  void emitOpenRows(Code &code, const Box &batch) const;
  void emitOpenColumns(Code &code, const Box &batch) const;
  int64_t countBytesPerPoint() const;
  /// The most rows or columns in a batch, whose totals must fit in scratch.
  int64_t findLargestBatch() const;

  /// Whether lanes run along whole rows of unknown length.
  bool hasOpenRows() const;
  /// Whether lanes run across whole columns of unknown length.
  bool hasOpenColumns() const;
  /// Whether values of this type can wait for the next sweep where `store` will write.
  bool canKeep(const Store &store, mlir::Type element) const;
  /// For such rows whose values cannot wait in outputs, how many points scratch has
  /// room for. Otherwise 0.
  int64_t countScratchPoints() const;
  /// The layout of a batch of such rows.
  Index getPaddedIndex(SizeAnalysis &sizes) const;

  llvm::SmallVector<int64_t> chunks;
  llvm::SmallVector<Sweep, 0> sweeps;
  Form form;
  AxisId batchAxis;
  VectorLoop loop;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SCHEDULES_REDUCTION_H

// The row and column schedules. A unit is a batch of kept points: rows that fit the first-level
// cache together, or a block of columns. The batch goes through each sweep, block by block.

#ifndef GK_LIB_SCHEDULE_REDUCTIONSTEP_H
#define GK_LIB_SCHEDULE_REDUCTIONSTEP_H

#include "Prefetching.h"
#include "Sweeps.h"

namespace gk {

struct ReductionStep : StepOfKind<KernelStep::Kind::Reduction> {
  enum class Form : uint8_t {
    Rows,         ///< Lanes run along a reduced axis.
    Columns,      ///< Lanes run along a kept axis.
    ShortColumns, ///< Lanes hold all the columns of several rows.
  };
  using StepOfKind::StepOfKind;

  /// The points of the reduced axes in a block that gives each lane up to `terms` of them.
  int64_t countBlockPoints(int64_t terms) const;

  /// Unless it is empty, the sizes of blocks of the reduced axes. Axis 0 then counts those blocks,
  /// and each reduction covers one of them.
  llvm::SmallVector<int64_t> chunks;
  llvm::SmallVector<Sweep, 0> sweeps;
  Form form;
  AxisId batchAxis;
  VectorLoop loop;

  /// As the fields of the same names. `shortTerms` is 0 if short rows have no loops of their own.
  int64_t batch, batchPoints = 0, leastBatches = 0, block, shortTerms = 0, streams, unitPoints;

  Prefetching prefetching;
  /// If the nest has so many points, this sweep fetches the next batch's inputs and outputs.
  int64_t nextBatchFromPoints;
  const Sweep *longestSweep;
};

/// The most columns that are chosen for a batch.
constexpr int64_t maxChosenColumns = 1024;

/// Whether vectors should run along a reduced axis.
bool prefersRows(const Nest &nest, const SizeAnalysis &sizes);

/// `#gk.row` or `#gk.column`.
mlir::Attribute chooseRowsOrColumns(const Nest &nest, Scheduler &scheduler);
/// Applies either of them. `chunks` is as in the step.
mlir::Attribute applyRowsOrColumns(Nest nest, mlir::Attribute schedule, Scheduler &scheduler,
                                   llvm::ArrayRef<int64_t> chunks = {});

} // namespace gk

#endif // GK_LIB_SCHEDULE_REDUCTIONSTEP_H

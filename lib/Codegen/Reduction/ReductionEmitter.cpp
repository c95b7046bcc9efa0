// A unit is one batch, or several small ones.

#include "ReductionEmitter.h"

#include "Batch.h"
#include "KeptValues.h"

using namespace mlir;
using namespace gk;

Tiling ReductionEmitter::divide(Code &code) const {
  Tiling units(getWholeBox(code, nest));
  Int length = code.evaluate(nest.countPoints(nest.getReducedAxes())), batch = step.batch;
  auto countAll = [&] { return code.evaluate(nest.axes[step.batchAxis].extent); };
  if (step.batchPoints != 0)
    batch = countFitting(step.batchPoints, length, step.batch);
  if (step.leastBatches != 0)
    batch = larger(smaller(countAll() / step.leastBatches, batch), 1);
  units.cut(step.batchAxis, batch, step.batch);
  Int points = length * smaller(batch, larger(countAll(), 1));
  return units.fill(nest.getKeptAxes() & ~axisBit(step.batchAxis),
                    step.chunks.empty() ? countFitting(step.unitPoints, points) : 1);
}

void ReductionEmitter::emitOpenColumns(Code &code, const Box &batch) const {
  // Few rows are one block, whose totals need not be cleared and loaded again.
  Box bounded = batch;
  Interval &rows = bounded[getInnermost(nest.getReducedAxes())];
  rows.most = step.shortTerms;
  code.when(
      code.compare(Code::Predicate::sle, rows.count, rows.most),
      [&] { Batch(step, plan, code, bounded).emit(); },
      [&] { Batch(step, plan, code, batch).emit(); });
}

void ReductionEmitter::emitOpenRows(Code &code, const Box &batch) const {
  // The usual rows get code that tests less in each of them: they are one block, and what they
  // keep fits in scratch.
  Box bounded = batch;
  Interval &row = bounded[step.loop.axis];
  if (!row.count.isStatic())
    row.most = std::min(row.most, step.shortTerms * step.loop.step);
  Value isUsual = code.compare(Code::Predicate::sle, row.count, row.most);
  auto require = [&](Value condition) { isUsual = code.emit<LLVM::AndOp>(isUsual, condition); };
  require(code.compare(Code::Predicate::ne,
                       isUsualRow(code, nest, protectInputs(step.loop, plan), row), 0));
  int64_t room = countScratchPoints(step, plan);
  if (room != 0) {
    Int padded = code.evaluate(getPaddedIndex(step, code.sizes).strides[step.batchAxis]);
    require(code.compare(Code::Predicate::sle, batch[step.batchAxis].count * padded, room));
  }
  auto emitUsual = [&] {
    auto emitAll = [&] { Batch(step, plan, code, bounded, room, step.loop.axis).emit(); };
    Int rows = code.evaluate(nest.axes[step.batchAxis].extent);
    if (rows.isStatic())
      return emitAll();
    // A single row, as in decoding a token, needs none of the loops over the batch.
    Box single = bounded;
    single[step.batchAxis] = {0, 1};
    code.unlessZero(rows - 1, emitAll,
                    [&] { Batch(step, plan, code, single, room, step.loop.axis).emit(); });
  };
  code.when(code.expect(isUsual), emitUsual, [&] { Batch(step, plan, code, batch).emit(); });
}

void ReductionEmitter::emitUnit(Code &code, const Box &unit) const {
  Box box = unit;
  if (!step.chunks.empty())
    box = Tiling(unit).cut(step.chunks).getBlock(unit.front().begin);
  Tiling(box)
      .fill(nest.getKeptAxes() & ~axisBit(step.batchAxis), 1)
      .forEachBlock(code, [&](const Box &batch) {
        if (step.shortTerms == 0)
          Batch(step, plan, code, batch).emit();
        else if (step.form == ReductionStep::Form::Rows)
          emitOpenRows(code, batch);
        else
          emitOpenColumns(code, batch);
      });
}

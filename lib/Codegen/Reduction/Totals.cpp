// Folds the accumulators of a batch into totals, and computes what follows from them.

#include "Batch.h"

#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

Value Batch::foldLanes(const Reduction &reduction, Value accumulator) {
  if (step.form == Form::Columns)
    return accumulator;
  Lanes all{step.loop.getSpans(step.loop.step)};
  bool isRows = step.form == Form::Rows;
  int64_t left = isRows ? countPartials() : all.spans.front().count;
  for (int64_t half = (isRows ? all.count() : all.countPoints()) / 2; half >= left; half /= 2) {
    int64_t lanes = roundUpToPowerOfTwo(half);
    Value low = extractLanes(code, accumulator, 0, lanes),
          high = extractLanes(code, accumulator, half, lanes);
    accumulator = combine(reduction, low, high);
  }
  return accumulator;
}

/// Folds the vectors of all rows at once, which takes two shuffles a row and not one for each step.
void Batch::finishRows(const Reduction &reduction, const Int &firstRow, int64_t rows) {
  SmallVector<Value> vectors;
  for (int64_t row = 0; row < rows; ++row) {
    Value place =
        code.advance(reduction.totals, reduction.type, (firstRow + row) * countPartials());
    vectors.push_back(loadRun(code, place, reduction.type, countPartials(), countPartials()));
  }
  for (int64_t partials = countPartials(); partials > 1; partials /= 2) {
    SmallVector<Value> folded;
    for (size_t first = 0; first < vectors.size(); first += 2) {
      Value a = vectors[first], b = vectors[std::min(first + 1, vectors.size() - 1)];
      int64_t lanes = countLanes(a) / (vectors.size() == 1 ? 2 : 1), half = partials / 2;
      auto take = [&](int64_t offset) {
        return shuffle(code, a, b, lanes,
                       [&](int64_t lane) { return lane / half * partials + lane % half + offset; });
      };
      Value low = take(0), high = take(half);
      folded.push_back(combine(reduction, low, high));
    }
    vectors = folded;
  }
  for (auto [number, vector] : llvm::enumerate(vectors))
    code.store(vector, code.advance(reduction.totals, reduction.type,
                                    firstRow + static_cast<int64_t>(number) * countLanes(vector)));
}

void Batch::conclude(const Sweep &sweep) {
  for (const Reduction &reduction : reductions)
    held[reduction.node] = inScratch(reduction.totals, reduction.type);
  auto results = Point(code, nest, plan, box, held).getWrites(sweep.keptStores);
  HeldNodes concluded;
  for (NodeId node : sweep.conclusions)
    if (Type element = nest.nodes[node].element;
        !held.contains(node) || held[node].element != element)
      results.push_back(
          {node, concluded[node] = inScratch(code.allocate(element, batchSize), element)});

  const Interval &batch = box[step.batchAxis];
  auto concludeInGroups = [&](int64_t rows, int64_t lanes) {
    for (const Reduction &reduction : reductions)
      if (countPartials() > 1)
        code.loop(batch.most <= rows ? 1 : batch.count, rows,
                  [&](const Int &first) { finishRows(reduction, first, rows); });
    if (!results.empty())
      Point(code, nest, plan, box, held)
          .forEachVector({step.batchAxis, lanes, lanes},
                         [&](Point &point) { point.write(results); });
  };
  int64_t rows = roundUpToPowerOfTwo(batch.most);
  int64_t lanes = std::min(batchLanes, step.widths.native);
  if (step.form != Form::Rows || !batch.counts.empty())
    concludeInGroups(rows, lanes);
  else
    code.when(
        code.compare(Code::Predicate::sle, batch.count, fewTotals), [&] { concludeInGroups(1, 1); },
        [&] { concludeInGroups(std::min(rows, countPartials()), lanes); });
  for (const auto &[node, memory] : concluded)
    held[node] = memory;
}

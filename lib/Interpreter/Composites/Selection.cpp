// Sorting, and the ops that choose elements by their values.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/SelectionOps.h"
#include "gk/Dialect/SortingOps.h"

#include <map>

namespace gk::interpreter {

static Dense toVector(IntsRef numbers) {
  Dense vector(Kind::Integer, std::ssize(numbers));
  llvm::copy(numbers, vector.data<Integer>());
  return vector;
}

/// Whether the element at offset `a` is below the one at `b`. NaN is above every number.
static bool isBelow(const Dense &x, int64_t a, int64_t b) {
  if (x.kind() == Kind::Integer)
    return x.data<Integer>()[a] < x.data<Integer>()[b];
  double first = x.data<double>()[a], second = x.data<double>()[b];
  return first < second || (std::isnan(second) && !std::isnan(first));
}

/// The first `count` elements of each sorted row, and their indices.
static Results sortRows(const Dense &input, int64_t axis, int64_t count, bool descends) {
  Dense x = swapAxes(input, axis, -1);
  int64_t length = x.size(-1);
  if (count < 0 || count > length)
    throw Refusal("asks for {0} elements, but the axis has {1}", count, length);
  Ints offsets = llvm::to_vector<6>(llvm::seq(x.count()));
  for (int64_t *row = offsets.begin(); row != offsets.end(); row += length)
    llvm::sort(row, row + length, [&](int64_t a, int64_t b) {
      return isBelow(x, a, b) == isBelow(x, b, a) ? a < b : isBelow(x, a, b) != descends;
    });
  Dense order = slice(toVector(offsets).reshape(x.shape()), x.rank() - 1, 0, count);
  auto take = [&](const Dense &all) { return swapAxes(gather(flatten(all), order, 0), axis, -1); };
  return {take(x), take(iota(x.shape(), x.rank() - 1))};
}

static Dense evaluateNonZero(NonZeroOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints truths = toInts(convert(x, mlir::IntegerType::get(op.getContext(), 1))), places;
  const int64_t *truth = truths.begin();
  forEachIndex(x.shape(), [&](IntsRef index) {
    if (*truth++ != 0)
      llvm::append_range(places, index);
  });
  return swapAxes(toVector(places).reshape({llvm::count(truths, 1), x.rank()}), 0, 1);
}

static Dense evaluateCompress(CompressOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  Ints truths = toInts(in[op.getCondition()]), kept;
  for (int64_t index = 0; index < std::min<int64_t>(x.size(op.getAxis()), std::ssize(truths));
       ++index)
    if (truths[index] != 0)
      kept.push_back(index);
  return gather(x, toVector(kept), x.axis(op.getAxis()));
}

static Results evaluateUnique(UniqueOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t axis = x.axis(op.getAxis());
  Ints permutation = allAxesBut(x, axis);
  permutation.insert(permutation.begin(), axis);
  Dense slices = transpose(x, permutation);
  int64_t width = countOf(slices.shape().drop_front());
  auto precedes = [&](int64_t a, int64_t b) {
    for (int64_t i = a * width, j = b * width; i < (a + 1) * width; ++i, ++j)
      if (isBelow(slices, i, j) || isBelow(slices, j, i))
        return isBelow(slices, i, j);
    return false;
  };
  std::map<int64_t, Ints, decltype(precedes)> occurrences(precedes);
  for (int64_t index = 0; index < x.size(axis); ++index)
    occurrences[index].push_back(index);
  Ints firsts(llvm::make_first_range(occurrences)), inverse(x.size(axis)), counts;
  if (!op.getSorted())
    llvm::sort(firsts);
  for (int64_t first : firsts) {
    for (int64_t index : occurrences[first])
      inverse[index] = std::ssize(counts);
    counts.push_back(std::ssize(occurrences[first]));
  }
  return {gather(x, toVector(firsts), axis), toVector(firsts), toVector(inverse), toVector(counts)};
}

/// The intersection of two boxes over their union, or NaN if they do not meet.
static double getOverlap(const double *a, const double *b, bool hasCentres) {
  auto getEnds = [&](const double *box) -> std::pair<double, double> {
    if (hasCentres)
      return {box[0] - box[2] / 2, box[0] + box[2] / 2};
    return box[0] < box[2] ? std::pair(box[0], box[2]) : std::pair(box[2], box[0]);
  };
  double shared = 1, areaOfA = 1, areaOfB = 1;
  for (int axis : {0, 1}) {
    auto [lowA, highA] = getEnds(a + axis);
    auto [lowB, highB] = getEnds(b + axis);
    double length = std::min(highA, highB) - std::max(lowA, lowB);
    shared *= length > 0 ? length : NAN;
    areaOfA *= highA - lowA;
    areaOfB *= highB - lowB;
  }
  return shared / (areaOfA + areaOfB - shared);
}

static Dense evaluateNonMaxSuppression(NonMaxSuppressionOp op, const Frame &in) {
  Dense boxes = in[op.getBoxes()], scores = in[op.getScores()], bar = in[op.getScoreThreshold()];
  int64_t images = sameSize(boxes.size(0), scores.size(0)),
          count = sameSize(boxes.size(1), scores.size(2));
  sameSize(boxes.size(2), 4);
  int64_t limit = toInts(in[op.getLimit()].reshape({})).front();
  double threshold = *in[op.getIouThreshold()].reshape({}).data<double>();
  Results sorted = sortRows(scores, 2, count, /*descends=*/true);
  Ints order = toInts(sorted[1]), rows;
  forEachIndex({images, scores.size(1)}, [&](IntsRef group) {
    const double *corners = boxes.data<double>() + group[0] * count * 4;
    int64_t first = (group[0] * scores.size(1) + group[1]) * count;
    Ints chosen;
    for (int64_t at = first; at < first + count && std::ssize(chosen) < limit; ++at) {
      auto suppresses = [&](int64_t box) {
        return getOverlap(corners + box * 4, corners + order[at] * 4, op.getCentres()) > threshold;
      };
      bool isEligible = !bar || sorted[0].data<double>()[at] > *bar.reshape({}).data<double>();
      if (isEligible && llvm::none_of(chosen, suppresses))
        rows.append({group[0], group[1], chosen.emplace_back(order[at])});
    }
  });
  return toVector(rows).reshape({std::ssize(rows) / 3, 3});
}

void defineSelections(Definitions &ops) {
  ops.add([](ArgsortOp op, const Frame &in) {
    int64_t count = in.fillIn(op.getCount(), op.getDynamicCount()).front();
    return sortRows(in[op.getInput()], op.getAxis(), count, op.getDescending())[1];
  });
  ops.add([](SortOp op, const Frame &in) {
    Dense x = in[op.getInput()];
    return sortRows(x, op.getAxis(), x.size(op.getAxis()), op.getDescending());
  });
  ops.add([](TopKOp op, const Frame &in) {
    int64_t count = in.fillIn(op.getCount(), op.getDynamicCount()).front();
    return sortRows(in[op.getInput()], op.getAxis(), count, !op.getSmallest());
  });
  ops.add(evaluateNonZero);
  ops.add(evaluateCompress);
  ops.add(evaluateUnique);
  ops.add(evaluateNonMaxSuppression);
}

} // namespace gk::interpreter

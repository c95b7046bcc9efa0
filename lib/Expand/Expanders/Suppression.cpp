// The expander for non-maximum suppression.

#include "Expanders.h"
#include "Formulas.h"
#include "Places.h"

#include "gk/Dialect/Loops.h"
#include "gk/Dialect/SelectionOps.h"

using namespace gk;

namespace {
/// Where boxes start and end on one axis.
struct Span {
  Tensor low, high;
};
} // namespace

static Span getSpan(Tensor boxes, int64_t axis, bool hasCentres) {
  Tensor a = dropAxes(sliceAxis(boxes, -1, axis, 1), Axes::only(-1));
  Tensor b = dropAxes(sliceAxis(boxes, -1, axis + 2, 1), Axes::only(-1));
  if (!hasCentres)
    return {min(a, b), max(a, b)};
  Tensor half = b * 0.5;
  return {a - half, a + half};
}

/// Whether each box of a row overlaps the row's `chosen` one by more than the threshold.
static Tensor overlapsChosen(llvm::ArrayRef<Span> spans, Tensor chosen, Tensor threshold) {
  Tensor shared, area, chosenArea, meet;
  for (auto [low, high] : spans) {
    Tensor chosenLow = takeAlong(low, chosen, 1), chosenHigh = takeAlong(high, chosen, 1);
    Tensor end = min(high, chosenHigh), length = end - max(low, chosenLow);
    meet = meet ? meet & (length > 0) : length > 0;
    shared = shared ? shared * length : length;
    area = area ? area * (high - low) : high - low;
    chosenArea = chosenArea ? chosenArea * (chosenHigh - chosenLow) : chosenHigh - chosenLow;
  }
  return meet & (shared / (area + chosenArea - shared) > threshold);
}

/// Which boxes of each row are chosen, if the best come first. Each round chooses the next one that
/// is left in every row, and strikes out the later ones that it overlaps.
static Tensor chooseBoxes(llvm::ArrayRef<Span> spans, Tensor candidates, Size limit,
                          Tensor threshold) {
  Sizes sizes = spans[0].low.getSizes();
  Tensor place = indexAlong(spans[0].low, 1, candidates.getElementType());
  Tensor end = place.getBuilder().fromSize(sizes[1], place.getElementType());
  auto findFirst = [&](Tensor truths) {
    return reshape(reduceMin(select(truths, place, end), Axes::only(1)), {sizes[0], 1});
  };
  auto goesOn = [&](Tensor next) { return reshape(reduceMin(next, Axes::all()), {}) < end; };
  // The state is the boxes that are not struck out, and the next one of each row.
  auto chooseNext = [&](Size, llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor isLater = place > state[1];
    Tensor isStruck = isLater & overlapsChosen(spans, state[1], threshold);
    Tensor isLeft = reshape(state[0] & ~isStruck, sizes), next = findFirst(isLeft & isLater);
    return {goesOn(next), isLeft, next};
  };
  Tensor isCandidate = reshape(place < candidates, sizes), first = findFirst(isCandidate);
  Tensors state = repeatWhile(goesOn(first), limit, {isCandidate, first}, chooseNext);
  return state[0] & (place < state[1]);
}

// Each image and class has a row of candidates. A box depends only on better ones, and the limit is
// mostly reached among the best few. So it tries those, and then four times as many, and so on.
static Expansion expandNonMaxSuppression(NonMaxSuppressionOp op, Emitter &emit) {
  Tensor boxes = promote(op, op.getBoxes(), emit), scores = promote(op, op.getScores(), emit);
  Tensor threshold = reshape(promote(op, op.getIouThreshold(), emit), {});
  Size images = scores.getSize(0), classes = scores.getSize(1), total = scores.getSize(2);
  Size limit = min(max(readSize(reshape(emit.tensor(op.getLimit()), {}), 0), 0), total);
  boxes = exactly({images, total, 4}, boxes);
  scores = joinAxes(scores, 0, 2);
  mlir::Type i32 = emit.getOpBuilder().getI32Type(), i64 = emit.getOpBuilder().getI64Type();
  Tensor candidates = emit.fill(emit.fromSize(total, i32), i32, {scores.getSize(0), 1});
  if (Tensor bar = promote(op, op.getScoreThreshold(), emit)) {
    Tensor isAbove = scores > reshape(bar, {});
    scores = select(isAbove, scores, -infinity);
    candidates = reduceSum(cast(isAbove, i32), Axes::only(1));
  }
  Tensor most = toIndex(reshape(max(reduceMax(candidates, Axes::all()), 0), {}));

  // The state is how many boxes to try, and the last result.
  auto tryBest = [&](Size, llvm::ArrayRef<Tensor> state) -> Tensors {
    Size count = readSize(min(state[0], most), 0);
    Tensor order = argsort(scores, 1, count, /*descending=*/true);
    auto sort = [&](Tensor ends) {
      return reshape(takeAlong(ends, reshape(order, {images, classes * count}), 1),
                     order.getSizes());
    };
    auto spans = llvm::map_to_vector(llvm::seq(2), [&](int64_t axis) {
      auto [low, high] = getSpan(boxes, axis, op.getCentres());
      return Span{sort(low), sort(high)};
    });
    Tensor isChosen = chooseBoxes(spans, candidates, limit, threshold);
    Tensor hasRoom = reduceSum(cast(isChosen, i32), Axes::only(1)) < emit.fromSize(limit, i32);
    Tensor needsMore = hasRoom & (toIndex(candidates) > state[0]);
    Tensor chosen = insertAxis(findPlaces(flatten(isChosen)), 1);
    llvm::SmallVector<Tensor> columns = findCoordinates(chosen, {images, classes, count});
    columns.back() = gather(flatten(order), chosen, 0);
    return {reduceMax(needsMore, Axes::all()), state[0] * 4, concat(columns, 1)};
  };
  Tensors initial{emit.fromSize(limit * 4, i64), emit.fill(0, i64, {0, 3})};
  return repeatWhile(most > 0, INT64_MAX, initial, tryBest).back();
}

void gk::addSuppressionExpanders(ExpanderRegistry &registry) {
  registry.add("rounds", expandNonMaxSuppression);
}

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

// Each image and class has a row of its candidates, the best first. Each round chooses the next one
// that is left in every row, and strikes out the later ones that it overlaps.
static Expansion expandNonMaxSuppression(NonMaxSuppressionOp op, Emitter &emit) {
  Tensor boxes = promote(op, op.getBoxes(), emit), scores = promote(op, op.getScores(), emit);
  Tensor threshold = reshape(promote(op, op.getIouThreshold(), emit), {});
  Size images = scores.getSize(0), classes = scores.getSize(1), count = scores.getSize(2);
  boxes = exactly({images, count, 4}, boxes);
  scores = joinAxes(scores, 0, 2);
  mlir::Type i32 = emit.getOpBuilder().getI32Type();
  Tensor candidates = emit.fill(emit.fromSize(count, i32), i32, {scores.getSize(0), 1});
  if (Tensor bar = promote(op, op.getScoreThreshold(), emit)) {
    Tensor isAbove = scores > reshape(bar, {});
    scores = select(isAbove, scores, -infinity);
    candidates = reduceSum(cast(isAbove, i32), Axes::only(1));
    count = readSize(max(reduceMax(candidates, Axes::all()), 0), 0);
  }
  Tensor order = argsort(scores, 1, count, /*descending=*/true);
  Tensor orderInImage = reshape(order, {images, classes * count});
  auto spans = llvm::map_to_vector(llvm::seq(2), [&](int64_t axis) {
    auto [low, high] = getSpan(boxes, axis, op.getCentres());
    auto sort = [&](Tensor ends) {
      return reshape(takeAlong(ends, orderInImage, 1), order.getSizes());
    };
    return Span{sort(low), sort(high)};
  });

  Tensor place = indexAlong(order, 1, i32), end = emit.fromSize(count, i32);
  auto findFirst = [&](Tensor truths) {
    return reduceMin(select(truths, place, end), Axes::only(1));
  };
  auto goesOn = [&](Tensor next) { return reshape(reduceMin(next, Axes::all()), {}) < end; };
  // The state is the boxes that are not struck out, and the next one of each row.
  auto chooseNext = [&](Size, llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor isLater = place > state[1];
    Tensor isStruck = isLater & overlapsChosen(spans, state[1], threshold);
    Tensor isLeft = reshape(state[0] & ~isStruck, state[0].getSizes());
    Tensor next = reshape(findFirst(isLeft & isLater), state[1].getSizes());
    return {goesOn(next), isLeft, next};
  };
  Tensor isCandidate = reshape(place < candidates, order.getSizes()),
         first = findFirst(isCandidate);
  Size limit = readSize(reshape(emit.tensor(op.getLimit()), {}), 0);
  Tensors state = repeatWhile(goesOn(first), limit, {isCandidate, first}, chooseNext);

  Tensor chosen = insertAxis(findPlaces(flatten(state[0] & (place < state[1]))), 1);
  llvm::SmallVector<Tensor> columns = findCoordinates(chosen, {images, classes, count});
  columns.back() = gather(flatten(order), chosen, 0);
  return concat(columns, 1);
}

void gk::addSuppressionExpanders(ExpanderRegistry &registry) {
  registry.add("rounds", expandNonMaxSuppression);
}

// Expanders for the composite gathers and scatters, which number the places that they touch.

#include "Expanders.h"
#include "Formulas.h"

#include "gk/Dialect/LookupOps.h"

using namespace gk;

/// Indices as i64, where a negative one has been counted from `size`.
static Tensor fromEnd(Tensor indices, Size size) {
  Tensor index = toIndex(indices);
  Tensor wrapped = index + indices.getBuilder().fromSize(size, index.getElementType());
  return select(index < 0, wrapped, index);
}

/// The row-major number of each place in the first axes of `x`, or -1 for one outside them.
static Tensor numberPlaces(Tensor x, llvm::ArrayRef<Tensor> coordinates,
                           llvm::ArrayRef<Size> sizes) {
  Builder &emit = x.getBuilder();
  Tensor number = emit.scalar(0, emit.getOpBuilder().getI64Type());
  Tensor isInside = emit.scalar(1, emit.getOpBuilder().getI1Type());
  for (auto [coordinate, size] : llvm::zip(coordinates, x.getSizes())) {
    number = number * emit.fromSize(size, number.getElementType()) + coordinate;
    isInside = isInside & isWithin(coordinate, size);
  }
  return broadcastTo(select(isInside, number, -1), sizes);
}

/// The elements of `x` that gk.gather_elements reads.
static Tensor numberElements(Tensor x, Tensor indices, int64_t axis) {
  Tensor given = fromEnd(indices, x.getSize(axis));
  auto coordinates = llvm::map_to_vector(llvm::seq(x.getRank()), [&](int64_t other) {
    bool isGiven = other == axis || other == axis + x.getRank();
    return isGiven ? given : indexAlong(indices, other, given.getElementType());
  });
  return numberPlaces(x, coordinates, indices.getSizes());
}

/// The slices of `x` that gk.gather_nd reads.
static Tensor numberSlices(Tensor x, Tensor indices, int64_t batchAxes) {
  Sizes sizes = indices.getSizes();
  int64_t depth = sizes.pop_back_val().getStatic();
  llvm::SmallVector<Tensor> coordinates;
  Builder &emit = x.getBuilder();
  for (int64_t axis = 0; axis < batchAxes; ++axis)
    sizes[axis] = emit.sameSize(sizes[axis], x.getSize(axis));
  for (int64_t axis = 0; axis < batchAxes; ++axis)
    coordinates.push_back(emit.iota(emit.getOpBuilder().getI64Type(), sizes, axis));
  for (int64_t entry = 0; entry < depth; ++entry) {
    Tensor column = reshape(sliceAxis(indices, -1, entry, 1), sizes);
    coordinates.push_back(fromEnd(column, x.getSize(batchAxes + entry)));
  }
  return numberPlaces(x, coordinates, sizes);
}

/// Updates `x`, whose first `depth` axes `places` numbers.
static Tensor update(std::optional<Combiner> combiner, Tensor x, int64_t depth, Tensor places,
                     Tensor updates) {
  updates = joinAxes(exactly(places.getSizes(), updates), 0, places.getRank());
  Tensor rows = joinAxes(x, 0, depth);
  rows = scatter(combiner, rows, flatten(places), updates);
  return reshape(rows, x.getSizes());
}

static Expansion expandTake(TakeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return gather(x, fromEnd(emit.tensor(op.getIndices()), x.getSize(op.getAxis())), op.getAxis());
}

static Expansion expandGatherElements(GatherElementsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor places = numberElements(x, emit.tensor(op.getIndices()), op.getAxis());
  return gather(flatten(x), places, 0);
}

static Expansion expandGatherNd(GatherNdOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), indices = emit.tensor(op.getIndices());
  Tensor places = numberSlices(x, indices, op.getBatchAxes());
  return gather(joinAxes(x, 0, op.getBatchAxes() + indices.getShape().back()), places, 0);
}

static Expansion expandScatterElements(ScatterElementsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor places = numberElements(x, emit.tensor(op.getIndices()), op.getAxis());
  return update(op.getCombiner(), x, x.getRank(), places, emit.tensor(op.getUpdates()));
}

static Expansion expandScatterNd(ScatterNdOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), indices = emit.tensor(op.getIndices());
  return update(op.getCombiner(), x, indices.getShape().back(), numberSlices(x, indices, 0),
                emit.tensor(op.getUpdates()));
}

// For a target that cannot fail a call.
static Expansion expandCheckIndex(CheckIndexOp op, Emitter &emit) {
  return emit.tensor(op.getIndices());
}

void gk::addLookupExpanders(ExpanderRegistry &registry) {
  registry.add("unchecked", expandCheckIndex);
  registry.add("gather", expandTake);
  registry.add("gather", expandGatherElements);
  registry.add("gather", expandGatherNd);
  registry.add("scatter", expandScatterElements);
  registry.add("scatter", expandScatterNd);
}

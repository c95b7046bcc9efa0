// A count of true elements is a size that a kernel computes.

#include "Places.h"

#include "Formulas.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/SortingOps.h"

using namespace gk;

Tensor gk::argsort(Tensor x, int64_t axis, Size count, bool descending) {
  return createSized<ArgsortOp>(x, x.getBuilder().getOpBuilder().getI64Type(), x.getValue(),
                                dynamicValues(count), staticShape(count),
                                Axes::only(axis).resolve(x).front(), descending);
}

Tensor gk::takeAlong(Tensor x, Tensor indices, int64_t axis) {
  return createComposite<GatherElementsOp>(x.getBuilder(), x.getElementType(), x.getValue(),
                                           indices.getValue(), axis)
      .front();
}

// Every place is written after the true ones before it, and the next true
// one overwrites it. That is faster than a test of each.
Tensor gk::findPlaces(Tensor truths) {
  Builder &emit = truths.getBuilder();
  mlir::Type counter = getCounterType(emit, truths.getSize(0));
  Tensor ones = cast(truths, counter);
  Tensor places = emit.fill(0, counter, readSize(reduceSum(ones, Axes::all()), 0));
  Tensor earlier = scan(Combiner::Sum, ones, 0) - ones;
  return scatter(std::nullopt, places, earlier, indexAlong(truths, 0, counter));
}

llvm::SmallVector<Tensor> gk::findCoordinates(Tensor places, llvm::ArrayRef<Size> sizes) {
  llvm::SmallVector<Tensor> rows(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 0;) {
    Tensor size = places.getBuilder().fromSize(sizes[axis], places.getElementType());
    rows[axis] = toIndex(axis == 0 ? places : places % size);
    places = places / size;
  }
  return rows;
}

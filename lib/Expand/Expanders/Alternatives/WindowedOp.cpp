// Reads and emits the ops that slide a window.

#include "WindowedOp.h"

#include "../Formulas.h"
#include "Rebuilding.h"

#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/PoolOps.h"

using namespace gk;

WindowedOp::WindowedOp(mlir::Operation *op, Emitter &emit)
    : kind(llvm::isa<MaxPoolOp>(op) ? Kind::Max : Kind::Average), x(emit.tensor(op->getOperand(0))),
      positions(tensorType(op->getResult(0)).getShape().drop_front(2)), ceil(op->hasAttr("ceil")),
      countsPadding(op->hasAttr("count_padding")) {
  auto read = [&](llvm::StringRef name) {
    return Shape(op->getAttrOfType<mlir::DenseI64ArrayAttr>(name).asArrayRef());
  };
  strides = read("strides");
  dilations = read("dilations");
  low = read("low");
  high = read("high");
  auto conv = llvm::dyn_cast<ConvOp>(op);
  window = conv ? Shape(conv.getFilter().getType().getShape().drop_front(2)) : read("window");
  if (!conv)
    return;
  kind = Kind::Conv;
  filter = emit.tensor(conv.getFilter());
  bias = emit.tensor(conv.getBias());
  groups = conv.getGroups();
}

Tensor WindowedOp::emit() const {
  if (kind == Kind::Conv)
    return compose<ConvOp>(x, filter.getValue(), bias.getValue(), strides, dilations, low, high,
                           groups);
  if (!isPadded() && llvm::count(window, 1) == getRank())
    return listTaps().front();
  if (kind == Kind::Max)
    return compose<MaxPoolOp>(x, window, strides, dilations, low, high, ceil, false);
  return compose<AveragePoolOp>(x, window, strides, dilations, low, high, ceil, countsPadding);
}

bool WindowedOp::isPadded() const {
  return ceil || llvm::count(low, 0) + llvm::count(high, 0) != 2 * getRank();
}

Tensor WindowedOp::cut(int64_t axis, int64_t start, int64_t span) const {
  return sliceAxis(x, axis + 2, start, (positions[axis] - 1) * strides[axis] + span);
}

llvm::SmallVector<Tensor> WindowedOp::listTaps() const {
  llvm::SmallVector<Tensor> taps{x};
  for (int64_t axis = 0; axis < getRank(); ++axis) {
    int64_t count = (getLength(axis) - getSpan(axis)) / strides[axis] + 1;
    for (Tensor outer : std::exchange(taps, {}))
      for (int64_t place = 0; place < window[axis]; ++place)
        taps.push_back(sliceAxis(outer, axis + 2, place * dilations[axis], count, strides[axis]));
  }
  return taps;
}

Tensor WindowedOp::addBias(Tensor y) const { return bias ? y + along(y, 1, bias) : y; }

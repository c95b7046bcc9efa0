// Expanders for the composite shape ops.

#include "../Views.h"
#include "Expanders.h"

#include "gk/Dialect/ShapeOps.h"

using namespace gk;

static Expansion expandExpandDims(ExpandDimsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes sizes = x.getSizes();
  for (int64_t axis : op.getAxis())
    sizes.insert(axis < 0 ? sizes.end() + (axis + 1) : sizes.begin() + axis, 1);
  return reshape(x, sizes);
}

static Expansion expandSqueeze(SqueezeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  return reshape(x, pick<Size>(x.getSizes(), Axes::allBut(op.getDroppedAxes()).resolve(x)));
}

// For back ends that can drop only leading axes: bring the dropped ones to the front first.
static Expansion expandSqueezeByTranspose(SqueezeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  llvm::SmallVector<int64_t> order = op.getDroppedAxes();
  llvm::SmallVector<int64_t> kept = Axes::allBut(order).resolve(x);
  order.append(kept);
  Sizes sizes = pick<Size>(x.getSizes(), kept);
  return reshape(transpose(x, order), sizes);
}

/// `x` repeated up to `target`, where -1 keeps a size. `declared` is the op's result shape.
static Tensor expandTo(Tensor x, Sizes target, ShapeRef declared) {
  Builder &emit = x.getBuilder();
  // A shape tensor may turn out to be a constant, which no verifier has seen.
  if (!emit.check(inferExpandShape(x.getShape(), getStaticShape(target))))
    return x;
  for (int64_t fromEnd = 1; fromEnd <= x.getRank(); ++fromEnd) {
    Size &size = target.end()[-fromEnd];
    size = selectSize(Comparison::Eq, size, -1, x.getSize(-fromEnd), size);
  }
  for (auto [size, known] : llvm::zip(target, declared))
    if (mlir::ShapedType::isStatic(known))
      size = emit.sameSize(size, known);
  return findRepeatedAxes(x, target).empty() ? reshape(x, target) : broadcastTo(x, target);
}

static Expansion expandExpand(ExpandOp op, Emitter &emit) {
  Sizes target;
  for (int64_t axis = 0; axis < op.getType().getRank(); ++axis)
    target.push_back(op.getShapeTensor() ? readSize(emit.tensor(op.getShapeTensor()), axis)
                                         : Size(op.getShapeAttr()[axis]));
  return expandTo(emit.tensor(op.getInput()), target, op.getType().getShape());
}

static Expansion expandExpandAs(ExpandAsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (!op.getOther())
    return expandTo(x, mixSizes(emit, op.getTargetShapeAttr(), {}), op.getType().getShape());
  Sizes target = emit.tensor(op.getOther()).getSizes();
  return findRepeatedAxes(x, target).empty() ? reshape(x, target) : broadcastTo(x, target);
}

void gk::addShapeExpanders(ExpanderRegistry &registry) {
  registry.add("reshape", expandExpandDims);
  registry.add("reshape", expandSqueeze);
  registry.add("transpose", expandSqueezeByTranspose);
  registry.add("broadcast", expandExpand);
  registry.add("broadcast", expandExpandAs);
}
